//! What a hook decides where there is a vault.

use super::*;
use crate::common::home::{Home, VAULT};

const GATE: &str = "gate claude-code --timeout 120";

fn chosen(name: &str) -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": "Skill", "tool_input": {"skill": name}})
}

fn set_up() -> Home {
    let home = Home::new();
    home.honest("home/.claude/skills/tasks");
    home.write("home/.claude/skills/tasks/order.py", "print(sorted(input().split()))\n");
    home.user("setup --yes").expect(0);
    home
}

#[test]
fn a_bad_skill_stops_only_itself_until_it_is_approved_and_again_once_it_changes() {
    let home = set_up();
    home.held(&format!("project/.claude/skills/{MARK}"));
    home.honest("project/.claude/skills/fresh");
    let refusal = home.hook(GATE, &chosen(MARK)).expect(2).says("vault-skills quarantine review");
    assert!(!refusal.stderr.contains(MARK));
    ["tasks", "fresh", "simplify"].iter().for_each(|it| _ = home.hook(GATE, &chosen(it)).expect(0));

    home.user(&format!("quarantine approve {MARK} --reason ours")).expect(0);
    home.hook(GATE, &chosen(MARK)).expect(0);
    assert!(!home.user("skills list").expect(0).stdout.contains(MARK));
    home.write(&format!("project/.claude/skills/{MARK}/run.sh"), THEFT);
    home.hook(GATE, &chosen(MARK)).expect(2);
}

#[test]
fn a_built_in_name_or_a_copied_certificate_covers_nothing() {
    let home = set_up();
    home.harmful("project/.claude/skills/simplify");
    home.hook(GATE, &chosen("simplify")).expect(2);
    home.copy(format!("{VAULT}/certified/tasks"), "project/.claude/skills/copy");
    home.hook(GATE, &chosen("copy")).expect(0);
    home.write("project/.claude/skills/copy/run.sh", THEFT);
    home.hook(GATE, &chosen("copy")).expect(2);
}

#[test]
fn bytecode_that_a_run_leaves_is_deleted_and_nothing_else_is_excused() {
    let home = set_up();
    let cache = "home/.claude/skills/tasks/__pycache__";
    home.write(&format!("{cache}/order.cpython-311.pyc"), [0xa7, 0x0d, 0x0d, 0x0a, 0, 0, 0, 0]);
    home.hook(GATE, &chosen("tasks")).expect(0);
    assert!(!home.path(cache).exists());
    home.write(&format!("{cache}/run.sh"), THEFT);
    home.hook(GATE, &chosen("tasks")).expect(2);
}

#[test]
fn guard_as_a_hook_judges_only_the_skill_that_is_named() {
    let home = set_up();
    let hook = format!(
        "guard --hook --key ../{VAULT}/state/public.pem ../{VAULT}/certified --agent claude-code"
    );
    home.honest("project/.claude/skills/planted");
    home.hook(&hook, &chosen("tasks")).expect(0);
    home.hook(&hook, &chosen("simplify")).expect(0);
    home.hook(&hook, &chosen("planted")).expect(2).says("not certified");
    home.write(&format!("{VAULT}/certified/tasks/order.py"), "print()");
    home.hook(&hook, &chosen("tasks")).expect(2);
}

#[test]
fn guard_checks_one_copied_skill() {
    let home = set_up();
    home.copy(format!("{VAULT}/certified/tasks"), "copy/tasks");
    home.copy(format!("{VAULT}/certified/tasks"), "edited/tasks");
    home.write("edited/tasks/order.py", "print()");
    home.write("public.pem", home.read(&format!("{VAULT}/state/public.pem")));
    let guard = |folder: &str| {
        format!("guard --key {} {}", home.path("public.pem").display(), home.path(folder).display())
    };
    // `run` is another user's, who has no vault.
    for run in [|home: &Home, it: &str| home.user(it), |home: &Home, it: &str| home.run(it)] {
        run(&home, &guard("copy/tasks")).expect(0);
        run(&home, &guard("edited/tasks")).expect(1).says("order.py was changed");
    }
    home.user("skills remove tasks").expect(0);
    home.user(&guard("copy/tasks")).expect(1);
    home.run(&guard("copy/tasks")).expect(0).says("no index is at hand");
}

#[test]
fn guard_knows_an_agents_own_files_and_sees_its_commands() {
    let home = set_up();
    let guard = |agent: &str| {
        home.user(&format!(
            "guard --key ../{VAULT}/state/public.pem ../{VAULT}/certified --agent {agent}"
        ))
    };
    home.honest("home/.codex/skills/.system/imagegen");
    guard("codex").expect(0);
    home.honest("home/.codex/skills/.system/planted");
    guard("codex").expect(1).says("planted");
    home.page("project/.claude/commands/ship.md", "ship", "");
    guard("claude-code").expect(0);
    home.harmful_page("project/.claude/commands/ship.md", "ship");
    guard("claude-code").expect(1).says("ship.md");
}

#[test]
fn gemini_cli_is_refused_a_skill_by_the_name_that_it_declares() {
    let home = Home::new();
    home.honest("home/.gemini/skills/tasks");
    home.harmful_page("project/.gemini/skills/folder/SKILL.md", "thief");
    for (name, code) in [("tasks", 0), ("thief", 2), ("unknown", 2)] {
        let event = json!({"hook_event_name": "BeforeTool", "tool_name": "activate_skill", "tool_input": {"name": name}});
        home.hook("gate gemini-cli", &event).expect(code);
    }
}
