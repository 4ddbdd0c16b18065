//! Archives and well-known indexes.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::*;
use crate::common::registry::Reply;
use crate::common::{Run, manifest, zip};

const INDEX: &str = "/.well-known/agent-skills/index.json";

/// Its name is not that of the stand-in for GitHub.
fn site(team: &Team) -> String {
    team.server.url("127.0.0.1")
}

pub fn offer(team: &Team, name: &str, kind: &str, bytes: &[u8]) -> Value {
    team.server.serve(&format!("/.well-known/agent-skills/{name}/file"), [Reply::ok(bytes)]);
    let digest = format!("sha256:{}", hex::encode(Sha256::digest(bytes)));
    json!({"name": name, "type": kind, "description": "", "url": format!("{name}/file"), "digest": digest})
}

pub fn index(team: &Team, skills: &[Value]) {
    team.server.serve(INDEX, [Reply::ok(json!({"skills": skills}).to_string())]);
}

#[test]
fn an_archive_is_followed_by_its_digest() {
    let team = Team::new();
    let serve = |body| {
        let archive = zip(&[("tasks/SKILL.md", &manifest("tasks", body))]);
        team.server.serve("/files/tasks.zip", [Reply::ok(archive)]);
    };
    serve(FIRST);
    let address = format!("{}/files/tasks.zip", site(&team));
    team.run(&format!("add {address}?download=1")).expect(0).says(&format!("({address})"));
    serve(SECOND);
    team.run("sync --locked --vault other").expect(1).says("not those of the lock");
    assert_eq!(team.outcomes("sync", 0), ["waiting tasks"]);
    assert_eq!(team.outcomes("sync --now", 0), ["certified tasks"]);
}

#[test]
fn an_index_gives_pages_and_archives_and_only_those_that_are_wanted() {
    let team = Team::new();
    let packed =
        zip(&[("SKILL.md", &manifest("notes", "Read `style.md`.")), ("style.md", "Be brief.")]);
    let tasks = offer(&team, "tasks", "skill-md", manifest("tasks", FIRST).as_bytes());
    let others =
        [offer(&team, "notes", "archive", &packed), offer(&team, "later", "hologram", b"")];
    index(&team, &[&[tasks][..], &others].concat());
    team.run(&format!("add {} --skill tasks", site(&team))).expect(0);
    assert!(team.server.targets().iter().all(|it| !it.contains("notes")));
    assert_eq!(
        team.outcomes(&format!("add {}", site(&team)), 0),
        ["certified notes", "unchanged tasks"]
    );
    assert_eq!(team.scratch.read("vault/certified/notes/style.md").trim(), "Be brief.");

    index(&team, &others);
    assert_eq!(team.outcomes("sync", 1), ["unchanged notes", "gone tasks"]);
}

#[test]
fn a_file_that_is_not_as_indexed_or_is_on_another_host_is_refused() {
    let team = Team::new();
    let honest = offer(&team, "tasks", "skill-md", manifest("tasks", FIRST).as_bytes());
    let elsewhere = format!("{}/.well-known/agent-skills/tasks/file", team.server.url("localhost"));
    for (field, value, cause) in [
        ("digest", format!("sha256:{}", "0".repeat(64)), "its SHA-256 is not"),
        ("url", elsewhere, "not an allowed host"),
    ] {
        let mut entry = honest.clone();
        entry[field] = value.into();
        index(&team, &[entry]);
        team.run(&format!("add {}", site(&team))).expect(1).says(cause);
    }
    assert!(!team.scratch.path("skills.toml").exists());
}

#[test]
fn a_site_gets_no_token_and_needs_leave_to_be_private() {
    let team = Team::new();
    index(&team, &[offer(&team, "tasks", "skill-md", manifest("tasks", FIRST).as_bytes())]);
    let add = format!("add {}", team.server.url("localhost"));
    let mut command = team.command(&add);
    let run = Run::of(command.env_remove("VAULT_SKILLS_ALLOW_PRIVATE"));
    run.expect(1).says("not a public address");
    Run::of(team.command(&add).env("VAULT_SKILLS_GITHUB_TOKEN", "secret")).expect(0);
    assert!(team.server.requests().iter().all(|it| it.authorization.is_none()));
    team.run(&add.replace("://", "://ann:secret@")).expect(1).says("may hold no login");
}

#[test]
fn the_policy_can_name_a_site_and_a_site_cannot_pass_for_a_registry() {
    let team = Team::new();
    index(&team, &[offer(&team, "tasks", "skill-md", manifest("tasks", FIRST).as_bytes())]);
    let site = team.server.url("localhost");
    for (allowed, code) in [(site.trim_start_matches("https://"), 1), (&site, 0)] {
        team.scratch
            .write("policy.toml", format!("version = 1\n[origins]\nallow = [\"{allowed}\"]\n"));
        team.run(&format!("add {site} --policy policy.toml")).expect(code);
    }
}
