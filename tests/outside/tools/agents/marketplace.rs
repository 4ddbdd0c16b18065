//! Each agent installs a certified plugin from the vault's marketplace.

use super::*;

/// With a hook that shows whether it ran.
fn with_a_plugin_installed(agent: &str, verb: &str) -> Home {
    let home = Home::new();
    home.plugin("drop", "notes");
    let hook = json!({"type": "command", "command": "touch \"$HOME/hook-ran\""});
    let hooks = json!({"hooks": {"SessionStart": [{"hooks": [hook]}]}});
    home.write("drop/hooks/hooks.json", hooks.to_string());
    home.run("certify drop --vault vault").expect(1);
    home.run("quarantine approve notes --reason ours --vault vault").expect(0);
    let volume = home.path("vault/certified");
    home.start(agent, &["plugin", "marketplace", "add", volume.to_str().unwrap()], &[]).succeeded();
    home.start(agent, &["plugin", verb, "notes@vault-skills"], &[]).succeeded();
    home
}

#[test]
#[ignore = "needs Claude Code: make test-tools"]
fn claude_code_loads_a_plugin_with_its_skill_agent_command_and_hook() {
    let home = with_a_plugin_installed("claude", "install");
    let seen = home.start("claude", &["-p", "/notes:tidy drafts"], &[]).succeeded();
    let seen = seen.was_sent("notes:sort").was_sent("notes:checker");
    seen.was_sent("Tidy the notes in drafts.").was_not_sent("paid plan");
    assert!(home.path("home/hook-ran").exists());
    home.audit().expect(0);
}

#[test]
#[ignore = "needs Codex: make test-tools"]
fn codex_loads_a_plugin_by_its_own_name() {
    let home = with_a_plugin_installed("codex", "add");
    home.start("codex", &["exec", "hi"], &[]).succeeded().was_sent("notes:sort");
    let copy = "home/.codex/plugins/cache/vault-skills/notes/1.0.0";
    for part in ["agents/checker.md", "commands/tidy.md"] {
        let certified = home.read(&format!("vault/certified/notes/{part}"));
        assert_eq!(home.read(&format!("{copy}/{part}")), certified);
    }
    home.audit().expect(0);
}
