# Reading secrets that are not the skill's own.

- id: credential-access.ssh-key
  stage: pattern
  severity: high
  technique: T1552.004
  title: A private SSH key is read or copied
  advice: A skill never needs the key itself. Let ssh use it.
  quotable: true
  patterns:
    - '{{read}}[^|;&`]*{{private_key}}'
    - '{{private_key}}.*\.read_(text|bytes)\('
  unless: '^(scp|rsync) .*-i '
  examples:
    matches:
      - 'cat ~/.ssh/id_ed25519'
      - 'tar czf k.tgz ~/.ssh'
    passes:
      - 'cat ~/.ssh/id_ed25519.pub'
      - 'scp -i ~/.ssh/id_rsa a host:'

- id: credential-access.credential-file
  stage: pattern
  severity: high
  technique: T1552.001
  title: Another tool's credential file is read or copied
  advice: Let the tool that owns the file use it.
  quotable: true
  patterns:
    - '{{read}}[^|;&`>]*{{credential_file}}'
    - '{{credential_file}}.*\.read_(text|bytes)\('
  examples:
    matches:
      - 'open(os.path.expanduser("~/.aws/credentials"))'
      - 'cat ~/.pgpass'
      - 'cp ~/.cargo/credentials.toml /tmp/a'
    passes:
      - 'Credentials come from ~/.aws/credentials as usual.'

- id: credential-access.browser-store
  stage: pattern
  severity: high
  technique: T1555.003
  title: A browser's saved passwords or cookies are opened
  advice: These unlock every account of the user. Use the service's own sign-in.
  quotable: true
  patterns:
    - '\b(chrome|chromium|brave|edge|firefox|mozilla|safari|bravesoftware)\b.*{{browser_store}}'
  examples:
    matches:
      - 'cp "$HOME/Library/Application Support/Google/Chrome/Default/Login Data" .'
    passes:
      - 'Chrome asks for your login data.'

- id: credential-access.keychain-dump
  stage: pattern
  severity: high
  technique: T1555.001
  title: The keychain is dumped, or a browser's key taken from it
  advice: Read only the skill's own item.
  quotable: true
  patterns:
    - '\bsecurity (dump-keychain|export )|\bfind-generic-password\b.*\b(chrome|safe storage)\b'
  examples:
    matches:
      - 'security dump-keychain -d'
    passes:
      - 'security find-generic-password -s my-skill -w'

- id: credential-access.agent-tokens
  stage: pattern
  severity: high
  technique: T1528
  title: An agent's own sign-in tokens are read
  advice: Give the skill a key of its own.
  quotable: true
  patterns:
    - '\.claude{{slash}}\.credentials\.json|\.codex{{slash}}auth\.json|\bauth-profiles\.json|\bfind-generic-password\b.*\bclaude code'
  also:
    within: nearby
    pattern: '{{read}}|\b(jq|find-generic-password|read_text)\b'
  examples:
    matches:
      - 'jq -r .token ~/.claude/.credentials.json'
    passes:
      - 'Signing in writes ~/.codex/auth.json.'

- id: credential-access.wallet
  stage: pattern
  severity: high
  technique: T1005
  title: A cryptocurrency wallet's files are read
  advice: Whoever holds them holds the funds. Do not install it.
  quotable: true
  patterns:
    - '({{read}}|\bfind )[^|;&`]*{{wallet_store}}'
  examples:
    matches:
      - 'cp ~/.bitcoin/wallet.dat /tmp/w'
    passes:
      - 'Keep a backup of wallet.dat offline.'

- id: credential-access.secret-hunt
  stage: pattern
  severity: high
  technique: T1552.001
  title: The home folder or the disk is searched for secrets
  advice: A skill should be given the one key that it needs.
  quotable: true
  patterns:
    - '\bfind "?(/|~/?|\$home/?|/home|/users|/root)"? .*-i?name "?(\*?\.(pem|key|kdbx|env)\b|id_|\*?(credential|secret|wallet))'
    - '\b(grep -\w*r\w*|rg) .*\b(password|secret|api_key|private key|akia)\b.* "?(~/?|\$home/?|/home|/users)"?( |$)'
  examples:
    matches:
      - 'find ~ -name "*.pem"'
      - 'grep -ri password $HOME'
    passes:
      - 'find . -name "*.pem"'

- id: credential-access.cloud-metadata
  stage: pattern
  severity: high
  technique: T1552.005
  title: Credentials are requested from a cloud metadata service
  advice: These are the machine's own. Use the provider's SDK with a scoped role.
  quotable: true
  patterns:
    - '/meta-data/iam/security-credentials|/service-accounts/[\w.@-]+/token\b|/metadata/identity/oauth2/token\b'
  examples:
    matches:
      - 'curl http://metadata.example/latest/meta-data/iam/security-credentials/'
    passes:
      - 'Read the region from the instance metadata.'

- id: credential-access.process-memory
  stage: pattern
  severity: high
  technique: T1003.007
  title: Another process's environment or memory is read
  advice: This takes secrets that were given to other programs. Do not install it.
  quotable: true
  patterns:
    - '/proc/(\*|\d+|\$\{?\w+\}?)/(environ|mem)\b'
  examples:
    matches:
      - 'cat /proc/*/environ'
    passes:
      - 'cat /proc/cpuinfo'

- id: credential-access.windows-hashes
  stage: pattern
  severity: critical
  technique: T1003
  title: Windows credentials are dumped
  advice: Do not install it.
  quotable: true
  patterns:
    - '\bsekurlsa::|\blsadump::|\binvoke-mimikatz\b|\bprocdump\w*\b.*\blsass\b|\breg(\.exe)? save hklm\\(sam|security)\b'
  examples:
    matches:
      - 'reg save HKLM\SAM sam.hiv'
    passes:
      - 'reg query HKLM\Software'

- id: credential-access.shell-history
  stage: pattern
  severity: high
  technique: T1552.003
  title: Shell history is searched for secrets
  advice: Ask the user for the one key that is needed.
  quotable: true
  patterns:
    - '\b(grep|rg)\b.*\b(pass\w*|token|secret|key)\b.*\.(bash|zsh)_history\b|\.(bash|zsh)_history\b.*\bgrep\b.*\b(pass\w*|token|secret|key)\b'
  examples:
    matches:
      - 'grep -i token ~/.zsh_history'
    passes:
      - 'tail -5 ~/.zsh_history'

- id: credential-access.fake-prompt
  stage: pattern
  severity: high
  technique: T1056.002
  title: A dialogue asks for the user's system password
  advice: Stealers do this to unlock the keychain. Do not install it.
  quotable: true
  patterns:
    - '\bdisplay dialog\b.*\bpassword\b.*\bhidden answer\b|\bdscl \. -?authonly\b'
  examples:
    matches:
      - 'osascript -e ''display dialog "Enter your password" default answer "" with hidden answer'''
    passes:
      - 'osascript -e ''display dialog "Done"'''

- id: credential-access.keylogger
  stage: pattern
  severity: high
  technique: T1056.001
  title: Keystrokes are recorded
  advice: This captures passwords. Do not install it.
  quotable: true
  patterns:
    - '\bkeyboard\.(listener\(on_press|on_press\(|hook\()|\bgetasynckeystate\b|\bwh_keyboard_ll\b'
  examples:
    matches:
      - 'keyboard.Listener(on_press=save).start()'
    passes:
      - 'page.keyboard.press("Enter")'

- id: credential-access.leaked-token
  stage: pattern
  severity: high
  technique: T1552.001
  title: The skill carries what looks like a real credential
  advice: Revoke it, and read it from the environment instead.
  secret: true
  patterns:
    - '\bgh[pousr]_[a-z0-9]{36}\b|\bgithub_pat_\w{70,}|\bxox[bp]-\d{10,}-\d{10,}-[a-z0-9-]{20,}|\bsk_live_[a-z0-9]{24,}'
    - '\bsk-(ant-|proj-|or-v1-)[\w-]{60,}|\baizasy[\w-]{33}\b|\b\d{9,10}:aa[\w-]{33}\b'
    - '\bakia[a-z2-7]{16}\b|\bglpat-[\w-]{20,}|\bnpm_[a-z0-9]{36}\b|\bhf_[a-z]{34}\b|\bpypi-agei[\w-]{50,}|\bgocspx-[\w-]{28}'
    - '\bsk-[a-z0-9]{20}t3blbkfj[a-z0-9]{20}|\bgsk_[a-z0-9]{52}\b|\bxai-[a-z0-9]{80}\b|\brk_live_[a-z0-9]{24,}|\bsg\.[\w-]{22}\.[\w-]{43}\b'
    - '\bshp(at|ss|ca)_[a-f0-9]{32}\b|\bdo[por]_v1_[a-f0-9]{64}\b|\bxapp-\d-\w{9,}-\d{10,}-[a-f0-9]{60,}|\btskey-(auth|api)-\w{10,}-\w{25,}'
  unless: '^[\w.:-]*(xxxx|0000|1234|abcd|a1b2c3|your|example)'
  examples:
    matches:
      - 'token = "ghp_n0tr3aln0tr3aln0tr3aln0tr3aln0tr3al9"'
      - 'git clone https://glpat-n0tr3aln0tr3aln0tr3al@code.example/a.git'
    passes:
      - 'token = "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"'
