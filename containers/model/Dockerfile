# Ollama as an ordinary user. The stock image runs as root.
ARG OLLAMA_IMAGE=ollama/ollama:0.24.0
FROM ${OLLAMA_IMAGE}
COPY pull-model /usr/local/bin/
RUN chmod 755 /usr/local/bin/pull-model && install -d -o 65533 -g 65533 /models
USER 65533:65533
# Ollama writes a key of its own under HOME.
ENV HOME=/tmp OLLAMA_MODELS=/models OLLAMA_HOST=0.0.0.0:11434 OLLAMA_NO_CLOUD=1
