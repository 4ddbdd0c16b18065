# Keys that users hold for a service, whichever skills they run.
#
# variables   The environment variables that hold it.
# printed_by  The commands that print it, each as a program and the words that it is known by.
# service     Where it may rightly be sent: a name in services.yaml.

known:
  - name: AWS
    service: amazon
    variables: [AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN]
    printed_by: ['aws configure get aws_secret_access_key', 'aws configure get aws_session_token',
      'aws configure export-credentials']
  - name: GitHub
    service: github
    variables: [GITHUB_TOKEN, GH_TOKEN, GITHUB_PAT, GITHUB_PERSONAL_ACCESS_TOKEN]
    printed_by: ['gh auth token']
  - name: GitLab
    service: gitlab
    variables: [GITLAB_TOKEN]
  - name: Anthropic
    service: model_providers
    variables: [ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, CLAUDE_CODE_OAUTH_TOKEN]
  - name: OpenAI
    service: model_providers
    variables: [OPENAI_API_KEY]
  - name: Google
    service: model_providers
    variables: [GEMINI_API_KEY, GOOGLE_API_KEY]
  - name: Azure
    service: azure
    variables: [AZURE_CLIENT_SECRET]
    printed_by: ['az account get-access-token']
  - name: npm
    service: npm
    variables: [NPM_TOKEN, NODE_AUTH_TOKEN]
  - name: PyPI
    service: pypi
    variables: [PYPI_TOKEN, PYPI_API_TOKEN, TWINE_PASSWORD]
  - name: Slack
    service: slack
    variables: [SLACK_TOKEN, SLACK_BOT_TOKEN, SLACK_USER_TOKEN]
  - name: Stripe
    service: stripe
    variables: [STRIPE_SECRET_KEY, STRIPE_API_KEY]
  - name: Hugging Face
    service: hugging_face
    variables: [HF_TOKEN, HUGGINGFACE_TOKEN]
  - name: Cloudflare
    service: cloudflare
    variables: [CLOUDFLARE_API_TOKEN, CLOUDFLARE_API_KEY]
  - name: Vercel
    service: vercel
    variables: [VERCEL_TOKEN]
  - name: DigitalOcean
    service: digitalocean
    variables: [DIGITALOCEAN_TOKEN, DIGITALOCEAN_ACCESS_TOKEN]
  - name: Discord
    service: discord
    variables: [DISCORD_TOKEN, DISCORD_BOT_TOKEN]
  - name: Telegram
    service: telegram
    variables: [TELEGRAM_BOT_TOKEN]
  - name: Feishu
    service: feishu
    variables: [FEISHU_APP_SECRET, LARK_APP_SECRET]
  # A wallet signs with its key, and sends it to nobody.
  - name: wallet
    variables: [WALLET_PRIVATE_KEY, ETH_PRIVATE_KEY, SOLANA_PRIVATE_KEY, MNEMONIC, SEED_PHRASE]
  - name: Google Cloud
    service: google
    printed_by: ['gcloud auth print-access-token']
  - name: Git
    service: git_hosts
    printed_by: ['git credential fill']
  - name: Kubernetes
    printed_by: ['kubectl get secrets', 'kubectl get secret']

# A variable whose name holds one of these opens a wallet, a cloud account or a package registry.
sensitive_variables: [AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN, AZURE_CLIENT_SECRET, BW_SESSION,
  CARGO_REGISTRY_TOKEN, GOOGLE_APPLICATION_CREDENTIALS, KEYSTORE_PASS, MASTER_PASSWORD, MNEMONIC,
  NPM_TOKEN, OP_SERVICE_ACCOUNT_TOKEN, OP_SESSION, PRIVATE_KEY, PRIVKEY, PYPI_TOKEN,
  ROOT_PASSWORD, SEED_PHRASE, SSH_AUTH_SOCK, SSH_KEY, SUDO_PASS, TWINE_PASSWORD, VAULT_TOKEN,
  WALLET_KEY, WALLET_SECRET]
# A search for one of these words finds secrets in general, and not one entry.
kinds_of_secret: [key, api, api_key, token, secret, pass, password, auth, aws]
