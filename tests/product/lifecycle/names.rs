//! Who may take a name.

use serde_json::json;

use super::*;
use crate::common::{manifest, zip};

/// Offers the folder as if it had been fetched from `origin`, by writing the fetcher's record.
fn fetched(scratch: &Scratch, folder: &str, mut origin: Value) -> Vec<String> {
    let digest = scratch.run(&format!("scan {folder} --json")).json()["skills"][0]["digest"].take();
    origin["kind"] = "fetched".into();
    let record = json!({"version": 1, "drop": digest, "origin": origin});
    scratch.write(&format!("vault/origins/{}.json", text(&digest)), record.to_string());
    scratch.objections(folder)
}

fn hub(owner: &str, slug: &str, version: &str) -> Value {
    json!({"registry": "hub.example", "owner": owner, "slug": slug, "version": version})
}

fn git(repository: &str, path: &str, commit: &str) -> Value {
    json!({"registry": "git.example", "repository": repository, "path": path, "commit": commit})
}

#[test]
fn only_the_same_origin_updates_a_skill() {
    let mut elsewhere = hub("ann", "tasks", "3");
    elsewhere["registry"] = "other.example".into();
    for (first, next, strangers, address) in [
        (
            hub("ann", "tasks", "1"),
            hub("ann", "tasks", "2"),
            vec![hub("bob", "tasks", "3"), hub("ann", "notes", "3"), elsewhere],
            "hub.example/ann/tasks",
        ),
        (
            git("ann/kit", "tasks", "aaa"),
            git("Ann/Kit", "tasks", "bbb"),
            vec![git("bob/kit", "tasks", "bbb"), git("ann/kit", "contrib/tasks", "bbb")],
            "git.example/Ann/Kit/tasks",
        ),
    ] {
        let scratch = Scratch::new();
        let offer = |body: &str, origin: Value| {
            scratch.skill("tasks", body);
            fetched(&scratch, "tasks", origin)
        };
        assert_eq!([offer("First.", first), offer("Second.", next)], [[""; 0]; 2]);
        let taken = [format!("update.name-taken: tasks is the name of a skill from {address}")];
        for stranger in strangers {
            assert_eq!(offer("Third.", stranger), taken);
        }
        assert_eq!(scratch.offer("tasks", "Local."), taken);
        assert!(scratch.served("tasks").contains("Second."));

        scratch.vault("skills remove tasks").expect(0);
        assert_eq!(scratch.offer("tasks", "Local."), [REMOVED]);
    }
}

#[test]
fn a_nested_skill_takes_a_name_and_holds_one() {
    let scratch = Scratch::new();
    scratch.publish("tasks", "Sort them.");
    scratch.skill("kit", "A kit.");
    scratch.write("kit/parts/a/skill.md", manifest("Tasks", "Other steps."));
    let taken = ["update.name-taken: tasks is the name of a skill from local"];
    assert_eq!(scratch.objections("kit"), taken);
    assert_eq!(fetched(&scratch, "kit", hub("ann", "kit", "1")), taken);

    scratch.write("kit/parts/a/skill.md", manifest("notes", "Other steps."));
    assert_eq!(fetched(&scratch, "kit", hub("ann", "kit", "2")), [""; 0]);
    let taken =
        ["update.name-taken: notes is the name of a skill inside kit, from hub.example/ann/kit"];
    assert_eq!(scratch.offer("notes", "Take notes."), taken);
    scratch.skill("box/notes", "Take notes.");
    assert_eq!(scratch.offer("box", "A box."), taken);

    fs::remove_dir_all(scratch.path("kit/parts")).unwrap();
    assert_eq!(fetched(&scratch, "kit", hub("ann", "kit", "3")), [""; 0]);
    scratch.publish("notes", "Take notes.");
    scratch.vault("skills rollback kit").expect(1).says("update.name-taken");
}

#[test]
fn skills_of_one_origin_may_share_a_nested_name() {
    let scratch = Scratch::new();
    for name in ["one", "two"] {
        scratch.skill(&format!("{name}/template"), "Fill this in.");
        scratch.publish(name, "Copy the template.");
    }
    let [kit, part] = ["kit", "part"].map(|name| manifest(name, "Sort them."));
    let files = [("kit/SKILL.md", &*kit), ("kit/part/SKILL.md", &part), ("part/SKILL.md", &part)];
    scratch.write("all.zip", zip(&files));
    let digest =
        scratch.run("certify all.zip --vault other --json").json()["skills"][0]["collection"]
            .take();
    let origin = json!({"kind": "fetched", "registry": "git.example", "repository": "ann/all"});
    let record = json!({"version": 1, "drop": digest, "origin": origin});
    scratch.write(&format!("vault/origins/{}.json", text(&digest)), record.to_string());
    scratch.vault("certify all.zip").expect(0).says("2 certified");
}
