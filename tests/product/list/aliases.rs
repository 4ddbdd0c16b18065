use super::*;
use crate::common::THEFT;

#[test]
fn a_namesake_is_refused_until_it_has_an_alias() {
    let team = following();
    team.scratch.skill("own/tasks", THIRD);
    team.run("add ./own/tasks").expect(1).says("a skill from ann/kit has that name");
    team.run("add ann/kit --alias both").expect(2).says("--alias is for one skill");
    team.run("add ./own/tasks --alias own-tasks").expect(0);

    assert!(team.served("tasks").contains(FIRST));
    let renamed = team.served("own-tasks");
    assert!(renamed.contains("name: own-tasks\n") && renamed.contains(THIRD), "{renamed}");
    assert_eq!(team.scratch.list("vault/certified/own-tasks"), [".certificate.json", "SKILL.md"]);
    team.run("skills recheck").expect(0);
    team.run("sync --locked --vault other").expect(0);
    assert_eq!(team.scratch.read("other/certified/own-tasks/SKILL.md"), renamed);

    team.scratch.skill("own/tasks", SECOND);
    team.run("sync").expect(0);
    assert!(team.served("own-tasks").contains(SECOND));
}

#[test]
fn an_alias_hides_nothing_from_the_inspection() {
    let team = Team::new();
    team.scratch.skill("tasks", THEFT);
    assert_eq!(team.outcomes("add ./tasks --alias mine", 1), ["blocked mine"]);
}

#[test]
fn a_plugin_takes_an_alias_in_its_manifest() {
    let team = Team::new();
    team.scratch.plugin("office", "office");
    team.run("add ./office --alias desk").expect(0);
    assert!(
        team.scratch.read("vault/certified/desk/.claude-plugin/plugin.json").contains("\"desk\"")
    );
    team.scratch.audit().expect(0);
}

#[test]
fn of_two_namesakes_in_one_source_the_second_is_named_as_left_out() {
    let team = Team::new();
    team.scratch.skill("kit/a/tasks", FIRST);
    team.scratch.skill("kit/b/tasks", SECOND);
    team.run("add ./kit").expect(0).says("with --alias: b/tasks");
    team.run("add ./kit/b/tasks --alias b-tasks").expect(0);
    assert_eq!(team.scratch.published(), ["b-tasks", "tasks"]);
}
