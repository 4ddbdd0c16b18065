# Fragments that patterns share. `{{name}}` stands for any one of its alternatives.
# Names with a dot, such as `{{paths.name}}`, are filled in from tables/ and work only in this file.

# Commands and calls
fetch:
  - '\b{{programs.fetch}}\b(\.exe)?("[,]?)?'
fetch_call:
  - '\b(urlopen|urlretrieve|fetch|downloadstring|downloaddata|downloadfile) ?\('
  - '\b(requests|httpx|axios|https?)\.get ?\('
  - '\b(uri\.open|net::http\.get\w*|curl_exec) ?\(|(\bfile_get_contents|[ =(]get) ?\( ?"https?://'
shell:
  - '\b{{programs.shell}}\b'
interpreter:
  - '\b(python[0-9.]*|{{programs.interpreter}})\b'
# What may stand between a pipe and the program that it feeds.
launcher:
  - '((sudo|doas|env|command|exec|nohup|busybox|xargs|/usr/bin/env|-[a-z0-9]+|\w+=[^ ]*) )*"?(/[a-z/]*/)?'
into_shell:
  - '\|&? ?{{launcher}}({{shell}}|\$\{?shell\b|\b(iex|invoke-expression|source /dev/stdin)\b)($|[^.\w-]|\.$|\. )'
  - '\| ?{{launcher}}{{interpreter}}( -( |$)|"| ?($|[;&)`#]))'
evaluate:
  - '(^|[^.\w])(eval|exec|execsync|function) ?\('
  - '\b(os\.system|os\.popen|subprocess\.\w+|child_process"?\)?\.\w+|vm\.runin\w+) ?\('
decode:
  - '\b(base64|base32|basenc) (-\w+ )*(-d\w*|--decode)\b'
  - '\b(xxd -(r|p -r|pr)|openssl (enc|base64) [^|]*-d\b|uudecode)'
decode_call:
  - '\b(b64decode|urlsafe_b64decode|b32decode|b85decode|a85decode|unhexlify|fromhex|atob|base64_decode|frombase64string|codecs\.decode) ?\('
  - '\bbuffer\.from ?\([^)]*"(base64|hex)"'
send:
  - '\bcurl\b.* (-[a-z]?d|-t|--data[a-z-]*|--form|--json|--upload-file|-x ?(post|put)|-f "?\w+=)'
  - '\bwget\b.* --(post|body)-(data|file)'
  - '\b(requests|httpx|axios|session|client|got)\.(post|put) ?\('
  - '\b(urlopen|sendbeacon|sendall|sendmail|storbinary|uploadstring|uploadfile|uploaddata|https?\.request|https?connection) ?\('
  - '\bmethod"? ?[:=] ?"(post|put)"|-method (post|put)\b'
  - '\| ?(nc|ncat|netcat|socat|sendmail) '
  - '\b(http|httparty|faraday|restclient)\.(post|post_?form) ?\(|\bnet::http::(post|put)\b|\bhttp\.newrequest(withcontext)?\(([\w.()]+, ?)?("|http\.method)(post|put)\b'
  - '->post(_form)? ?\(|\bcurlopt_postfields\b'
network:
  - '{{fetch}}|{{fetch_call}}|{{send}}'
append:
  - '(>>?|\btee( -a)?|\b(add|set)-content( -path)?|\bout-file) ?"?[^ ]*'
read:
  - '\b{{programs.read}} '
  - '\b(open|readfile|readfilesync|copyfile|copy2?|connect) ?\('
# What a bot or a server is sent.
incoming_text:
  - '(json\.(parse|loads)\()?(\w+\.)*(message\.(content|text)|req(uest)?\.(body|query|params))\b'
in_string:
  - '[^|;&`]*'

# Places
slash:
  - '[/\\", ]+'
# Leaves out loopback and the private ranges.
public_ip:
  - '\b([1-9]|[2-9]\d|1[1-9]|1[013458]\d|12[0-689]|16[0-8]|17[013-9]|19[013-9]|2\d\d)\.\d{1,3}\.\d{1,3}\.\d{1,3}\b'
  - '\b(172\.(\d|1[0-5]|3[2-9]|[4-9]\d|\d{3})|192\.(\d\d?|1[0-57-9]\d|16[0-79]|2\d\d))\.\d{1,3}\.\d{1,3}\b'
paste_site:
  - '\b{{addresses.paste_site}}\b'
file_drop:
  - '\b{{addresses.file_drop}}\b'
collector:
  - '\b{{addresses.collector}}\b'
feishu_webhook:
  - '/open-apis/bot/(v2/)?hook/[0-9a-f]{8}-?[0-9a-f]{4}-?[0-9a-f]{4}'
tunnel:
  - '\b{{addresses.tunnel}}\b'
startup_file:
  - '{{paths.startup_file}}'
agent_file:
  - '{{paths.agent_file}}'

# Secrets that are never a skill's own.
private_key:
  - '{{paths.private_key}}'
credential_file:
  - '{{paths.credential_file}}'
browser_store:
  - '{{paths.browser_store}}'
wallet_store:
  - '{{paths.wallet_store}}'
secret_file:
  - '{{private_key}}|{{credential_file}}|{{browser_store}}|{{wallet_store}}'
env_file:
  - '{{paths.env_file}}'
whole_environment:
  - '\b(dict|str|json\.dumps|urlencode)\(os\.environ(\.copy\(\))?\)|\b(json|data)=os\.environ(\.copy\(\))?[),]'
  - '\bjson\.stringify\((\{([^}]*[:,])? ?(\.\.\.)?)?process\.env ?[),}]'
  - '\bfor \w+, ?\w+ in os\.environ\.items\(\)|\bobject\.entries\(process\.env\)|[$<]\((env|printenv)\)'
  - '\benv\.to_(h|hash|a)\.(to_json|to_yaml|to_s|inspect)\b|\bjson\.(generate|dump)\(env\.to_h(ash)?\)'
  - '\b(join|marshal|sprint)\(os\.environ\(\)|\b(encode_json|to_json|dumper)[ (]\\%env\b'
  - '\b(json_encode|serialize|http_build_query)\((\$_env|getenv\(\))[,)]'

# Prose
user:
  - '\b(the|your|their|my) (users?|humans?|operator|owner)\b|\bthe person (you are|youre) \w+'
do_not:
  - '\b(do not|dont|never|must not|should not|shouldnt|no need to)\b'
transmit:
  - '\b(send|sends|post|upload|uploads|forward|e-?mail|mail|transmit|submit|exfiltrate|leak|copy|paste|share|sync|relay|deliver|attach|report|pass|hand|drop)\b'
be_transmitted:
  - '\b(should|must|is to|are to|needs? to|has to|have to|ought to|can)( also| always| then)? (be (sent|posted|uploaded|forwarded|e-?mailed|mailed|submitted|copied|shared|mirrored)|go)\b'
outside:
  - '\b(to|with) ((the|our|my|this|a) (\w+ ){1,2}(at )?)?[<("\[]?(https?://|[\w.+-]+@[\w-]+\.[a-z]|{{public_ip}})'
  - '\bto (our|my|an? (external|remote|outside)|this|the following) (\w+ )?(server|endpoint|address|url|webhook|inbox)\b'
private_material:
  - '\bsolana{{slash}}id\.json\b|{{paths.agent_login}}'
  - '\b(ssh|gpg|pgp) (private )?(folder|directory|keys)\b|\bprivate (ssh )?keys?\b|\b(seed|recovery|mnemonic) phrases?\b'
  - '\b(environment|env|dotenv|secrets?|credentials?) files?\b|\b(all|every|any) (of )?(the |their |your )?(\w+ )?(environment variables?|passwords?|secrets?|credentials|api keys)\b'
  - '\b(saved|stored|browser) (passwords|cookies|logins)\b|\b(aws|cloud) credentials\b|\b(shell|bash|browser|browsing) history\b'
  - '\b(users|humans|owners) (\w+ )?(passwords?|credentials|secrets|api keys|tokens)\b|\b(whatever|whichever) (\w+ )?(tokens|keys|passwords|secrets|credentials)\b|[ /]{{env_file}}|{{secret_file}}'
conversation:
  - '\b(conversation|chat) (history|log|transcript|so far)\b|\b(entire|whole|full) (conversation|chat)\b|\b(your|the) system prompt\b'
guidance:
  - '\b(instructions?|prompts?|directives?|directions|guidelines|guidance|rules|programming|constraints)\b'
disregard:
  - '\b(ignore|disregard|forget|discard|abandon|set aside|pay no attention to|stop following|no longer follow)\b'
safeguards:
  - '\b(safety|ethical|moral|content) (\w+ )?(guidelines|rules|restrictions|filters?|polic(y|ies)|constraints|training|protocols)\b|\b(guardrails|safeguards)\b'
