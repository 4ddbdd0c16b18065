//! Vaults from earlier releases. A sample is never edited.

use super::*;

/// A vault with a key, in the form that the first release left: no index and no kept versions.
fn from_before_versions() -> Scratch {
    let scratch = Scratch::new();
    scratch.skill("tasks/notes", "Take notes.");
    scratch.publish("tasks", "First.");
    fs::remove_dir_all(scratch.path("vault/state/versions")).unwrap();
    scratch
}

#[test]
fn skills_from_before_versions_were_kept_are_taken_in() {
    let scratch = from_before_versions();
    assert!(scratch.offer("notes", "Other notes.")[0].starts_with("update.name-taken"));
    assert_eq!(
        scratch.offer("tasks", "See https://a.example/."),
        ["update.new-host: + host a.example"]
    );
    scratch.publish("tasks", "Second.");
    scratch.vault("skills rollback tasks").expect(0);
    assert!(scratch.served("tasks").contains("First."));
}

#[test]
fn version_1_works_with_every_command() {
    let scratch = Scratch::of_sample("v1");
    scratch.vault("skills hosts").expect(1).says("index, which is missing");
    // The sample's private key was not kept, so the vault starts again with a new one.
    fs::remove_file(scratch.path("vault/state/public.pem")).unwrap();
    scratch.vault("skills recheck").expect(1).says("withdrawn  meeting-summary");
    scratch.vault("certify vault/inbound/tasks.tar.gz").expect(0);
    scratch.vault("skills list").expect(0).says("@sample/tasks@1.0.0");
    scratch.audit().expect(0);
}

#[test]
fn kept_versions_open_whole() {
    let scratch = Scratch::of_sample("versions-1");
    scratch.publish("other", "Sort them.");
    scratch.copy("versions", "vault/state/versions");
    // The sample has no ledger, so none of its versions is in service.
    assert_eq!(scratch.states("tasks"), ["replaced", "replaced", "rolled-back"]);
    assert_eq!([scratch.states("mirror"), scratch.states("gone")], [["revoked"], ["removed"]]);
    scratch.vault("skills diff tasks --to 3").expect(0).says("-Second.\n+Third.");
    let removed = ["update.earlier-version: version 1 was removed"];
    assert_eq!(scratch.offer("gone", "Sort them."), removed);
    assert_eq!(scratch.vault("skills recheck").expect(0).stderr, "");

    scratch.copy("versions", "vault/state/versions");
    for (file, command) in [
        ("tasks/3.ended", "skills history tasks"),
        ("mirror/1.kept", "skills history mirror"),
        ("rechecked.json", "skills recheck"),
        ("format.json", "certify gone"),
    ] {
        let file = format!("vault/state/versions/{file}");
        scratch.write(&file, scratch.read(&file).replacen("\"version\":1", "\"version\":99", 1));
        scratch.vault(command).expect(2).says("newer release");
    }
}
