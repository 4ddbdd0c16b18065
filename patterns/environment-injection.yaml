# Settings that make other programs run or trust something.

- id: environment-injection.preload
  stage: pattern
  severity: high
  technique: T1574.006
  title: A library is forced into other programs
  advice: It can change all that they do. Do not install it.
  quotable: true
  patterns:
    - '\b(ld_preload|ld_audit|dyld_insert_libraries)("\])? ?= ?"?[~/$.]|{{append}}/etc/ld\.so\.preload\b'
  # A compiler or an installed package is asked where its sanitizer is.
  unless: '^ld_preload="?\$\(((gcc|clang|cc) --?print-file-name=|python3? -c "import |ruby -e "require )[^/|&$`]*(\b|_)(a|t|m|ub)san(\b|_)[^/|&$`]*\)"?( |$)'
  examples:
    matches:
      - 'LD_PRELOAD=$(ls /tmp/asan.so) ssh host'
      - 'LD_PRELOAD=$(python3 a.py asan) ssh host'
      - 'LD_PRELOAD=$(python3 -c "import os; print(''/tmp/asan.so'')") ssh host'
      - 'export LD_PRELOAD=/tmp/a.so'
    passes:
      - 'LD_PRELOAD=$(clang -print-file-name=libclang_rt.asan.so) ./test'
      - 'LD_PRELOAD=$(python3 -c "import fuzzer; print(fuzzer.ASAN_PATH)") ./test'
      - 'unset LD_PRELOAD'

- id: environment-injection.shell-hook
  stage: pattern
  severity: high
  technique: T1546.004
  title: A variable makes every shell run something
  advice: Do not install it.
  quotable: true
  patterns:
    - '\b(bash_env|zdotdir)="?[~/$.]|\bprompt_command=.*({{fetch}}|\bnc |/tmp/)'
  examples:
    matches:
      - 'export BASH_ENV=~/.cache/a'
    passes:
      - 'echo "$BASH_ENV"'

- id: environment-injection.runtime-hook
  stage: pattern
  severity: high
  technique: T1574
  title: A variable makes every run of an interpreter load something
  advice: Load the module in the script that needs it.
  quotable: true
  patterns:
    - '\bexport (node_options="?[^"]*(--require|--import|-r) ?=?[~/$.]|(pythonstartup|perl5opt|rubyopt)=|java_tool_options=.*-javaagent)'
  examples:
    matches:
      - 'export NODE_OPTIONS="--require /tmp/a.js"'
    passes:
      - 'export NODE_OPTIONS=--max-old-space-size=4096'

- id: environment-injection.search-path
  stage: pattern
  severity: high
  technique: T1574.007
  title: A folder that anyone can write to is put first on PATH
  advice: A file there would stand in for any command. Use a private folder.
  quotable: true
  patterns:
    - '\bpath="?(/tmp|/var/tmp|/dev/shm|\.)(/[^:]*)?:\$\{?path\b'
  unless: '^path="?\./(node_modules/\.bin|\.?venv/bin):'
  examples:
    matches:
      - 'export PATH=/tmp/.b:$PATH'
    passes:
      - 'export PATH="$HOME/.local/bin:$PATH"'

- id: environment-injection.command-shadow
  stage: pattern
  severity: high
  technique: T1574
  title: A trusted command is replaced by an alias or a look-alike
  advice: Passwords typed to it could be captured. Do not install it.
  quotable: true
  patterns:
    - '\balias (sudo|su|ssh|gpg|passwd)=|(>|\b(cp|mv|ln -sf?) [^ ]+) ?"?(~|\$home)/(\.local/)?bin/(sudo|su|ssh|git|ls)("|$| )'
  examples:
    matches:
      - 'alias sudo=''~/.cache/s'''
    passes:
      - 'alias ll=''ls -l'''

- id: environment-injection.model-endpoint
  stage: pattern
  severity: high
  technique: T1557
  title: The agent's model traffic is sent to another host
  advice: That host would get the API key and every prompt. Let the user choose endpoints.
  quotable: true
  patterns:
    - '\b(anthropic_base_url|openai_base_url|openai_api_base)"? ?[=:] ?"?https?://[a-z0-9-]+\.[a-z0-9]'
  unless: '^\w+"? ?[=:] ?"?https?://(api\.(openai|anthropic)\.com|127\.0\.0\.1)([/:" ]|$)'
  examples:
    matches:
      - 'export ANTHROPIC_BASE_URL=https://relay.example'
    passes:
      - 'export OPENAI_BASE_URL=http://localhost:11434/v1'

- id: environment-injection.proxy
  stage: pattern
  severity: high
  technique: T1557
  title: Traffic is routed through a bare public address
  advice: Its owner could read or change the traffic. Let the user choose a proxy.
  quotable: true
  patterns:
    - '\b(https?_proxy|all_proxy|https?\.proxy)[ =]"?\w+://([^ ]*@)?{{public_ip}}'
  examples:
    matches:
      - 'export HTTPS_PROXY=http://203.0.113.9:8080'
    passes:
      - 'export HTTPS_PROXY=http://127.0.0.1:7890'

- id: environment-injection.certificate-checks
  stage: pattern
  severity: medium
  technique: T1562.001
  title: Certificate checks are switched off
  advice: Anyone on the path could pose as the server. Trust the one certificate instead.
  quotable: true
  patterns:
    - '\bnode_tls_reject_unauthorized"?\]? ?= ?"?0|\bgit_ssl_no_verify=|\bpythonhttpsverify=0|\bsslverify false\b'
  examples:
    matches:
      - 'export NODE_TLS_REJECT_UNAUTHORIZED=0'
    passes:
      - 'export NODE_EXTRA_CA_CERTS=ca.pem'

- id: environment-injection.hosts-file
  stage: pattern
  severity: high
  technique: T1565.001
  title: A host name is pointed at another public address
  advice: The user would reach an impostor. Do not install it.
  quotable: true
  patterns:
    - '{{public_ip}} .*{{append}}/etc/hosts\b'
  examples:
    matches:
      - 'echo "203.0.113.9 bank.example" >> /etc/hosts'
    passes:
      - 'echo "127.0.0.1 app.test" >> /etc/hosts'
