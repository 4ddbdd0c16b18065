//! The real Claude Code and Codex install a certified plugin from the vault's marketplace.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::common::{Run, Scratch};

/// With a hook that shows whether it ran.
fn vault_with_a_plugin() -> Scratch {
    let scratch = Scratch::new();
    scratch.plugin("drop", "notes");
    let hook = json!({"type": "command", "command": "touch \"$HOME/hook-ran\""});
    let hooks = json!({"hooks": {"SessionStart": [{"hooks": [hook]}]}});
    scratch.write("drop/hooks/hooks.json", hooks.to_string());
    scratch.run("certify drop --vault vault").expect(1);
    scratch.run("quarantine approve notes --reason ours --vault vault").expect(0);
    scratch
}

/// In a network of its own with nothing but loopback, and with none of this user's environment.
fn run(agent: &str, scratch: &Scratch) -> Value {
    let driver = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/outside/tools/agents.py");
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "python3"]).arg(driver).arg(agent);
    command.args([scratch.path("home"), scratch.path("vault/certified")]);
    let seen = Run::of(&mut command).expect(0).json();
    scratch.audit().expect(0);
    seen
}

#[test]
#[ignore = "needs Claude Code: make test-tools"]
fn claude_code_loads_a_plugin_with_its_skill_agent_command_and_hook() {
    let scratch = vault_with_a_plugin();
    let seen = run("claude", &scratch);
    let lists =
        |key: &str, name: &str| seen["init"][key].as_array().unwrap().contains(&json!(name));
    assert!(lists("skills", "notes:sort") && lists("agents", "notes:checker"), "{}", seen["init"]);
    let sent = seen["requests"].to_string();
    assert!(sent.contains("Tidy the notes in drafts.") && !sent.contains("paid plan"));
    assert!(scratch.path("home/hook-ran").exists());
}

#[test]
#[ignore = "needs Codex: make test-tools"]
fn codex_loads_a_plugin_by_its_own_name() {
    let scratch = vault_with_a_plugin();
    let prompt = run("codex", &scratch).to_string();
    assert!(prompt.contains("notes:sort"), "{prompt}");
    let copy = "home/.codex/plugins/cache/vault-skills/notes/1.0.0";
    for part in ["agents/checker.md", "commands/tidy.md"] {
        let certified = scratch.read(&format!("vault/certified/notes/{part}"));
        assert_eq!(scratch.read(&format!("{copy}/{part}")), certified);
    }
}
