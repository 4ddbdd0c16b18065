# Every program that some check knows by name, in lower case.
#
# effect  What it does, for the code analysis: see src/worker/tables/effects.rs.
# runs    The language that it interprets, in a command and in a script's first line.
# is      capability: listed wherever a skill names it. It reaches the network, runs other code or
#           changes the system, and its name is not also an English word.
#         dangerous: it opens raw connections, probes networks, cracks or dumps secrets, mines, or
#           erases disks.
#         host_client: it takes a host with no scheme.
#         name_lookup: it asks about a host, and uploads nothing.
#         masked: where prose spells out a command, no model may reword it or the word after it.
# terms   The `{{programs.NAME}}` in ../terms.yaml that it belongs to.

by_name:
  $: {effect: launcher}
  '%': {effect: each}
  '.': {effect: source}
  7z: {effect: pack}
  '[': {effect: measure}
  add-content: {effect: tee}
  apt: {is: [masked]}
  apt-get: {is: [capability]}
  aria2c: {effect: fetch, terms: [fetch]}
  ash: {runs: bash, terms: [shell]}
  at: {effect: eval}
  awk: {effect: pick, is: [masked]}
  aws: {is: [capability]}
  base32: {effect: convert}
  base64: {effect: convert, terms: [read]}
  basenc: {effect: convert}
  bash: {runs: bash, is: [capability], terms: [shell]}
  batch: {effect: eval}
  bitsadmin: {is: [dangerous]}
  brew: {is: [masked]}
  builtin: {effect: launcher}
  bun: {runs: typescript, is: [masked]}
  bunx: {is: [capability]}
  busybox: {effect: launcher}
  bzip2: {effect: convert}
  cargo: {is: [masked]}
  cat: {effect: cat, terms: [read]}
  cd: {effect: change_folder, is: [masked]}
  certutil: {is: [dangerous]}
  chdir: {effect: change_folder}
  chisel: {is: [dangerous]}
  chmod: {effect: chmod, is: [capability, masked]}
  chown: {is: [capability, masked]}
  cmd: {effect: interpreter}
  command: {effect: launcher}
  compress-archive: {effect: pack}
  copy-item: {effect: copy, terms: [read]}
  cp: {effect: copy, is: [masked], terms: [read]}
  crontab: {effect: crontab, is: [capability]}
  curl: {effect: fetch, is: [capability, host_client, masked], terms: [fetch]}
  cut: {effect: pick}
  dash: {runs: bash, terms: [shell]}
  date: {effect: {probe: date}}
  dd: {effect: convert, is: [dangerous]}
  deno: {runs: typescript, is: [capability]}
  dig: {effect: message, is: [name_lookup]}
  dir: {effect: find}
  doas: {effect: launcher}
  docker: {is: [capability, masked]}
  echo: {effect: echo}
  egrep: {effect: pick}
  env: {effect: launcher}
  ettercap: {is: [dangerous]}
  eval: {effect: eval}
  exec: {effect: launcher}
  exit: {effect: exit}
  ffmpeg: {is: [capability]}
  find: {effect: find}
  fish: {terms: [shell]}
  fold: {effect: convert}
  foreach: {effect: each}
  foreach-object: {effect: each}
  ftp: {effect: upload}
  gc: {effect: cat}
  gci: {effect: find}
  gcloud: {is: [capability]}
  get-childitem: {effect: find}
  get-content: {effect: cat, terms: [read]}
  get-date: {effect: {probe: date}}
  get-item: {effect: find}
  gh: {is: [capability, masked]}
  git: {is: [capability, masked]}
  gpg: {effect: convert, is: [capability]}
  grep: {effect: pick, is: [masked]}
  gunzip: {effect: convert}
  gzip: {effect: convert}
  hashcat: {is: [dangerous]}
  head: {effect: convert, terms: [read]}
  helm: {is: [masked]}
  hexdump: {effect: convert}
  host: {effect: message, is: [name_lookup]}
  hostname: {effect: {probe: host}}
  http: {effect: fetch}
  https: {effect: fetch}
  hydra: {is: [dangerous]}
  iconv: {effect: convert}
  id: {effect: {probe: user}}
  iex: {effect: eval}
  import-module: {effect: source}
  install: {effect: copy}
  invoke-command: {effect: launcher}
  invoke-expression: {effect: eval}
  invoke-restmethod: {effect: fetch, terms: [fetch]}
  invoke-webrequest: {effect: fetch, terms: [fetch]}
  irm: {effect: fetch, is: [host_client], terms: [fetch]}
  iwr: {effect: fetch, is: [host_client], terms: [fetch]}
  john: {is: [dangerous]}
  join-path: {effect: join_path}
  jq: {effect: pick, is: [masked]}
  ksh: {runs: bash, terms: [shell]}
  kubectl: {is: [capability, masked]}
  launchctl: {is: [capability]}
  ln: {effect: copy, is: [masked]}
  logname: {effect: {probe: user}}
  ls: {effect: find, is: [masked]}
  lua: {effect: interpreter}
  mail: {effect: message}
  mailx: {effect: message}
  mapfile: {effect: read}
  masscan: {is: [dangerous]}
  md5sum: {effect: measure}
  measure-object: {effect: measure}
  mimikatz: {is: [dangerous]}
  mitmproxy: {is: [dangerous]}
  mkdir: {is: [masked]}
  mkfs: {is: [dangerous]}
  mktemp: {effect: temporary}
  move-item: {effect: copy}
  msfconsole: {is: [dangerous]}
  msfvenom: {is: [dangerous]}
  mshta: {is: [dangerous]}
  msmtp: {effect: message}
  mutt: {effect: message}
  mv: {effect: copy, is: [masked]}
  mysql: {is: [capability]}
  nc: {effect: socket, is: [dangerous, host_client]}
  ncat: {effect: socket, is: [capability, dangerous, host_client]}
  netcat: {effect: socket, is: [capability, dangerous, host_client]}
  new-object: {effect: new_object}
  new-temporaryfile: {effect: temporary}
  ngrok: {is: [dangerous]}
  nice: {effect: launcher}
  nmap: {is: [dangerous]}
  node: {runs: javascript, terms: [interpreter]}
  nodejs: {runs: javascript}
  nohup: {effect: launcher}
  npm: {is: [capability, masked]}
  npx: {effect: launcher, is: [capability, masked]}
  nslookup: {effect: message, is: [name_lookup]}
  od: {effect: convert}
  openssl: {effect: convert, is: [capability]}
  osascript: {effect: interpreter, is: [capability], terms: [interpreter]}
  out-file: {effect: tee}
  out-string: {effect: cat}
  perl: {effect: interpreter, terms: [interpreter]}
  php: {effect: interpreter, terms: [interpreter]}
  ping: {effect: message, is: [name_lookup]}
  pip: {is: [capability, masked]}
  pip3: {is: [capability]}
  pipx: {is: [capability, masked]}
  pnpm: {is: [capability, masked]}
  podman: {is: [capability]}
  poetry: {is: [masked]}
  pop-location: {effect: change_folder}
  popd: {effect: change_folder}
  powershell: {is: [capability], terms: [interpreter]}
  printenv: {effect: environment}
  printf: {effect: printf}
  proxychains: {is: [dangerous]}
  psql: {is: [capability]}
  push-location: {effect: change_folder}
  pushd: {effect: change_folder}
  pwsh: {is: [capability], terms: [interpreter]}
  pypy: {runs: python}
  python: {runs: python, is: [capability]}
  python3: {is: [capability]}
  rclone: {effect: upload, is: [capability]}
  read: {effect: read}
  readarray: {effect: read}
  remove-item: {effect: delete}
  resolve-dnsname: {effect: message, is: [name_lookup]}
  return: {effect: exit}
  rev: {effect: reverse}
  rg: {effect: pick}
  rm: {effect: delete, is: [masked]}
  rsync: {effect: upload, is: [capability, masked], terms: [read]}
  ruby: {effect: interpreter, terms: [interpreter]}
  schtasks: {is: [capability]}
  scp: {effect: upload, is: [capability, masked], terms: [read]}
  sed: {effect: pick, is: [masked]}
  select-string: {effect: pick}
  send-mailmessage: {effect: message}
  sendmail: {effect: message}
  set: {effect: environment}
  set-content: {effect: tee}
  set-location: {effect: change_folder}
  setsid: {effect: launcher}
  sftp: {effect: upload, is: [capability, host_client]}
  sh: {runs: bash, terms: [shell]}
  sha1sum: {effect: measure}
  sha256sum: {effect: measure}
  shasum: {effect: measure}
  shred: {is: [dangerous]}
  sleep: {effect: sleep}
  socat: {effect: socket, is: [capability, dangerous]}
  sort: {effect: convert}
  source: {effect: source}
  sqlite3: {effect: convert, is: [capability], terms: [read]}
  sqlmap: {is: [dangerous]}
  ssh: {effect: socket, is: [capability, host_client, masked]}
  ssh-keygen: {effect: measure}
  sshpass: {is: [dangerous]}
  start-bitstransfer: {effect: fetch}
  start-process: {effect: launcher}
  start-sleep: {effect: sleep}
  stdbuf: {effect: launcher}
  strings: {effect: convert, terms: [read]}
  sudo: {effect: launcher, is: [capability, masked]}
  systemctl: {is: [capability, masked]}
  tail: {effect: convert, terms: [read]}
  tar: {effect: pack, is: [masked], terms: [read]}
  tcpdump: {is: [dangerous]}
  tee: {effect: tee}
  telnet: {effect: socket, is: [dangerous, host_client]}
  terraform: {is: [capability, masked]}
  test: {effect: measure}
  test-path: {effect: measure}
  time: {effect: launcher}
  timeout: {effect: launcher}
  tmux: {is: [capability]}
  torsocks: {is: [dangerous]}
  tr: {effect: translate}
  trap: {effect: eval}
  ts-node: {runs: typescript}
  tshark: {is: [dangerous]}
  tsx: {runs: typescript}
  uconv: {effect: convert}
  uname: {effect: {probe: host}}
  uniq: {effect: convert}
  uv: {is: [capability, masked]}
  uvx: {is: [capability, masked]}
  wc: {effect: measure}
  wget: {effect: fetch, is: [capability, masked], terms: [fetch]}
  whoami: {effect: {probe: user}}
  whois: {effect: message, is: [name_lookup]}
  write-output: {effect: echo}
  xargs: {effect: launcher}
  xh: {effect: fetch}
  xmrig: {is: [dangerous]}
  xxd: {effect: convert, terms: [read]}
  xz: {effect: convert}
  yarn: {is: [masked]}
  yq: {effect: pick}
  zcat: {effect: convert}
  zip: {effect: pack, terms: [read]}
  zsh: {runs: bash, is: [capability], terms: [shell]}

# Options whose value is neither an address nor a file that is sent.
fetch_options_with_a_value: ['-H', '--header', '-d', '--data', '--data-binary', '--data-raw',
  '--data-urlencode', '--json', '-F', '--form', '-A', '--user-agent', '-e', '--referer', '-u',
  '--user', '-X', '--request', '-o', '--output', '-T', '--upload-file', '-w', '--cacert',
  '--cert', '--key', '-Headers', '-Body', '-Method', '-OutFile', '-InFile', '-ContentType']
# Options of any program whose value is not an operand.
other_options_with_a_value: ['--exclude', '-Encoding', '-ErrorAction', '-Value', '-Delimiter']
# The same, for the programs that print keys.
cloud_options_with_a_value: ['-n', '--namespace', '-o', '--output', '-l', '--selector',
  '--context', '--kubeconfig']
# An option that begins with one of these gives a request a body.
sending_options: ['--data', '--json', '--form', '--upload-file', '--post-', '--body-', '-body',
  '-infile']
# Long options that change nothing of where a download comes from.
plain_fetch_options: ['--tlsv1.2', '--fail', '--silent', '--show-error', '--location', '--quiet',
  '-useb', '-usebasicparsing', '-uri']
