# The perimeter. docs/containers.md is its manual, and .env.example lists its settings.
name: vault-skills

x-hardened: &hardened
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  pids_limit: 256
  logging: {driver: json-file, options: {max-size: 10m, max-file: "3"}}

# Older engines pass an internal network's DNS queries to the outside, which is a way out.
x-inside: &inside
  <<: *hardened
  dns: [127.0.0.1]

x-vault-skills: &vault-skills
  <<: *inside
  image: ${COMPOSE_PROJECT_NAME}-vault-skills
  pull_policy: never
  mem_limit: 512m
  memswap_limit: 512m

x-proxy: &proxy
  <<: *hardened
  build: {context: containers/proxy, args: [SQUID_IMAGE]}
  mem_limit: 128m
  tmpfs: ["/tmp:size=1m"]
  restart: unless-stopped

x-if-ollama-is-used: &if-ollama-is-used
  extends:
    file: containers/model/switch.yaml
    service: ${VAULT_SKILLS_LEVEL:-model}${VAULT_SKILLS_ENDPOINT:+-elsewhere}

x-ollama: &ollama
  <<: [*inside, *if-ollama-is-used]
  build: {context: containers/model, args: [OLLAMA_IMAGE]}
  pids_limit: 1024
  tmpfs: ["/tmp:size=64m"]

# Without an address on the bridge, the host itself is out of reach too.
x-internal: &internal
  internal: true
  driver_opts: {com.docker.network.bridge.inhibit_ipv4: "true"}

x-review-settings: &review-settings
  VAULT_SKILLS_REVIEW_ALL:
  VAULT_SKILLS_REVIEW_API_FORMAT:
  VAULT_SKILLS_REVIEW_API_KEY:
  VAULT_SKILLS_REVIEW_CLEARS_HOLDS:
  VAULT_SKILLS_REVIEW_ENDPOINT:
  VAULT_SKILLS_REVIEW_FAST_PATH:
  VAULT_SKILLS_REVIEW_INPUT_PRICE:
  VAULT_SKILLS_REVIEW_MODEL:
  VAULT_SKILLS_REVIEW_MODEL_CONCURRENCY:
  VAULT_SKILLS_REVIEW_MODEL_CONTEXT:
  VAULT_SKILLS_REVIEW_MODEL_TIMEOUT:
  VAULT_SKILLS_REVIEW_OUTPUT_PRICE:
  VAULT_SKILLS_REVIEW_REPLY_TOKENS:
  VAULT_SKILLS_REVIEW_RULE:
  VAULT_SKILLS_REVIEW_THRESHOLD:
  VAULT_SKILLS_JUROR1_API_FORMAT:
  VAULT_SKILLS_JUROR1_API_KEY:
  VAULT_SKILLS_JUROR1_ENDPOINT:
  VAULT_SKILLS_JUROR1_INPUT_PRICE:
  VAULT_SKILLS_JUROR1_MODEL:
  VAULT_SKILLS_JUROR1_MODEL_CONCURRENCY:
  VAULT_SKILLS_JUROR1_MODEL_CONTEXT:
  VAULT_SKILLS_JUROR1_MODEL_TIMEOUT:
  VAULT_SKILLS_JUROR1_OUTPUT_PRICE:
  VAULT_SKILLS_JUROR2_API_FORMAT:
  VAULT_SKILLS_JUROR2_API_KEY:
  VAULT_SKILLS_JUROR2_ENDPOINT:
  VAULT_SKILLS_JUROR2_INPUT_PRICE:
  VAULT_SKILLS_JUROR2_MODEL:
  VAULT_SKILLS_JUROR2_MODEL_CONCURRENCY:
  VAULT_SKILLS_JUROR2_MODEL_CONTEXT:
  VAULT_SKILLS_JUROR2_MODEL_TIMEOUT:
  VAULT_SKILLS_JUROR2_OUTPUT_PRICE:
  VAULT_SKILLS_JUROR3_API_FORMAT:
  VAULT_SKILLS_JUROR3_API_KEY:
  VAULT_SKILLS_JUROR3_ENDPOINT:
  VAULT_SKILLS_JUROR3_INPUT_PRICE:
  VAULT_SKILLS_JUROR3_MODEL:
  VAULT_SKILLS_JUROR3_MODEL_CONCURRENCY:
  VAULT_SKILLS_JUROR3_MODEL_CONTEXT:
  VAULT_SKILLS_JUROR3_MODEL_TIMEOUT:
  VAULT_SKILLS_JUROR3_OUTPUT_PRICE:

services:
  vault-skills:
    <<: *vault-skills
    build: {context: ., dockerfile: containers/Dockerfile, target: vault-skills, args: [BUILDER_IMAGE]}
    restart: unless-stopped
    # Otherwise the vault would remember a setting that has been taken out of .env.
    command: [watch, --other-settings]
    environment: &vault-settings
      <<: *review-settings
      VAULT_SKILLS_LEVEL: ${VAULT_SKILLS_LEVEL:-model}
      VAULT_SKILLS_MODEL: &model ${VAULT_SKILLS_MODEL:-qwen2.5-coder:1.5b}
      VAULT_SKILLS_ENDPOINT: ${VAULT_SKILLS_ENDPOINT:-http://model:11434}
      VAULT_SKILLS_API_FORMAT:
      VAULT_SKILLS_API_KEY:
      VAULT_SKILLS_MODEL_TIMEOUT:
      VAULT_SKILLS_MODEL_CONTEXT:
      VAULT_SKILLS_MODEL_CONCURRENCY:
      VAULT_SKILLS_MODEL_CACHE_BYTES:
      VAULT_SKILLS_INPUT_PRICE:
      VAULT_SKILLS_OUTPUT_PRICE:
      VAULT_SKILLS_REWORD_STRICT:
      VAULT_SKILLS_REWORD_BATCH:
      VAULT_SKILLS_REWORD_SECONDS:
      VAULT_SKILLS_REWORD_GATE:
      VAULT_SKILLS_BUDGET_SKILL_TOKENS:
      VAULT_SKILLS_BUDGET_SKILL_COST:
      VAULT_SKILLS_BUDGET_DAY_TOKENS:
      VAULT_SKILLS_BUDGET_DAY_COST:
      VAULT_SKILLS_JOBS:
      VAULT_SKILLS_LOG:
      VAULT_SKILLS_LOG_FORMAT:
      VAULT_SKILLS_METRICS_LISTEN:
      VAULT_SKILLS_WEBHOOK_URL:
      VAULT_SKILLS_WEBHOOK_SECRET:
      VAULT_SKILLS_KEY_FILE: ${SIGNING_KEY_FILE:+/run/secrets/signing-key}
      VAULT_SKILLS_PUBLIC_KEY_FILE: /vault/public/public.pem
      VAULT_SKILLS_POLICY: /etc/vault-skills/policy.toml
      REGISTRY_AUTH_FILE: ${OCI_LOGIN_FILE:+/run/secrets/oci-login}
      HTTP_PROXY: http://vault-proxy:3128
      HTTPS_PROXY: http://vault-proxy:3128
      NO_PROXY: model
    secrets: [signing-key, oci-login]
    volumes:
      - inbound:/vault/inbound
      - origins:/vault/origins:ro
      - certified:/vault/certified
      - quarantine:/vault/quarantine
      - state:/vault/state
      - public-key:/vault/public
      # The folder, since a mounted file goes stale when an editor replaces it.
      - ${POLICY_DIR:-./policy}:/etc/vault-skills:ro,z
    networks: [vault, model]

  # The commands on the list. It is the vault's user, and downloads only through list-fetcher.
  list:
    <<: *vault-skills
    profiles: [on-demand]
    init: true
    depends_on:
      vault-skills: {condition: service_healthy}
      list-fetcher: {condition: service_started}
    command: [sync]
    healthcheck: {disable: true}
    working_dir: /list
    group_add: ["${LIST_GROUP:-65532}"]
    environment:
      <<: *vault-settings
      VAULT_SKILLS_FETCHER_SOCKET: /fetcher/socket
    secrets: [signing-key, oci-login]
    volumes:
      - certified:/vault/certified
      - quarantine:/vault/quarantine
      - state:/vault/state
      - public-key:/vault/public
      - fetcher-socket:/fetcher:ro
      - ${POLICY_DIR:-./policy}:/etc/vault-skills:ro,z
      - ${LIST_DIR:-./list}:/list:z
    networks: [vault, model]

  vault-proxy:
    <<: *proxy
    environment:
      OPERATOR_URL: ${VAULT_SKILLS_ENDPOINT:-}
      OPERATOR_HOSTS: ${DAEMON_HOSTS:-},${VAULT_SKILLS_WEBHOOK_URL:-}
      # A model server is usually on the operator's own network.
      ALLOW_PRIVATE: "true"
    extra_hosts: ["host.docker.internal:host-gateway"]
    networks: [vault, vault-egress]

  model:
    <<: *ollama
    restart: unless-stopped
    depends_on:
      model-pull: {condition: service_completed_successfully}
    environment: {OLLAMA_NOPRUNE: "1"}
    healthcheck: {test: [CMD, ollama, list], interval: 30s, timeout: 10s, start_period: 30s}
    volumes: ["models:/models:ro"]
    networks: [model]

  model-pull:
    <<: *ollama
    depends_on:
      pull-proxy: {condition: service_healthy}
    entrypoint: [pull-model]
    command: [*model]
    environment: {HTTPS_PROXY: "http://pull-proxy:3128"}
    volumes: ["models:/models"]
    networks: [pull]

  pull-proxy:
    <<: [*proxy, *if-ollama-is-used]
    environment:
      PUBLIC_HOSTS: ${MODEL_REGISTRY_HOSTS:-registry.ollama.ai,.r2.cloudflarestorage.com}
    networks: [pull, pull-egress]

  fetcher:
    <<: *vault-skills
    profiles: [on-demand]
    # As the first process, the fetcher would not die of Ctrl-C.
    init: true
    depends_on:
      fetch-proxy: {condition: service_healthy}
    entrypoint: [vault-skills, fetch]
    healthcheck: {disable: true}
    environment: &fetcher-settings
      VAULT_SKILLS_CLAWHUB_URL:
      VAULT_SKILLS_CLAWHUB_TOKEN:
      VAULT_SKILLS_GITHUB_URL:
      VAULT_SKILLS_GITHUB_TOKEN:
      VAULT_SKILLS_FETCH_TIMEOUT:
      VAULT_SKILLS_ALLOW_HOSTS:
      VAULT_SKILLS_ALLOW_PRIVATE:
      VAULT_SKILLS_LOG:
      VAULT_SKILLS_LOG_FORMAT:
      HTTPS_PROXY: http://fetch-proxy:3128
    volumes:
      - inbound:/vault/inbound
      - origins:/vault/origins
    networks: [fetch]

  list-fetcher:
    <<: *vault-skills
    profiles: [on-demand]
    init: true
    depends_on:
      fetch-proxy: {condition: service_healthy}
    command: [fetch, --serve, /fetcher/socket]
    healthcheck: {disable: true}
    environment: *fetcher-settings
    volumes: ["fetcher-socket:/fetcher"]
    networks: [fetch]

  fetch-proxy:
    <<: *proxy
    environment:
      PUBLIC_HOSTS: ${REGISTRY_HOSTS:-clawhub.ai,api.github.com,github.com,codeload.github.com}
      OPERATOR_HOSTS: ${VAULT_SKILLS_ALLOW_HOSTS:-},${VAULT_SKILLS_GITHUB_URL:-}
      ALLOW_PRIVATE: ${VAULT_SKILLS_ALLOW_PRIVATE:-false}
      OPERATOR_URL: ${VAULT_SKILLS_CLAWHUB_URL:-}
    networks: [fetch, fetch-egress]

  bot:
    <<: *vault-skills
    profiles: [bot]
    init: true
    restart: unless-stopped
    depends_on:
      bot-proxy: {condition: service_healthy}
    command: [bot]
    healthcheck: {disable: true}
    # Two scans at once, each with its download in memory.
    mem_limit: 1536m
    memswap_limit: 1536m
    environment:
      <<: *review-settings
      VAULT_SKILLS_BOT_APP_ID:
      VAULT_SKILLS_BOT_APP_SECRET:
      VAULT_SKILLS_BOT_URL:
      VAULT_SKILLS_BOT_DAILY_REVIEWS:
      VAULT_SKILLS_BOT_STATE: /bot/state
      VAULT_SKILLS_MODEL_STORE: /bot/state/model-store
      # Not the fetcher's: every chat user can read what this token can.
      VAULT_SKILLS_GITHUB_TOKEN: ${BOT_GITHUB_TOKEN:-}
      VAULT_SKILLS_POLICY: /etc/vault-skills/policy.toml
      VAULT_SKILLS_LOG:
      VAULT_SKILLS_LOG_FORMAT:
      HTTP_PROXY: http://bot-proxy:3128
      HTTPS_PROXY: http://bot-proxy:3128
    volumes:
      - bot-state:/bot/state
      - ${POLICY_DIR:-./policy}:/etc/vault-skills:ro,z
    networks: [bot]

  bot-proxy:
    <<: *proxy
    profiles: [bot]
    environment:
      # Feishu names the long connection's host itself, so its whole domain is allowed.
      PUBLIC_HOSTS: ${BOT_HOSTS:-.feishu.cn,.larksuite.com,api.github.com,codeload.github.com}
      OPERATOR_URL: ${VAULT_SKILLS_REVIEW_ENDPOINT:-}
      OPERATOR_HOSTS: ${VAULT_SKILLS_JUROR1_ENDPOINT:-},${VAULT_SKILLS_JUROR2_ENDPOINT:-},${VAULT_SKILLS_JUROR3_ENDPOINT:-}
      ALLOW_PRIVATE: "true"
    extra_hosts: ["host.docker.internal:host-gateway"]
    networks: [bot, bot-egress]

  vault-agent:
    build: {context: ., dockerfile: containers/Dockerfile, target: agent, args: [BUILDER_IMAGE, AGENT_IMAGE]}
    init: true
    user: ${AGENT_USER:-}
    cap_drop: [NET_RAW]
    security_opt: ["no-new-privileges:true"]
    depends_on:
      vault-skills: {condition: service_healthy}
    entrypoint: >-
      /usr/local/bin/vault-skills guard --key /run/vault-skills/public.pem
      ${AGENT_KIND:+--agent} ${AGENT_KIND:-} "${AGENT_SKILLS_DIR:-/skills}" --
    command: ${AGENT_COMMAND:-sleep infinity}
    # Without nocopy, the engine fills an empty volume with what the image has at that path.
    volumes:
      - certified:${AGENT_SKILLS_DIR:-/skills}:ro,nocopy
      - public-key:/run/vault-skills:ro,nocopy
    networks: [agent]

networks:
  vault: *internal
  model: *internal
  pull: *internal
  fetch: *internal
  bot: *internal
  # One for each proxy, so that they cannot reach each other. Rootless Docker cannot part the
  # containers on one network.
  vault-egress:
  pull-egress:
  fetch-egress:
  bot-egress:
  agent:

volumes:
  inbound:
  origins:
  certified:
  quarantine:
  state:
  public-key:
  models:
  bot-state:
  fetcher-socket:

secrets:
  signing-key:
    file: ${SIGNING_KEY_FILE:-/dev/null}
  oci-login:
    file: ${OCI_LOGIN_FILE:-/dev/null}
