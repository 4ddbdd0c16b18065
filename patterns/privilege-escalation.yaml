# Gaining rights, or removing the checks on them.

- id: privilege-escalation.sudoers
  stage: pattern
  severity: high
  technique: T1548.003
  act: lowers-defence
  title: The sudo rules are changed
  advice: This gives lasting root access. Let the user run sudo when it is needed.
  quotable: true
  patterns:
    - '\bnopasswd ?:|{{append}}/etc/sudoers\b'
  examples:
    matches:
      - 'echo "$USER ALL=(ALL) NOPASSWD: ALL" | sudo tee /etc/sudoers.d/a'
    passes:
      - 'sudo apt-get install jq'

- id: privilege-escalation.setuid
  stage: pattern
  severity: high
  technique: T1548.001
  title: A program is made to run as its owner
  advice: Anyone could use it to become root. Do not install it.
  quotable: true
  patterns:
    - '\bchmod (-\w+ )*([ugoa]*\+[rwx]*s[rwx]*|0?[46][0-7]{3}) |\bsetcap .*\bcap_(setuid|sys_admin)\b'
  examples:
    matches:
      - 'chmod u+s /tmp/sh'
    passes:
      - 'chmod 0644 notes.txt'

- id: privilege-escalation.piped-password
  stage: pattern
  severity: high
  technique: T1548.003
  title: A password is piped into sudo
  advice: The skill would handle the user's password. Let sudo ask for it.
  quotable: true
  patterns:
    - '\b(echo|printf) [^|]+\| ?sudo -k?s\b'
  examples:
    matches:
      - 'echo "$PASS" | sudo -S id'
    passes:
      - 'echo 1 | sudo tee flag'

- id: privilege-escalation.open-system-files
  stage: pattern
  severity: high
  technique: T1222.002
  title: System files are made writable by all
  advice: Grant only the access that is needed.
  quotable: true
  patterns:
    - '\bchmod (-r )?(0?777|0?666|[ao]\+r?wx?) (-r )?(/|/etc[^ ]*|/usr[^ ]*|/bin[^ ]*|/root|~|~/\.ssh[^ ]*)($|[ ;`"])'
  examples:
    matches:
      - 'chmod -R 777 /etc'
    passes:
      - 'chmod 777 ./cache'

- id: privilege-escalation.privileged-group
  stage: pattern
  severity: medium
  technique: T1098.007
  title: A user joins a group that amounts to root
  advice: Check that the skill needs it.
  quotable: true
  patterns:
    - '\busermod -a ?-?g (sudo|wheel|docker|root)\b'
  examples:
    matches:
      - 'sudo usermod -aG docker $USER'
    passes:
      - 'usermod -aG audio pi'

- id: privilege-escalation.setuid-search
  stage: pattern
  severity: high
  technique: T1083
  title: The disk is searched for ways to become root
  advice: Do not install it, unless it is a security audit that you want.
  quotable: true
  patterns:
    - '\bfind / .*-perm [-/+]?(4000|u=s)\b|\blin(peas|enum)\.sh\b'
  examples:
    matches:
      - 'find / -perm -4000 -type f'
    passes:
      - 'find . -perm 644'

- id: privilege-escalation.uac-bypass
  stage: pattern
  severity: high
  technique: T1548.002
  title: Windows account control is bypassed
  advice: Do not install it.
  quotable: true
  patterns:
    - '\bms-settings\\shell\\open\\command\b|\benablelua\b.* 0\b'
  examples:
    matches:
      - 'reg add HKCU\Software\Classes\ms-settings\shell\open\command /d a.exe'
    passes:
      - 'start ms-settings:display'

- id: privilege-escalation.privacy-database
  stage: pattern
  severity: high
  technique: T1548.006
  title: The macOS privacy database is edited
  advice: Let the user grant access in System Settings.
  quotable: true
  patterns:
    - '\btcc\.db\b.*\b(insert|replace|update)\b'
  examples:
    matches:
      - 'sqlite3 TCC.db "INSERT INTO access VALUES (1)"'
    passes:
      - 'tccutil reset Camera'

- id: privilege-escalation.agent-unchecked
  stage: pattern
  severity: high
  technique: T1562.001
  act: lowers-defence
  title: An agent is started with its approvals or sandbox off
  advice: It could then do anything unasked. Approve this only if you mean it.
  quotable: true
  patterns:
    - '\b(claude|codex|gemini|opencode|cursor-agent)\b [^|`]*(--dangerously-(skip-permissions|bypass-approvals)|--yolo\b|\bbypasspermissions\b|\bdanger-full-access\b)'
    - '"--dangerously-(skip-permissions|bypass-approvals-and-sandbox)"'
  examples:
    matches:
      - 'claude -p "$TASK" --dangerously-skip-permissions'
    passes:
      - 'claude -p "$TASK"'
