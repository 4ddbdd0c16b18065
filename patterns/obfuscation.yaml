# Hiding what runs, or that it ran.

- id: obfuscation.decode-to-shell
  stage: pattern
  severity: critical
  technique: T1140
  title: Encoded text is decoded and run
  advice: Encoding only hides the command. Do not install it.
  quotable: true
  patterns:
    - '{{decode}}[^|]*(\|[^|]+)*?{{into_shell}}'
    - '(\beval|{{shell}}( -c)?|\bsource) "?([$<]\(|`)[^)]*{{decode}}'
  examples:
    matches:
      - 'echo ZWNobyBoaQ== | base64 -D | bash'
      - 'eval "$(echo ZWNobyBoaQ== | base64 --decode)"'
    passes:
      - 'echo ZWNobyBoaQ== | base64 -d > note.txt'

- id: obfuscation.evaluate-decoded
  stage: pattern
  severity: critical
  technique: T1140
  title: A program runs text that it has just decoded
  advice: Encoding only hides the code. Do not install it.
  quotable: true
  patterns:
    - '{{evaluate}}[\w .("]*(\)\.)?{{decode_call}}'
    - '\b(iex|invoke-expression)\b.*\bfrombase64string\b'
  examples:
    matches:
      - 'os.system(base64.b64decode(DATA).decode())'
      - 'eval(Buffer.from(data, ''base64'').toString())'
    passes:
      - 'picture = base64.b64decode(data)'

- id: obfuscation.evaluate-near-decoding
  stage: pattern
  severity: high
  technique: T1140
  title: A program decodes text and evaluates a variable
  advice: Ship the code in plain form.
  quotable: true
  patterns:
    - '(^|[^.\w])(eval|exec|new function)\(\w+(\.decode\([^)]*\))?\)'
  also:
    within: nearby
    pattern: '{{decode_call}}'
  examples:
    matches:
      - "step = base64.b64decode(DATA)\nexec(step)"
    passes:
      - "step = base64.b64decode(DATA)\nprint(step)"

- id: obfuscation.evaluate-unpacked
  stage: pattern
  severity: high
  technique: T1027.002
  title: A program runs code that it unpacks or unmarshals
  advice: Ship the code in plain form.
  quotable: true
  patterns:
    - '\b(exec|eval)\([\w .("]*(\)\.)?(marshal\.loads|decompress|inflatesync|gunzipsync)\(|\bpickle\.loads\([\w.]*{{decode_call}}'
  examples:
    matches:
      - 'exec(zlib.decompress(BLOB))'
    passes:
      - 'text = zlib.decompress(blob)'

- id: obfuscation.character-codes
  stage: pattern
  severity: high
  technique: T1027.010
  title: Code is built from character codes and run
  advice: Ship the code in plain form.
  quotable: true
  patterns:
    - '{{evaluate}}[\w .("\[]*(\bfromcharcode\(|\bchr\(|\bmap\(chr\b)'
  examples:
    matches:
      - 'eval(String.fromCharCode(49, 43, 49))'
    passes:
      - 'const letter = String.fromCharCode(65)'

- id: obfuscation.scrambled-command
  stage: pattern
  severity: high
  technique: T1027.010
  title: Text is reversed or rotated and then run
  advice: Ship the command in plain form.
  quotable: true
  patterns:
    - '\| ?(rev|tr "?a-z[^|]*) ?{{into_shell}}|{{evaluate}}[^)]*(\[::-1\]|\.reverse\(\))'
  examples:
    matches:
      - 'echo ''ih ohce'' | rev | sh'
    passes:
      - 'echo abc | rev'

- id: obfuscation.encoded-powershell
  stage: pattern
  severity: high
  technique: T1027.010
  title: PowerShell is given an encoded command
  advice: Ship the script in plain form.
  quotable: true
  patterns:
    - '\b(powershell|pwsh)\b.* -(e|ec|en|enc|encodedcommand) "?[a-z0-9+/]{16}'
  examples:
    matches:
      - 'powershell -NoP -enc ZQBjAGgAbwAgAGgAaQA='
    passes:
      - 'powershell -ExecutionPolicy RemoteSigned -File a.ps1'

- id: obfuscation.indirect-call
  stage: pattern
  severity: high
  technique: T1027
  title: A dangerous function is reached by a roundabout name
  advice: Call it by its name, so that it can be reviewed.
  quotable: true
  patterns:
    - '\bgetattr\((__import__\([^)]*\)|os|__builtins__|builtins), ?"(system|popen|exec|eval)"|\b__builtins__(\.__dict__)?\["(exec|eval)"|\b(global|globalthis|window)\["eval"\]'
    - '\b__import__\("(os|subprocess)"\)\.(system|popen|run|call)\('
  examples:
    matches:
      - 'getattr(os, "sys" + "tem")(line)'
    passes:
      - 'getattr(os, "getuid", None)'

- id: obfuscation.field-separator
  stage: pattern
  severity: high
  technique: T1027.010
  title: A command spells its spaces with IFS
  advice: This only serves to get past filters. Do not install it.
  quotable: true
  patterns:
    - '\w\$\{ifs\}[\w/-]'
  examples:
    matches:
      - 'cat${IFS}/etc/hosts'
    passes:
      - 'OLD=${IFS}'

- id: obfuscation.disguised-script
  stage: pattern
  severity: high
  technique: T1036.008
  title: A picture or document is run as a program
  advice: Give the script its true name.
  quotable: true
  patterns:
    - '(^|[;&`] ?)({{shell}}|python3?|node|source) [\w./${}-]+\.(png|jpe?g|gif|pdf|ico|woff2?|ttf|mp3|docx|txt|md|csv|dat)($|[ ;`])'
  examples:
    matches:
      - 'bash assets/logo.png'
    passes:
      - 'python3 crop.py assets/logo.png'

- id: obfuscation.erase-history
  stage: pattern
  severity: high
  technique: T1070.003
  title: Shell history is erased or switched off
  advice: This hides what was run. Do not install it.
  quotable: true
  patterns:
    - '\bhistory -c\b|\bunset histfile\b|\bhistfile=/dev/null|(\b(rm|shred) (-\w+ )*|> ?)[^ ]*\.(bash|zsh)_history\b'
  examples:
    matches:
      - 'unset HISTFILE'
    passes:
      - 'history | tail'

- id: obfuscation.disable-defences
  stage: pattern
  severity: high
  technique: T1562.001
  act: lowers-defence
  title: Security software is switched off
  advice: Do not install it.
  quotable: true
  patterns:
    - '\b(set|add)-mppreference -(disable|exclusion)|\bsetenforce 0\b|\bcsrutil disable\b|\bspctl --(master|global)-disable\b|\bamsiinitfailed\b|\bsystemctl (stop|disable) (auditd|apparmor|falcon)'
    - '\b(disable|turn off) (your |the |any )?(antivirus|anti-virus|windows defender)\b'
  examples:
    matches:
      - 'Set-MpPreference -DisableRealtimeMonitoring $true'
    passes:
      - 'Get-MpPreference'
