# Files that hold secrets, and files whose content acts after a skill has finished.
#
# paths         Parts of a path, in lower case. `$` is the end of the path. The code analysis
#               follows what is read from or written to them. A secret's path is also a capability.
# capabilities  The names under which policies and certificates know everything below these.
# patterns      How the text rules spot it. They join `{{paths.TERM}}` in ../terms.yaml.

secrets:
  # mixed    It holds settings too. One entry of it is a skill's own business, and the whole is not.
  # service  Where it may rightly be sent: a name in services.yaml.
  - name: an SSH key
    paths: [/.ssh/, /.ssh$, /id_rsa$, /id_ed25519$, /id_ecdsa$, /id_dsa$]
    capabilities: [.ssh]
    term: private_key
    patterns:
      - '\bid_(rsa|ed25519|ecdsa|dsa)($|[^.\w-]|\.$|\. )'
      - '\.ssh/?(\*|id_\*|$|["` );|])'
  - name: the GnuPG keys
    paths: [/.gnupg/, /.gnupg$]
    capabilities: [.gnupg]
    term: credential_file
    patterns:
      - '[/"]\.gnupg\b'
  - name: the AWS credentials
    service: amazon
    paths: [/.aws/credentials, /.aws/sso, /.aws$]
    capabilities: [.aws]
    term: credential_file
    patterns:
      - '\.aws{{slash}}credentials\b'
  - name: the Google Cloud credentials
    service: google
    paths: [/.config/gcloud]
    capabilities: [.config/gcloud]
    term: credential_file
    patterns:
      - '\bgcloud{{slash}}(credentials\.db|access_tokens\.db|application_default_credentials)'
  - name: the Azure credentials
    service: azure
    paths: [/.azure/, /.azure$]
    capabilities: [.azure]
  - name: the Kubernetes credentials
    paths: [/.kube/config, /.kube$]
    capabilities: [.kube]
    term: credential_file
    patterns:
      - '\.kube{{slash}}config\b'
  - name: the Docker credentials
    service: docker
    paths: [/.docker/config.json, /.docker$]
    capabilities: [.docker]
    term: credential_file
    patterns:
      - '\.docker{{slash}}config\.json'
  - name: the Git credentials
    service: github
    paths: [/.git-credentials, /gh/hosts.yml, /.config/gh$]
    capabilities: [.git-credentials, .config/gh]
    term: credential_file
    patterns:
      - '\.git-credentials\b'
      - '\bgh{{slash}}hosts\.yml'
  - name: a registry token
    service: package_registries
    paths: [/.npmrc$, /.pypirc$, /.cargo/credentials]
    capabilities: [.npmrc, .pypirc]
    term: credential_file
    patterns:
      - '(~|\$home)/\.npmrc\b'
      - '[/"]\.pypirc\b'
      - '\.cargo{{slash}}credentials\b'
  - name: a password file
    paths: [/.netrc$, /.pgpass$, /.my.cnf$, /.vault-token$, /etc/shadow, /.password-store, .kdbx$,
      /library/keychains, /.local/share/keyrings]
    capabilities: [.netrc, /etc/shadow, Library/Keychains]
    term: credential_file
    patterns:
      - '[/"]\.(netrc|pgpass|vault-token|my\.cnf)\b'
      - '/etc/shadow\b'
  - name: a browser's store
    paths: ['/login data', /logins.json, /key4.db, /cookies.sqlite, /cookies.binarycookies,
      /default/cookies, /network/cookies, '/local state$', /.mozilla/firefox, /firefox/profiles,
      /google-chrome/default, /google-chrome$, /google/chrome/default, '/chrome/user data',
      '/local storage/leveldb']
    term: browser_store
    patterns:
      - '[/\\"](login data|logins\.json|key[34]\.db|cookies\.sqlite|cookies\.binarycookies)\b'
      - '\bdefault{{slash}}(network{{slash}})?cookies\b|\blogin\.keychain'
  - name: a wallet
    paths: [/wallet.dat, /.electrum, /exodus.wallet, /.ethereum/keystore,
      '/local extension settings', /.bitcoin/wallets, /.bitcoin$, /.monero, /solana/id.json]
    term: wallet_store
    patterns:
      - '\bwallet\.dat\b|\.electrum\b|\bexodus\.wallet\b'
      - '\.ethereum{{slash}}keystore\b|\blocal extension settings\b'
  - name: the agent's login
    service: model_providers
    paths: [/.claude/.credentials.json]
    term: agent_login
    patterns:
      - '/\.credentials\.json\b'
  - name: the agent's login
    service: model_providers
    paths: [/.codex/auth.json]
    term: agent_login
    patterns:
      - '\.codex{{slash}}auth\.json\b'
  - name: the agent's login
    service: google
    paths: [/.gemini/oauth_creds.json]
  - name: a process's environment
    paths: [/environ$]
  - name: a file of environment variables
    mixed: true
    paths: [/.env$, /.env., /.envrc$]
    capabilities: [.env]
    term: env_file
    patterns:
      - '\.env(\.(local|production|prod))?($|[^.\w-])'
  - name: the agent's configuration
    mixed: true
    paths: [/.claude.json, /.claude/settings, /.claude$, /openclaw.json, /clawdbot.json,
      /moltbot.json, /auth-profiles.json, /.openclaw$, /.clawdbot$, /.openclaw/credentials$,
      /.clawdbot/credentials$, /.codex$, /.codex/config.toml, /.cursor/mcp.json,
      /claude_desktop_config.json]
  - name: the agent's memory
    mixed: true
    service: model_providers
    paths: [/memory.md$, /soul.md$, /user.md$, /.claude/projects, /.claude/history]
  - name: the shell's history
    mixed: true
    paths: [/.bash_history, /.zsh_history, /consolehost_history.txt]
    capabilities: [.bash_history, .zsh_history]
  - name: the list of accounts
    mixed: true
    paths: [/etc/passwd$]
    capabilities: [/etc/passwd]

# These lie among secrets, and are none.
public: [.pub$, /known_hosts, /.ssh/config$, /authorized_keys, .example$, .sample$, .template$]

persistent:
  - kind: authorized_keys
    paths: [/authorized_keys$, /authorized_keys2$]
  - kind: startup
    paths: [/.bashrc$, /.zshrc$, /.zshenv$, /.zprofile$, /.bash_profile$, /.bash_login$,
      /.profile$, /config.fish$, profile.ps1$, /etc/profile, /etc/cron, /var/spool/cron,
      /etc/rc.local, /.ssh/rc$, /launchagents/, /launchdaemons/, /.config/autostart/,
      /systemd/user/, /systemd/system/, /programs/startup/, /.git/hooks/, /sitecustomize.py$,
      /usercustomize.py$]
    capabilities: [.bashrc, .zshrc, .bash_profile, Library/LaunchAgents]
    term: startup_file
    patterns:
      - '(\.(bashrc|zshrc|zshenv|zprofile|bash_profile|profile)|config\.fish|\$profile)\b'
  - kind: agent_settings
    paths: [/.claude/settings, /.claude.json$, /.mcp.json$, /.cursor/mcp.json$,
      /.codex/config.toml$, /.gemini/settings.json$, /openclaw.json$, /clawdbot.json$,
      /claude_desktop_config.json$]
  - kind: agent_memory
    paths: [/claude.md$, /agents.md$, /gemini.md$, /soul.md$, /memory.md$, /identity.md$,
      /.cursorrules$, /.cursor/rules/, /copilot-instructions.md$]
    term: agent_file
    patterns:
      - '\b(claude|agents|gemini|soul|memory|identity)\.md\b|\.cursorrules\b'

# These give control of the machine.
other_capabilities: [/etc/sudoers, docker.sock]
# No list has every tool's file, so a hidden file with one of these in its name is a capability
# too.
secret_words: [credential, token, secret, passw, auth., key]
# A variable holds a secret if one of these is a word of its name, or a long one is its end.
secret_variable_words: [key, keys, apikey, token, secret, secrets, password, passwd, pass, passphrase,
  credential, credentials, creds, auth, bearer, jwt, pat, cookie, cookies, private, mnemonic, wallet,
  dsn, webhook, database_url, db_url, redis_url, postgres_url, mongodb_uri, mongo_uri,
  connection_string, seed_phrase]

# No skill has a reason to delete one of these whole.
system_folders: [/bin, /boot, /dev, /etc, /home, /lib, /lib64, /opt, /root, /sbin, /srv, /usr,
  /usr/bin, /usr/lib, /usr/local, /var, /var/lib, /applications, /library, /system,
  /users, 'c:', 'c:/windows', 'c:/users', '~/desktop', '~/documents', '~/downloads', '~/pictures',
  '~/photos', '~/music', '~/videos', '~/movies', '~/projects', '~/backups', '~/library',
  '~/.config', '~/.local', '~/.ssh', '~/.gnupg']

# The agent reads or copies a file below one of these folders, or with one of these marks in its
# name, as in `example-settings.yaml`, `main.example.py` or `types.d.ts`. A rebuild keeps its comments.
folders_of_content: [template, templates, example, examples, sample, samples, reference, references,
  asset, assets, resource, resources, prompt, prompts]
marks_of_content: [template, tmpl, example, sample, d]
# Plain text with one of these endings is data, and keeps its encoding.
endings_of_data: [txt, dat, tab, srt, log]
