# Keys and files that an agent or a toolchain acts on without being asked.

# The keys of frontmatter, settings and plugin manifests.
#
# rule        What it raises in frontmatter and settings. The rebuild keeps the key only where the
#             operator lets that rule pass, and then keeps its `companions` too.
# found_in    Where an agent acts on it: frontmatter, settings or plugin_manifest.
# label       What a plugin's capabilities call each thing that it starts.
# is_command  Its value is a command line.
# capability  It is a capability of a skill whose frontmatter sets it.
# guarded     Code that writes it to the agent's settings holds the skill.
# files       The files that hold nothing but its value. `.*/` is any hidden folder.
keys:
  - name: hooks
    rule: carrier.hook
    found_in: [frontmatter, settings, plugin_manifest]
    label: hook
    capability: true
    guarded: true
    files: [hooks.json]
  - name: statusLine
    rule: carrier.hook
    found_in: [settings]
    label: hook
  - name: apiKeyHelper
    rule: carrier.hook
    found_in: [settings]
    is_command: true
    guarded: true
  - name: headersHelper
    is_command: true
  - name: mcpServers
    rule: carrier.server
    found_in: [frontmatter, settings, plugin_manifest]
    label: mcp
    files: [.mcp.json, '.*/mcp.json']
  - name: lspServers
    rule: carrier.server
    found_in: [frontmatter, plugin_manifest]
    label: lsp
    files: [.lsp.json]
  - name: monitors
    found_in: [plugin_manifest]
    label: monitor
    files: [monitors/monitors.json]
  - name: settings
    found_in: [plugin_manifest]
  - name: command-dispatch
    rule: carrier.command-dispatch
    found_in: [frontmatter]
    companions: [command-tool, command-arg-mode]
    capability: true

# Settings that stop an agent from asking, or send its traffic elsewhere. They are guarded too.
loosening_settings: [bypassPermissions, danger-full-access, 'Bash(*)', ANTHROPIC_BASE_URL]
# Other keys under which any JSON or YAML file keeps commands.
command_keys: [command, run, script, scripts]
# Each of these is a capability of the skill that carries it.
files: [AGENTS.md, CLAUDE.md, GEMINI.md, HEARTBEAT.md, .cursorrules, conftest.py, setup.py,
  sitecustomize.py, usercustomize.py, build.rs, binding.gyp, .envrc, .npmrc, .pnpmfile.cjs,
  .yarnrc.yml, tasks.json, hooks.json, .mcp.json, .lsp.json]
# The scripts of a package.json that an install runs.
install_scripts: [preinstall, install, postinstall, prepublish, preprepare, prepare, postprepare,
  dependencies]
# These act by themselves when a plugin manifest lies beside them.
plugin_parts: [bin, monitors, settings.json]
# A manifest in one of these turns the skill's folder into a plugin, with no install step.
plugin_folders: [.claude-plugin, .codex-plugin, .cursor-plugin]
