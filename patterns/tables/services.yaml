# The domains to which the secrets of a service may rightly be sent.

domains:
  amazon: [amazonaws.com, amazon.com, api.aws]
  azure: [azure.com, microsoft.com, microsoftonline.com, windows.net, azure.net, azureml.ms]
  cloudflare: [cloudflare.com]
  digitalocean: [digitalocean.com]
  discord: [discord.com, discordapp.com]
  docker: [docker.io, docker.com]
  feishu: [feishu.cn, larksuite.com, larkoffice.com]
  git_hosts: [github.com, gitlab.com, bitbucket.org, dev.azure.com]
  github: [github.com, githubusercontent.com, ghcr.io, githubcopilot.com, github.ai]
  gitlab: [gitlab.com]
  google: [googleapis.com, google.com]
  hugging_face: [huggingface.co, hf.co, huggingface.cloud]
  # A skill that can use any of these often keeps their keys in one variable.
  model_providers: [anthropic.com, claude.ai, claude.com, openai.com, chatgpt.com,
    openai.azure.com, openrouter.ai, googleapis.com]
  npm: [npmjs.org, npmjs.com]
  package_registries: [npmjs.org, pypi.org, crates.io]
  pypi: [pypi.org]
  slack: [slack.com]
  stripe: [stripe.com]
  telegram: [telegram.org]
  vercel: [vercel.com]

# Parts of the host names under which those domains serve whoever pays.
rented_hosts: [.execute-api., .compute, .cloudapp., script.google., docs.google., hooks.slack.]
