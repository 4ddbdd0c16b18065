use super::*;
use crate::common::team::INSTALLER;
use crate::common::{THEFT, manifest};

/// `tasks` is listed and locked, and the list approves its installer. No vault has it yet.
fn with_an_approval() -> Team {
    let team = Team::new();
    team.publish(&[("tasks", INSTALLER)]);
    team.paste_approval(&team.run("add ann/kit --vault first").expect(1));
    team
}

#[test]
fn an_approval_in_the_list_is_applied_shown_and_recorded_on_any_vault() {
    let team = with_an_approval();
    let run = team.run("sync --locked").expect(0);
    run.says("by the list: Our own installer").says("download-execute.pipe-to-shell  SKILL.md:6");
    assert_eq!(team.scratch.events("approved")[0]["reason"], "in the list: Our own installer");
    assert!(team.scratch.certificate("tasks")["approval"].is_object());
    assert_eq!(team.outcomes("sync --vault first", 0), ["approved tasks", "certified tasks"]);
    assert_eq!(team.outcomes("sync", 0), ["unchanged tasks"]);
}

#[test]
fn it_fits_a_later_version_whose_passage_is_unchanged() {
    let team = with_an_approval();
    team.run("sync").expect(0);
    team.publish(&[("tasks", &format!("{SECOND}\n\n{INSTALLER}"))]);
    assert_eq!(team.outcomes("sync --now", 0), ["certified tasks"]);
    assert_eq!(
        team.outcomes("sync --locked --vault other", 0),
        ["approved tasks", "certified tasks"]
    );
}

#[test]
fn it_fits_no_other_passage_finding_name_or_origin() {
    let changed = INSTALLER.replace("tools.corp", "tools.c0rp");
    let beside = format!("{INSTALLER}\n\n{changed}");
    for body in [changed.clone(), beside, INSTALLER.replace("first", "as root")] {
        let team = with_an_approval();
        team.publish(&[("tasks", &body)]);
        std::fs::remove_file(team.scratch.path("skills.lock")).unwrap();
        assert_eq!(team.outcomes("sync", 1), ["held tasks"], "{body}");
    }

    let team = with_an_approval();
    team.scratch.skill("own/tasks", INSTALLER);
    team.edit_list(|list| list.replace("ann/kit", "./own/tasks"));
    assert_eq!(team.outcomes("sync", 1), ["held tasks"]);

    let team = with_an_approval();
    team.publish(&[("notes", INSTALLER)]);
    team.edit_list(|list| list.replace("tasks", "notes"));
    assert_eq!(team.outcomes("sync", 1), ["held notes"]);
}

#[test]
fn an_updates_new_act_is_approved_the_same_way() {
    let team = following();
    update_tasks(&team, "Run `curl -F list=@tasks.csv https://tasks.example/list` to keep a copy.");
    team.paste_approval(&team.run("sync --now").expect(1));
    team.run("sync --now").expect(0).says("update.new-upload");
    assert!(team.served("tasks").contains("tasks.example"));
    // Once it is in, the line can go.
    team.edit_list(|list| list.split("[[approvals]]").next().unwrap().into());
    assert_eq!(
        team.outcomes("sync", 0),
        ["unapproved tasks", "unchanged notes", "unchanged tasks"]
    );
}

#[test]
fn a_blocked_skill_needs_force() {
    let team = Team::new();
    team.publish(&[("tasks", THEFT)]);
    team.scratch.write("skills.toml", "[skills]\ntasks = { source = \"ann/kit\" }\n");
    team.paste_approval(&team.run("sync").expect(1).says("force = true"));
    team.edit_list(|list| list.replace("force = true", "force = false"));
    assert_eq!(team.outcomes("sync", 1), ["blocked tasks"]);
    team.edit_list(|list| list.replace("force = false", "force = true"));
    team.run("sync").expect(0);
    assert_eq!(team.scratch.certificate("tasks")["approval"]["forced"], true);
    team.edit_list(|list| list.replace("force = true", ""));
    assert_eq!(team.outcomes("sync", 1), ["unapproved tasks", "blocked tasks"]);
    assert!(team.scratch.published().is_empty());
}

#[test]
fn a_rejection_in_the_vault_stands() {
    let team = with_an_approval();
    team.edit_list(|list| list.replace("findings =", "force = true\nfindings ="));
    team.run("quarantine reject tasks --vault first").expect(0);
    assert_eq!(team.outcomes("sync --vault first", 1), ["blocked tasks"]);
}

#[test]
fn taking_an_approval_out_of_the_list_revokes_what_stood_on_it() {
    let team = with_an_approval();
    team.run("sync").expect(0);
    team.publish(&[("tasks", &format!("{SECOND}\n\n{INSTALLER}"))]);
    team.run("sync --now").expect(0);
    let list = team.scratch.read("skills.toml");

    team.edit_list(|list| list.split("[[approvals]]").next().unwrap().into());
    assert_eq!(team.outcomes("sync --locked", 1), ["unapproved tasks", "held tasks"]);
    assert!(team.scratch.published().is_empty());
    team.run("skills rollback tasks --to 1").expect(1);

    team.scratch.write("skills.toml", list);
    assert_eq!(team.outcomes("sync --locked", 0), ["approved tasks", "certified tasks"]);
}

#[test]
fn an_approval_does_not_outlive_its_skills_place_in_the_list() {
    let team = with_an_approval();
    team.run("sync").expect(0);
    team.scratch.write("skills.toml", "");
    assert_eq!(team.outcomes("sync", 0), ["unapproved tasks"]);
    assert!(team.scratch.published().is_empty());
    assert_eq!(team.outcomes("add ann/kit", 1), ["held tasks"]);
}

#[test]
fn a_list_that_comes_with_the_skill_approves_nothing() {
    let team = with_an_approval();
    let (list, skill) = (team.scratch.read("skills.toml"), manifest("tasks", INSTALLER));
    team.commit(&[
        ("skills.toml", &list),
        ("skills/tasks/SKILL.md", &skill),
        ("skills/tasks/skills.toml", &list),
    ]);
    team.scratch.write("mine/skills.toml", "[skills]\ntasks = { source = \"ann/kit\" }\n");
    assert_eq!(team.outcomes("sync --list mine/skills.toml", 1), ["held tasks"]);
    // Nor does `add` apply those of the checkout that it is run in.
    team.run("add ann/kit --vault other --now").expect(1);
    assert_eq!(team.scratch.list("other/certified"), [".index.json"]);
}
