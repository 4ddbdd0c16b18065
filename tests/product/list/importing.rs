//! `add --from`.

use serde_json::json;

use super::sites::{index, offer};
use super::*;
use crate::common::manifest;

#[test]
fn a_projects_lock_gives_its_skills_and_names_those_that_cannot_be_followed() {
    let team = Team::new();
    team.publish(&[("notes", SECOND), ("tasks", FIRST), ("unused", THIRD)]);
    team.scratch.skill("project/own", THIRD);
    let lock = json!({"version": 1, "skills": {
        "tasks": {"source": "ann/kit", "sourceType": "github", "computedHash": "0"},
        "own": {"source": "./own", "sourceType": "local", "computedHash": "0"},
        "packaged": {"source": "some-package", "sourceType": "node_modules", "computedHash": "0"},
        "climbing": {"source": "../own", "sourceType": "github", "computedHash": "0"},
    }});
    team.scratch.write("project/skills-lock.json", format!("\u{feff}{lock:#}"));
    let outcomes = team.outcomes("add --from project/skills-lock.json", 1);
    assert_eq!(
        outcomes,
        ["failed climbing", "failed packaged", "certified own", "certified tasks"]
    );
    assert!(team.scratch.read("skills.toml").contains("\"./project/own\""));
    team.run("sync --locked --vault other").expect(0);
}

#[test]
fn the_users_lock_keeps_each_folder_and_ref_and_downloads_a_repository_once() {
    let team = Team::new();
    let files = ["notes", "tasks"].map(|it| (format!("skills/{it}/SKILL.md"), manifest(it, FIRST)));
    team.server.commit("v1", &files.each_ref().map(|(path, text)| (&**path, &**text)));
    index(&team, &[offer(&team, "docs", "skill-md", manifest("docs", FIRST).as_bytes())]);
    let on_github = |name: &str| {
        json!({
            "source": "ann/kit", "sourceType": "github", "sourceUrl": "https://github.com/ann/kit.git",
            "skillPath": format!("skills/{name}/SKILL.md"), "ref": "v1", "skillFolderHash": "0",
        })
    };
    let page = format!("{}/.well-known/agent-skills/docs/SKILL.md", team.server.url("127.0.0.1"));
    let docs = json!({"source": "127.0.0.1", "sourceType": "well-known", "sourceUrl": page});
    let skills = json!({"notes": on_github("notes"), "tasks": on_github("tasks"), "docs": docs});
    team.scratch.write(".skill-lock.json", json!({"version": 3, "skills": skills}).to_string());

    team.run("add --from .skill-lock.json").expect(0);
    assert_eq!(team.scratch.published(), ["docs", "notes", "tasks"]);
    assert!(team.scratch.read("skills.toml").contains("\"ann/kit/skills/tasks@v1\""));
    assert_eq!(team.server.targets().iter().filter(|it| *it == "/zip").count(), 1);
}

#[test]
fn another_file_is_named_as_such() {
    let team = Team::new();
    team.scratch.write("package.json", "{}");
    team.run("add --from package.json").expect(2).says("as a lock of npx skills");
}
