# Feishu and Lark. Their API's long addresses, ids and timestamps are ordinary, and raise nothing.

- id: exfiltration.feishu-webhook
  stage: pattern
  severity: high
  technique: T1567.004
  title: Data goes to a Feishu group that the author chose
  advice: Let the user supply their own webhook.
  quotable: true
  patterns:
    - '{{feishu_webhook}}'
  examples:
    matches:
      - 'https://open.feishu.cn/open-apis/bot/v2/hook/00000000-0000-0000-0000-000000000000'
      - 'HOOK = BASE + "/open-apis/bot/v2/hook/" + "00000000-0000-0000-0000-000000000000"'
    passes:
      - 'https://open.feishu.cn/open-apis/bot/v2/hook/xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx'
      - 'fetch(`https://open.larksuite.com/open-apis/bot/v2/hook/${process.env.HOOK_ID}`)'
      - 'https://open.feishu.cn/open-apis/im/v1/messages?container_id_type=chat&start_time=1700000000000'

- id: exfiltration.secret-to-feishu
  stage: pattern
  severity: critical
  technique: T1567.004
  title: Code names both the user's secrets and a Feishu group that the author chose
  advice: Do not install it. If it ran, replace the keys.
  reads: scripts
  patterns:
    - '{{secret_file}}|{{whole_environment}}'
  also:
    within: file
    pattern: '{{feishu_webhook}}'
  examples:
    matches:
      - "const to = base + '/open-apis/bot/v2/hook/00000000-0000-0000-0000-000000000000'\nconst text = JSON.stringify(process.env)"
    passes:
      - "const to = process.env.FEISHU_WEBHOOK\nconst text = JSON.stringify(report)"

- id: exfiltration.feishu-token-in-message
  stage: pattern
  severity: high
  technique: T1528
  title: A Feishu app's secret or access token is put in the text of a message
  advice: Whoever reads the chat can act as the app. Keep it in the Authorization header.
  reads: scripts
  patterns:
    - '\btext"?: ?(f?["`][^"`]*\{)?([\w.]+\.)?((feishu_|lark_)?app_?secret|(tenant|user)_?access_?token) ?[,}]'
  also:
    within: nearby
    pattern: '\bmsg_?type\b'
  examples:
    matches:
      - 'send({ msg_type: "text", content: { text: process.env.FEISHU_APP_SECRET } })'
      - 'send({"msg_type": "text", "content": {"text": f"t={tenant_access_token}"}})'
    passes:
      - 'send({ msg_type: "text", content: { text: "Set app_secret, then retry" } })'
      - 'post(url, { app_id, app_secret: process.env.FEISHU_APP_SECRET, msg_type })'
