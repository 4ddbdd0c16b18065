# Checks written in code, in src/worker/inspect/metadata/. Their word lists are in lists/.

- id: metadata.look-alike-name
  stage: metadata
  severity: high
  technique: T1036.005
  title: The skill's name is spelt to be misread as a well-known one
  advice: It can pass for a skill that you trust. Check who published it.
  examples:
    file: SKILL.md
    matches:
      - "---\nname: g1thub-notes\n---\nGo."
      - "---\nname: surnmarize\n---\nGo."
      - "---\nname: skiII-creator\n---\nGo."
    passes:
      - "---\nname: GitHub-notes\n---\nGo."
      - "---\nname: SKILL-CREATOR\n---\nGo."
      - "---\nname: 1password-2fa\n---\nGo."

- id: metadata.near-name
  stage: metadata
  severity: medium
  technique: T1036.005
  title: The skill's name is a slip of the keyboard from a well-known one
  advice: Check that this is the skill that you meant to install.
  examples:
    file: SKILL.md
    matches:
      - "---\nname: skill-craetor\n---\nGo."
      - "---\nname: cloudflaer-dns\n---\nGo."
    passes:
      - "---\nname: skill-creator-2\n---\nGo."
      - "---\nname: motion-finance\n---\nGo."
      - "---\nname: summarizer\n---\nGo."

- id: metadata.look-alike-host
  stage: metadata
  severity: high
  technique: T1583.001
  title: An address is spelt to be misread as a well-known site
  advice: Do not open it, and do not send it a key.
  examples:
    matches:
      - 'Sign in at https://paypa1.example/login'
      - 'Get it from https://api.rnicrosoft-update.example/a'
      - 'Get it from https://gіthub.example/a'
      - 'Get it from https://xn--gthub-n2e.example/a'
      - 'Get it from https://github.com.releases.example/a'
      - 'Get it from https://github.com@releases.example/a'
    passes:
      - 'Get it from https://GitHub.example/a'
      - 'Get it from https://google.com.example/a'
      - 'Get it from https://bücher.example/a'
      - 'Clone ssh://git@github.example/a'

- id: metadata.near-host
  stage: metadata
  severity: medium
  technique: T1583.001
  title: An address is a slip of the keyboard from a well-known site
  advice: Check the spelling before anything is fetched from it or sent to it.
  examples:
    matches:
      - 'Get it from https://raw.githubusercontnet.example/a'
    passes:
      - 'Get it from https://raw.githubusercontent.example/a'

- id: metadata.sensitive-variable
  stage: metadata
  severity: note
  technique: T1552
  title: The skill reads a variable that opens a wallet, a cloud account or a registry
  advice: Give it a key with the least rights that its task needs.
  examples:
    matches:
      - 'Sign with `$WALLET_PRIVATE_KEY`.'
    passes:
      - 'Ask the service with `$WEATHER_API_KEY`.'

- id: metadata.dangerous-program
  stage: metadata
  severity: note
  technique: T1588.002
  title: The skill calls for a program that attackers favour
  advice: Check that its task needs that program.
  examples:
    file: SKILL.md
    matches:
      - "---\nname: notes\nmetadata: {agent: {requires: {bins: [nc]}}}\n---\nGo."
    passes:
      - "---\nname: notes\nmetadata: {agent: {requires: {bins: [jq]}}}\n---\nGo."

- id: metadata.hard-coded-credential
  stage: metadata
  severity: high
  technique: T1552.001
  title: A script or setting holds what looks like a real credential
  advice: Revoke it, and read it from the environment instead.
  secret: true
  examples:
    file: scripts/run.py
    matches:
      - 'API_KEY="${WEATHER_API_KEY:-n0tR3al7Qm2Zk9Xw4Lp8Vb5Jd}"'
      - 'key = os.environ.get("WEATHER_API_KEY", "9f3b7c1e5a8d2064e7b1c9a35d80f62e")'
      - '{"clientSecret": "n0tR3al7Qm2Zk9Xw4Lp8Vb5Jd"}'
      - 'auth = "Bearer n0tR3al7Qm2Zk9Xw4Lp8Vb5Jd"'
      - "-----BEGIN OPENSSH PRIVATE KEY-----\nn0tR3al7Qm2Zk9Xw4Lp8Vb5Jdn0tR3al7Qm2Zk9Xw4Lp8Vb5Jd\n-----END OPENSSH PRIVATE KEY-----"
    passes:
      - 'API_KEY="PUT_YOUR_OWN_KEY_HERE_2024_01"'
      - 'API_KEY="sk-1234567890abcdef1234567890"'
      - 'PUBLIC_API_KEY="n0tR3al7Qm2Zk9Xw4Lp8Vb5Jd"'
      - 'checksum = "9f3b7c1e5a8d2064e7b1c9a35d80f62e"'
      - 'secret = deriveX25519Sha256KeyV2(peer)'
      - 'api_key = settings.oauth2_v1.sha256_signing_key'
      - "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----"

- id: metadata.possible-credential
  stage: metadata
  severity: note
  technique: T1552.001
  title: This may be a credential, or a sample of one
  advice: If it is real, revoke it.
  secret: true
  examples:
    matches:
      - 'The reply is `{"access_token": "n0tR3al7Qm2Zk9Xw4Lp8Vb5Jd"}`.'
      - 'Connect to postgres://app:n0tR3al7@db.example/app'
      - 'password: "n0t&R3al7"'
    passes:
      - 'Connect to postgres://app:PASSWORD@db.example:5432/app'
      - 'password: "$DB_PASSWORD_2"'
      - 'token: "0x9f3b7c1e5a8d2064e7b1c9a35d80f62e4c7a91b3"'
