ARG SQUID_IMAGE=ubuntu/squid:6.6-24.04_edge
FROM ${SQUID_IMAGE}
COPY squid.conf start-proxy /etc/vault-skills/
RUN chmod -R a+rX /etc/vault-skills
USER proxy
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s CMD ["bash", "-c", ": </dev/tcp/127.0.0.1/3128"]
ENTRYPOINT ["bash", "/etc/vault-skills/start-proxy"]
CMD []
