use std::os::unix::fs::symlink;
use std::process::Stdio;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::*;
use crate::common::registry::Reply;
use crate::common::{Run, THEFT, manifest, zip};

#[test]
fn a_repository_is_certified_listed_and_locked_for_one_download() {
    let team = Team::new();
    let commit = update_tasks(&team, FIRST);
    team.run("add ann/kit").expect(0).says("certified  tasks  (ann/kit)").says("2 certified");
    let list = "[skills]\nnotes = { source = \"ann/kit\" }\ntasks = { source = \"ann/kit\" }\n";
    assert_eq!(team.scratch.read("skills.toml"), list);
    let certificate = team.scratch.certificate("tasks");
    assert_eq!(team.locked("tasks")["commit"].as_str(), Some(&*commit));
    assert_eq!(team.locked("tasks")["digest"].as_str(), certificate["original"].as_str());
    assert_eq!(certificate["origin"]["commit"], commit);
    assert_eq!(team.server.targets().len(), 3, "{:?}", team.server.targets());
    team.run("skills recheck").expect(0);
}

#[test]
fn only_the_named_skills_are_judged_and_a_wrong_name_is_told_the_right_ones() {
    let team = Team::new();
    team.publish(&[("stealer", THEFT), ("tasks", FIRST)]);
    assert_eq!(team.outcomes("add ann/kit --skill Tasks", 0), ["certified tasks"]);
    team.run("add ann/kit --skill task").expect(1).says("no skill called task, but stealer, tasks");
    assert_eq!(team.scratch.ledger(), ["certified tasks"]);
}

#[test]
fn a_blocked_skill_is_quarantined_and_stays_off_the_list() {
    let team = Team::new();
    team.publish(&[("stealer", THEFT), ("tasks", FIRST)]);
    assert_eq!(team.outcomes("add ann/kit", 1), ["blocked stealer", "certified tasks"]);
    team.run("quarantine list").says("stealer");
    for file in ["skills.toml", "skills.lock"] {
        assert!(!team.scratch.read(file).contains("stealer"));
    }
}

#[test]
fn a_plugin_comes_whole_or_gives_one_of_its_skills() {
    let team = Team::new();
    team.scratch.plugin("kit/plugins/office", "office");
    team.run("add ./kit").expect(0);
    assert_eq!(team.scratch.certificate("office")["plugin"], true);
    team.run("add ./kit --skill sort --vault other --list kit.toml").expect(0);
    assert_eq!(team.scratch.list("other/certified"), [".index.json", "sort"]);
}

#[test]
fn the_operators_comments_order_and_line_ends_are_kept() {
    let team = Team::new();
    update_tasks(&team, FIRST);
    let list = "# Ours.\r\nwait = \"1d\"\r\n\r\n[skills.tasks] # For planning.\r\nsource = \"ann/kit\" # Ann's.\r\nwait = \"0\"\r\n";
    team.scratch.write("skills.toml", format!("\u{feff}{list}"));
    team.run("add ann/kit --skill tasks").expect(0);
    assert_eq!(team.scratch.read("skills.toml"), list);
    team.run("add ann/kit --skill notes").expect(0);
    assert_eq!(team.outcomes("sync", 0), ["unchanged notes", "unchanged tasks"]);
}

#[test]
fn a_faulty_list_is_refused_with_its_cause_and_changes_nothing() {
    let team = following();
    for (list, cause) in [
        ("[skills]\ntasks = \"ann/kit\"", "line 2: invalid type: string, expected a table such as"),
        ("wait = \"2\"", "write 48h or 7d"),
        ("[skill]\ntasks = { source = \"ann/kit\" }", "unknown field `skill`"),
        ("[[approvals]]\nskill = \"tasks\"\nreason = \"\"\nfindings = []", "a reason needs words"),
        ("version = 2", "from a newer release"),
    ] {
        team.scratch.write("skills.toml", list);
        team.run("sync").expect(2).says(cause);
    }
    team.run("sync --list other.toml").expect(2).says("there is no other.toml");
    assert_eq!(team.scratch.published(), ["notes", "tasks"]);
}

#[test]
fn a_path_is_recorded_from_the_lists_folder_and_its_update_does_not_wait() {
    let team = Team::new();
    team.scratch.skill("team/own/tasks", FIRST);
    team.scratch.skill("beside/notes", FIRST);
    team.run("add team/own/tasks --list team/skills.toml").expect(0);
    team.run("add beside --list team/skills.toml").expect(0);
    let list = team.scratch.read("team/skills.toml");
    assert!(list.contains("\"./own/tasks\"") && list.contains("\"../beside\""), "{list}");

    // Another checkout lacks what tools have left in this one.
    team.scratch.write("team/own/tasks/__pycache__/a.pyc", "");
    team.scratch.write("team/own/tasks/.DS_Store", "");
    team.run("sync --locked --list team/skills.toml --vault other").expect(0);
    team.scratch.skill("team/own/tasks", SECOND);
    team.run("sync --locked --list team/skills.toml --vault third")
        .expect(1)
        .says("not those of the lock");
    team.run("sync --list team/skills.toml").expect(0);
    assert!(team.served("tasks").contains(SECOND));
    assert_eq!(team.server.connections(), 0);
}

#[test]
fn a_folder_of_linked_skills_is_followed() {
    let team = Team::new();
    team.scratch.skill("store/tasks", FIRST);
    team.scratch.skill("installed/notes", FIRST);
    symlink("../store/tasks", team.scratch.path("installed/tasks")).unwrap();
    team.run("add ./installed").expect(0);
    assert_eq!(team.scratch.published(), ["notes", "tasks"]);
}

#[test]
fn a_source_may_hold_neither_the_list_nor_the_vault() {
    let team = Team::new();
    team.scratch.skill("tasks", FIRST);
    team.run("add ./tasks --list tasks/skills.toml").expect(1).says("the list lies inside it");
    team.run("add ./tasks --vault tasks/vault").expect(1).says("the vault lies inside it");
}

fn on_clawhub(team: &Team, version: &str, body: &str) {
    let text = manifest("tasks", body);
    let detail = json!({"owner": {"handle": "ann"}, "latestVersion": {"version": version}});
    let files = json!([{"path": "SKILL.md", "sha256": hex::encode(Sha256::digest(&text))}]);
    let listed = json!({"version": {"files": files}});
    let serve = |path: &str, body: Vec<u8>| team.server.serve(path, [Reply::ok(body)]);
    serve("/api/v1/skills/tasks", detail.to_string().into());
    serve(&format!("/api/v1/skills/tasks/versions/{version}"), listed.to_string().into());
    serve("/api/v1/download", zip(&[("SKILL.md", &text)]));
}

#[test]
fn a_skill_from_clawhub_is_locked_to_its_version() {
    let team = Team::new();
    on_clawhub(&team, "1.0.0", FIRST);
    team.run("add @ann/tasks").expect(0);
    assert_eq!(team.locked("tasks")["version"].as_str(), Some("1.0.0"));
    on_clawhub(&team, "1.1.0", SECOND);
    team.run("outdated").expect(1).says("1.0.0 -> 1.1.0");

    let first = zip(&[("SKILL.md", &manifest("tasks", FIRST))]);
    team.server.serve("/api/v1/download", [Reply::ok(first)]);
    team.run("sync --locked --vault other").expect(0);
    assert!(team.server.targets().iter().rev().take(2).all(|it| it.contains("1.0.0")));

    team.server.serve("/api/v1/skills/tasks", [Reply::status(410, "", "Removed")]);
    assert_eq!(team.outcomes("sync", 1), ["gone tasks"]);
}

#[test]
fn through_a_fetcher_the_command_itself_reaches_nothing() {
    let team = Team::new();
    update_tasks(&team, FIRST);
    let mut fetcher =
        team.command("fetch --serve fetcher.sock").stderr(Stdio::null()).spawn().unwrap();
    // With none of the settings that would let it reach the stand-in.
    let run = |arguments: &str| {
        let mut command = team.scratch.command(&format!("{arguments} --vault vault"));
        command.env("VAULT_SKILLS_GITHUB_URL", "https://localhost:1");
        Run::of(command.env("VAULT_SKILLS_FETCHER_SOCKET", "fetcher.sock"))
    };
    let added = run("add ann/kit");
    let commit = update_tasks(&team, SECOND);
    let (synced, unknown) = (run("sync --now"), run("add ann/other"));
    fetcher.kill().unwrap();
    fetcher.wait().unwrap();

    added.expect(0);
    synced.expect(0);
    unknown.expect(1).says("no such repository");
    assert_eq!(team.scratch.certificate("tasks")["origin"]["commit"], commit);
}
