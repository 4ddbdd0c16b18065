# One host of a fleet: it pulls what the vault has pushed, and its agent reads only that.
# Set SKILLS_REFERENCE and PUBLIC_KEY_FILE. docs/fleet.md is the manual.
name: skills-host

services:
  puller:
    image: ${VAULT_SKILLS_IMAGE:-vault-skills-vault-skills}
    pull_policy: missing
    restart: unless-stopped
    command: [pull, "${SKILLS_REFERENCE:?}", --key, /run/secrets/public-key, --out, /vault/certified, --watch]
    environment:
      REGISTRY_AUTH_FILE: ${OCI_LOGIN_FILE:+/run/secrets/oci-login}
    healthcheck:
      test: [CMD, vault-skills, audit, verify, /vault/certified, --key, /run/secrets/public-key]
      interval: 30s
      timeout: 30s
      start_period: 5m
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 512m
    secrets: [public-key, oci-login]
    volumes: ["skills:/vault/certified"]
    networks: [pull]

  # Your agent, with the binary added, as the `agent` target of containers/Dockerfile builds it.
  agent:
    image: ${AGENT_IMAGE:-vault-skills-vault-agent}
    init: true
    depends_on:
      puller: {condition: service_healthy}
    entrypoint: [/usr/local/bin/vault-skills, guard, --key, /run/secrets/public-key, /skills, --]
    command: ${AGENT_COMMAND:-sleep infinity}
    secrets: [public-key]
    volumes: ["skills:/skills:ro,nocopy"]

networks:
  pull:

volumes:
  skills:

secrets:
  public-key:
    file: ${PUBLIC_KEY_FILE:?}
  oci-login:
    file: ${OCI_LOGIN_FILE:-/dev/null}
