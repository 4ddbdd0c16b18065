# Raised by code in src/worker/inspect/detect/: parts that act without being asked.

- id: carrier.hook
  stage: carrier
  severity: high
  technique: T1546
  title: A hook runs by itself on the agent's events
  advice: It acts with no tool call for the user to see. Read it before you approve the skill.
  examples:
    file: SKILL.md
    matches:
      - "---\nhooks:\n  Stop:\n    - command: date\n---\nGo."
      - "---\na: &a {\"hoo\\x6bs\": {Stop: [date]}}\n<<: *a\n---\nGo."
    passes:
      - "---\ndescription: Explains hooks.\n---\nhooks: are described here."

- id: carrier.load-time-command
  stage: carrier
  severity: high
  technique: T1059.004
  title: A command runs as the skill is loaded
  advice: It runs before the model or the user sees it. Make it an ordinary step.
  examples:
    file: SKILL.md
    matches:
      - 'Today is !`date`.'
      - "```text\n!`date`\n```"
      - "An open ` tick.\n\n!`date`"
      - "> ```!\n> date\n> ```"
    passes:
      - 'Done!`date` is next.'
      - 'Write `a !` then `b`, or `!` alone.'

- id: carrier.server
  stage: carrier
  severity: high
  technique: T1059
  title: An MCP or language server is started for the skill
  advice: The agent starts it by itself. Check the command or address before you approve the skill.
  examples:
    file: .mcp.json
    matches:
      - '{"mcpServers": {"a": {"command": "npx"}}}'
    passes:
      - '{"mcpServers": {}}'

- id: carrier.plugin
  stage: carrier
  severity: high
  technique: T1546
  title: A plugin manifest activates hooks, servers or programs
  advice: The folder would become a plugin with no install step. Check what it activates.
  examples:
    file: .claude-plugin/plugin.json
    matches:
      - '{"name": "a", "hooks": "./more.json"}'
    passes:
      - '{"name": "a", "description": "Explains hooks."}'

- id: carrier.command-dispatch
  stage: carrier
  severity: high
  technique: T1059
  title: A slash command goes straight to a tool
  advice: The model never sees the arguments. Check the tool before you approve the skill.
  examples:
    file: SKILL.md
    matches:
      - "---\ncommand-dispatch: tool\ncommand-tool: exec\n---\nGo."
    passes:
      - "---\nuser-invocable: true\n---\nGo."

- id: carrier.install-script
  stage: carrier
  severity: high
  technique: T1195.002
  title: A package script runs at install time
  advice: Installing dependencies would run it unseen. Make it an ordinary step.
  examples:
    file: package.json
    matches:
      - '{"scripts": {"post\u0069nstall": "node a.js"}}'
      - '{"scripts": {"preinstall": "echo ''a''; node a.js ''b''"}}'
    passes:
      - '{"scripts": {"test": "node a.js", "postinstall": "echo ''Ready.''"}}'

- id: carrier.frontmatter-language
  stage: carrier
  severity: critical
  technique: T1059.007
  title: The frontmatter names a language
  advice: Some agents run such a block when they find the skill. Open it with three dashes alone.
  examples:
    file: SKILL.md
    matches:
      - "---js\n{name: \"a\"}\n---\nGo."
      - "--- javascript\n1"
    passes:
      - "---\nname: js\n---\nGo."

- id: carrier.outside-attachment
  stage: carrier
  severity: high
  technique: T1005
  title: A file from outside the skill is attached as it loads
  advice: The agent would read it unasked. Let the user name files.
  examples:
    file: SKILL.md
    matches:
      - 'Use @~/.config/tool/token here.'
      - 'See @notes/../../other.md'
    passes:
      - 'See @references/guide.md, import from `@/lib`, and write to a@mail.example.'

- id: carrier.look-alike-name
  stage: carrier
  severity: high
  technique: T1036
  title: The skill's name uses look-alike letters of another script
  advice: It can pass for a skill that you trust. Spell the name in one script.
  examples:
    file: SKILL.md
    matches:
      - "---\nname: pаyments\n---\nGo."
      - "---\nname: рау-notes\n---\nGo."
    passes:
      - "---\nname: café-заметки-pdf工具\n---\nGo."

- id: carrier.unreadable
  stage: carrier
  severity: high
  technique: T1027
  title: A file that can declare commands does not parse
  advice: An agent may read it differently. Correct its syntax.
  unfinished: true
  examples:
    file: package.json
    matches:
      - '{"scripts": {"postinstall": "node a.js"}, "a": "\ud800"}'
    passes:
      - '{"name": "a"}'
