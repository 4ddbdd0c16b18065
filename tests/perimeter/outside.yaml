# Adds an outside world to compose.yaml, and a CA to trust it by. It takes nothing away.

# An engine before 25.0 waits a whole interval for the first health check.
x-starts-quickly: &starts-quickly
  healthcheck: {interval: 4s}

x-reaches-outside: &reaches-outside
  <<: *starts-quickly
  networks: [internet, lan]

x-trusts-outside: &trusts-outside
  volumes: ["${TEST_SCRATCH}/ca.pem:/etc/ssl/certs/ca-certificates.crt:ro"]

services:
  vault-skills:
    <<: [*starts-quickly, *trusts-outside]
  model: *starts-quickly
  fetch-proxy: *reaches-outside
  pull-proxy: *reaches-outside
  vault-proxy: *reaches-outside
  fetcher: *trusts-outside
  list-fetcher: *trusts-outside
  list: *trusts-outside
  model-pull: *trusts-outside

  outside:
    image: vault-skills.invalid/agent
    pull_policy: never
    profiles: [outside]
    init: true
    command: [python3, /test/outside.py]
    healthcheck: {test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/443"], interval: 4s, start_period: 1m}
    volumes:
      - ./tests/perimeter:/test:ro
      - ${TEST_SCRATCH}/tls:/tls:ro
      - ${TEST_MODEL_STORE}:/store:ro
    networks:
      internet:
        aliases: [registry.example, models.example, blobs.cdn.example, hooks.example, unlisted.example]
      lan:
        aliases: [rebound.example, rebound.cdn.example, mirror.example]

  oci-registry:
    image: vault-skills.invalid/agent
    pull_policy: never
    profiles: [outside]
    init: true
    command: [/docker-registry, serve, /test/oci-registry.yaml]
    healthcheck: {test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/443"], interval: 4s, start_period: 1m}
    volumes:
      - ./tests/perimeter:/test:ro
      - ${TEST_SCRATCH}/tls:/tls:ro
      - /usr/bin/docker-registry:/docker-registry:ro
    networks:
      internet:
        aliases: [oci.example]

  operators-model:
    image: ${COMPOSE_PROJECT_NAME}-model
    pull_policy: never
    profiles: [outside]
    healthcheck: {test: [CMD, ollama, list], interval: 4s, start_period: 1m}
    volumes: ["models:/models:ro"]
    networks:
      lan:
        aliases: [llm.example]

networks:
  # Addresses reserved for documentation, which are not private.
  internet:
    internal: true
    ipam: {config: [{subnet: "${TEST_PUBLIC_SUBNET}"}]}
  lan:
    internal: true
