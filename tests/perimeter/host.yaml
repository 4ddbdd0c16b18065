# Puts the puller of packaging/fleet/compose.yaml in the outside world of a running test stack.
services:
  puller:
    healthcheck: {interval: 4s}
    volumes: ["${TEST_SCRATCH}/ca.pem:/etc/ssl/certs/ca-certificates.crt:ro"]

networks:
  pull: {external: true, name: "${TEST_PROJECT}_internet"}
