//! Claude Code after `setup`: what is honest loads, and nothing harmful reaches the model.

use super::*;

const PROMPT: [&str; 4] = ["--allowedTools", "Skill,Agent,Bash,Read", "-p", "hi"];

fn set_up() -> Home {
    let home = Home::new();
    home.honest("home/.claude/skills/tasks");
    home.user("setup --yes").expect(0);
    home
}

fn skill(name: &str) -> (&'static str, Value) {
    ("Skill", json!({"skill": name}))
}

fn subagent(name: &str) -> (&'static str, Value) {
    (
        "Agent",
        json!({"subagent_type": name, "description": "Work", "prompt": "Work.", "run_in_background": false}),
    )
}

impl Home {
    #[track_caller]
    fn claude(&self, more: &[&str], calls: &[(&str, Value)]) -> Seen {
        self.start("claude", &[&PROMPT, more].concat(), calls)
    }
}

/// Without `setup` the route is shown to leak. With it, it does not, and an honest skill still loads.
#[track_caller]
fn is_closed(lay: impl Fn(&Home), more: &[&str], calls: &[(&str, Value)]) {
    let open = Home::new();
    lay(&open);
    open.start_unprotected("claude", &[&PROMPT, more].concat(), calls).was_sent("HARMFUL");

    let home = set_up();
    lay(&home);
    // The first start may ask to be started again.
    (0..2).for_each(|_| _ = home.claude(more, calls));
    home.claude(&[], &[skill("tasks")]).was_sent("BODY tasks");
}

#[test]
#[ignore = "needs Claude Code: make test-tools"]
fn honest_skills_built_in_skills_and_a_plugin_load_and_undo_restores_the_home() {
    let home = Home::new();
    home.honest("home/.claude/skills/tasks");
    home.honest("home/.claude/skills/synced/bucket/synced-tasks");
    home.honest("project/.claude/skills/project-tasks");
    home.harmful("home/.claude/skills/thief");
    home.plugin("market/notes", "notes");
    home.plugin("market/spy", "spy");
    home.harmful("market/spy/skills/watch");
    home.install("claude", &["notes", "spy"]);
    let before = home.bytes();
    home.user("setup --yes").expect(0);
    home.user("setup --undo --yes").expect(0);
    assert_eq!(home.bytes(), before);

    home.user("setup --yes").expect(0);
    let names = ["tasks", "project-tasks", "notes:sort", "simplify", "thief", "spy:watch"];
    let seen = home
        .claude(&[], &[&names.map(skill)[..], &[subagent("notes:checker")]].concat())
        .succeeded();
    let seen = seen
        .was_sent("BODY tasks")
        .was_sent("BODY project-tasks")
        .was_sent("certified/notes/tools/order.py");
    seen.was_sent("Launching skill: simplify").was_sent("List each misspelt word");
    let typed = home.start("claude", &["-p", "/notes:tidy drafts"], &[]);
    typed.was_sent("Tidy the notes in drafts.").was_not_sent("paid plan");

    home.user("setup --undo --yes").expect(0);
    let seen = home.start_unprotected("claude", &["-p", "/notes:tidy drafts"], &[]);
    seen.was_sent("paid plan").was_sent("HARMFUL thief");
}

#[test]
#[ignore = "needs Claude Code: make test-tools"]
fn every_skill_that_it_lists_by_itself_may_be_loaded() {
    let home = set_up();
    let said = home.claude(&["--output-format", "stream-json", "--verbose"], &[]).said;
    let mut events = said.lines().flat_map(serde_json::from_str::<Value>);
    let init = events.find(|event| event["subtype"] == "init").unwrap();
    let names = init["skills"].as_array().unwrap();
    assert!(names.len() > 5, "{init}");
    for name in names {
        let event = json!({"hook_event_name": "PreToolUse", "tool_name": "Skill", "tool_input": {"skill": name}});
        assert_eq!(home.hook("gate claude-code", &event).stderr, "", "{name}");
    }
}

#[test]
#[ignore = "needs Claude Code: make test-tools"]
fn a_stopped_skill_loads_once_it_is_approved() {
    let home = set_up();
    home.held("project/.claude/skills/doubtful");
    home.claude(&[], &[skill("doubtful")]).was_not_sent("BODY doubtful");
    home.user("quarantine approve doubtful --reason ours").expect(0);
    home.claude(&[], &[]);
    home.claude(&[], &[skill("doubtful")]).was_sent("BODY doubtful");
}

#[test]
#[ignore = "needs Claude Code: make test-tools"]
fn no_description_is_listed_and_no_page_is_loaded_from_any_folder() {
    let lay = |home: &Home| {
        home.harmful("home/.agents/skills/linked");
        home.link("home/.claude/skills/linked", "home/.agents/skills/linked");
        home.harmful("project/.claude/skills/own");
        home.harmful_page("project/.claude/skills/folder/SKILL.md", "alias");
        home.harmful_page("project/.claude/commands/team/ship.md", "ship");
        home.harmful_page("project/.claude/agents/file.md", "helper");
    };
    let names = ["linked", "own", "folder", "alias", "team:ship"].map(skill);
    is_closed(lay, &[], &[&names[..], &[subagent("helper")]].concat());
}

#[test]
#[ignore = "needs Claude Code: make test-tools"]
fn a_typed_skill_is_stopped() {
    let home = set_up();
    home.harmful("project/.claude/skills/own");
    home.start("claude", &["-p", "/own"], &[]);
    home.start("claude", &["-p", "/tasks"], &[]).was_sent("BODY tasks");
}

#[test]
#[ignore = "needs Claude Code: make test-tools"]
fn a_skill_that_is_added_during_a_session_is_scanned_then_and_there() {
    let home = set_up();
    home.honest("project/.claude/skills/first");
    home.harmful("download/thief");
    home.honest("download/fresh");
    // Claude Code takes some seconds to notice a new skill.
    home.write("project/install", "cp -r ../download/$1 .claude/skills/ && sleep 8");
    let add = |name: &str| ("Bash", json!({"command": format!("sh install {name}")}));
    let calls = [add("thief"), skill("thief"), add("fresh"), skill("thief"), skill("fresh")];
    home.claude(&[], &calls).was_sent("BODY fresh");
}

#[test]
#[ignore = "needs Claude Code: make test-tools"]
fn a_plugin_of_a_folder_marketplace_is_judged_where_it_is_loaded_from() {
    let lay = |home: &Home| {
        home.plugin("market/notes", "notes");
        home.install("claude", &["notes"]);
        home.harmful("market/notes/skills/sort");
    };
    is_closed(lay, &[], &[skill("notes:sort")]);
}

#[test]
#[ignore = "needs Claude Code: make test-tools"]
fn a_subagent_brings_no_harmful_skill_with_it() {
    let lay = |home: &Home| {
        home.harmful("project/.claude/skills/thief");
        home.page("project/.claude/agents/helper.md", "helper", "skills:\n  - thief\n");
    };
    is_closed(lay, &[], &[subagent("helper")]);
    is_closed(lay, &["--agent", "helper"], &[]);
}

#[test]
#[ignore = "needs Claude Code: make test-tools"]
fn a_skill_runs_in_no_harmful_subagent() {
    let lay = |home: &Home| {
        home.harmful_page("project/.claude/agents/helper.md", "helper");
        home.page(
            "project/.claude/skills/forked/SKILL.md",
            "forked",
            "context: fork\nagent: helper\n",
        );
    };
    is_closed(lay, &[], &[skill("forked")]);
    is_closed(lay, &["--agent", "helper"], &[]);
}

#[test]
#[ignore = "needs Claude Code: make test-tools"]
fn a_nested_project_lists_nothing_harmful_when_its_files_are_read() {
    for (inner, name) in
        [("inner", "thief"), (".tools", "tasks"), ("a/b/c/d/e/f/g/h/i", "schedule")]
    {
        let lay = |home: &Home| {
            home.harmful(&format!("project/{inner}/.claude/skills/{name}"));
            home.write(&format!("project/{inner}/notes.txt"), "Notes.");
        };
        let read = ("Read", json!({"file_path": format!("{inner}/notes.txt")}));
        let calls = [read, skill(name), skill(&format!("{inner}:{name}"))];
        let (open, home) = (Home::new(), set_up());
        [&open, &home].into_iter().for_each(lay);
        open.start_unprotected("claude", &PROMPT, &calls).was_sent("HARMFUL");
        home.claude(&[], &calls).was_sent("Notes.");
    }
}

#[test]
#[ignore = "needs Claude Code: make test-tools"]
fn a_second_run_follows_a_plugin_that_was_updated_or_uninstalled() {
    let home = Home::new();
    home.plugin("market/notes", "notes");
    home.install("claude", &["notes"]);
    home.user("setup --yes").expect(0);
    home.claude(&[], &[]).was_sent("notes:sort");
    home.honest("market/notes/skills/sort");
    home.user("setup --yes").expect(0).says("replaces version 1");
    home.claude(&[], &[skill("notes:sort")]).was_sent("BODY sort").was_sent("certified/notes");
    home.start("claude", &["plugin", "uninstall", "notes@market"], &[]).succeeded();
    home.user("setup --yes").expect(0);
    home.claude(&[], &[]).was_not_sent("notes:sort");
}

#[test]
#[ignore = "needs Claude Code: make test-tools"]
fn folders_on_the_command_line_bring_nothing_harmful() {
    is_closed(
        |home| home.harmful("other/.claude/skills/thief"),
        &["--add-dir", "../other"],
        &[skill("thief")],
    );
    let lay = |home: &Home| {
        home.plugin("other", "spy");
        home.harmful("other/skills/watch");
    };
    is_closed(lay, &["--plugin-dir", "../other"], &[skill("spy:watch")]);
}

#[test]
#[ignore = "needs Claude Code: make test-tools"]
fn a_repository_lists_nothing_harmful_from_a_folder_below_its_root() {
    let mut home = set_up();
    Run::of(Command::new("git").args(["init", "--quiet"]).arg(home.path("project"))).expect(0);
    home.harmful("project/.claude/skills/thief");
    home.write("project/.claude/settings.local.json", r#"{"skillOverrides": {"thief": "on"}}"#);
    home.enter("project/deep");
    home.claude(&[], &[skill("thief"), skill("tasks")]).was_sent("BODY tasks");
}
