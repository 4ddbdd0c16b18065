//! `scan` with no path.

use super::*;
use crate::common::home::Home;

fn rows(run: &Run) -> Vec<String> {
    let row = |it: &Value| {
        let text = |key: &str| it[key].as_str().unwrap().to_owned();
        let agents =
            Vec::from_iter(it["agents"].as_array().unwrap().iter().flat_map(Value::as_str));
        format!("{} {} {}: {}", text("verdict"), text("kind"), text("name"), agents.join(" "))
    };
    let mut rows = Vec::from_iter(run.json()["skills"].as_array().unwrap().iter().map(row));
    rows.sort();
    rows
}

#[test]
fn it_finds_what_each_agent_would_load_once() {
    let home = Home::new();
    home.honest("home/.agents/skills/shared");
    home.link("home/.claude/skills/shared", "home/.agents/skills/shared");
    let lock = json!({"version": 3, "skills": {"shared": {"source": "team/skills"}}});
    home.write("home/.agents/.skill-lock.json", lock.to_string());
    home.honest("home/.gemini/skills/twin");
    home.honest("home/.copilot/skills/twin");
    home.honest("home/.openclaw/workspace/skills/claw");
    home.honest("home/.hermes/skills/work/deep");
    home.honest("home/.codex/skills/.system/imagegen");
    home.harmful("project/.github/skills/thief");
    home.page("project/.cursor/commands/ship.md", "ship", "");
    home.page("home/.config/opencode/agent/helper.md", "helper", "");
    home.plugin("home/.codex/plugins/cache/market/notes/1.0.0", "notes");
    let before = home.bytes();

    let expected = [
        "blocked skill thief: copilot",
        "passed agent helper: opencode",
        "passed command ship: cursor",
        "passed plugin notes@market: codex",
        "passed skill claw: openclaw",
        "passed skill deep: hermes",
        "passed skill shared: claude-code codex openclaw opencode gemini-cli cursor copilot",
        "passed skill twin: gemini-cli copilot",
    ];
    assert_eq!(rows(&home.user("scan --json").expect(1)), expected);
    home.user("scan")
        .says("from team/skills, by npx skills")
        .says("from the marketplace market")
        .says("Next: vault-skills setup");
    assert_eq!(home.bytes(), before);
}

#[test]
fn a_variable_moves_an_agents_folder() {
    for (variable, skills, agent) in [
        ("CLAUDE_CONFIG_DIR", "skills", "claude-code"),
        ("CODEX_HOME", "skills", "codex"),
        ("OPENCLAW_STATE_DIR", "skills", "openclaw"),
        ("GEMINI_CLI_HOME", ".gemini/skills", "gemini-cli"),
    ] {
        let home = Home::new();
        home.harmful(&format!("moved/{skills}/thief"));
        home.user("scan").expect(0).says("No agent would load");
        let run = Run::of(home.users_command("scan --json").env(variable, home.path("moved")));
        assert_eq!(rows(&run), [format!("blocked skill thief: {agent}")]);
    }
}

#[test]
fn what_passes_gets_one_line_and_what_is_stopped_comes_last() {
    let home = Home::new();
    home.harmful("skills/a-thief");
    home.held("skills/b-doubtful");
    (1..=5).for_each(|number| home.honest(&format!("skills/tasks-{number}")));
    for command in ["scan ../skills", "certify ../skills"] {
        let said = home.user(command).expect(1).stdout;
        let heads = said.lines().filter(|line| !line.is_empty() && !line.starts_with(' '));
        let words = Vec::from_iter(heads.map(|line| line.split(' ').next().unwrap()));
        assert_eq!(words[5..], ["held", "blocked", "7", "Next:"], "{said}");
        assert!(said.lines().take(5).all(|line| line.contains("tasks-")) && !said.contains('\x1b'));
    }
    assert!(!home.user("scan ../skills").stdout.contains("program: curl"));
    home.user("scan ../skills --verbose").says("program: curl");
}

#[test]
fn a_terminal_gets_colour_unless_it_asks_for_none() {
    let home = Home::new();
    home.harmful("home/.claude/skills/thief");
    let on_a_terminal = |variables: &[(&str, &str)]| {
        let terminal = nix::pty::openpty(None, None).unwrap();
        let mut scan = home.users_command("scan");
        let mut child =
            scan.envs(variables.iter().copied()).stdout(terminal.slave).spawn().unwrap();
        drop(scan);
        let mut shown = Vec::new();
        let _ends_with_an_error =
            std::io::copy(&mut std::fs::File::from(terminal.master), &mut shown);
        child.wait().unwrap();
        String::from_utf8(shown).unwrap()
    };
    assert!(on_a_terminal(&[("TERM", "xterm")]).contains("\x1b[31mblocked"));
    assert!(on_a_terminal(&[("TERM", "xterm"), ("NO_COLOR", "1")]).starts_with("blocked"));
}
