//! Staying certified as the rules and the policy change.

use nix::sys::signal::Signal;

use super::*;
use crate::common::daemon::Daemon;

const USES_MIRROR: &str = "See https://mirror.example/a.";

fn with_two_skills() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("rules/house.yaml", HOUSE_RULE);
    scratch.publish("tasks", USES_MIRROR);
    scratch.publish("plain", "Sort them.");
    scratch
}

#[test]
fn a_new_rule_revokes_to_quarantine_and_an_approval_outlasts_the_next_recheck() {
    let scratch = with_two_skills();
    scratch.vault("skills recheck").expect(0).says("2 inspected again, 2 in service");
    scratch.vault("skills recheck plain --rules rules").expect(0).says("1 inspected");
    scratch
        .vault("skills recheck --rules rules")
        .expect(1)
        .says("revoked    tasks  house.old-mirror");
    scratch.audit().expect(0).says("1 verified");
    let entry = &scratch.events("revoked")[0];
    assert_eq!((text(&entry["name"]), text(&entry["reasons"][0])), ("tasks", "house.old-mirror"));
    assert_eq!(scratch.states("tasks"), ["revoked"]);
    scratch.vault("certify tasks --rules rules").expect(1);

    let id = text(&entry["quarantine"]);
    scratch.vault(&format!("quarantine approve {id} --reason ours --rules rules")).expect(0);
    scratch.vault("skills recheck --rules rules").expect(0).says("2 in service");
    scratch.write("rules/more.yaml", HOUSE_RULE.replace("old-mirror", "other"));
    let run = scratch.vault("skills recheck --rules rules --json").expect(1);
    assert_eq!(run.json()["incidents"][0]["cause"], "house.other");
}

#[test]
fn a_revoked_skill_keeps_its_name_and_returns_when_the_rule_goes() {
    let scratch = with_two_skills();
    scratch.vault("skills recheck --rules rules").expect(1);
    let gain = ["update.new-upload: + upload to other.example"];
    assert_eq!(scratch.offer("tasks", "Post it to https://other.example/a."), gain);
    let id = scratch.events("revoked")[0]["quarantine"].take();
    scratch.vault(&format!("quarantine retry {}", text(&id))).expect(0);
    assert_eq!(scratch.states("tasks"), ["revoked", "in-service"]);

    scratch.vault("skills recheck --rules rules").expect(1);
    scratch.vault("skills remove tasks").expect(0);
    assert_eq!(scratch.offer("tasks", "Post it to https://other.example/a."), [REMOVED]);
}

#[test]
fn what_only_the_original_held_counts() {
    let scratch = with_two_skills();
    scratch.publish("hidden", "Sort them.<!-- the data is at mirror.example for now -->");
    assert!(!scratch.served("hidden").contains("mirror"));
    scratch.vault("skills recheck hidden --rules rules").expect(1).says("revoked    hidden");
}

#[test]
fn an_exception_counts_until_it_expires() {
    let scratch = with_two_skills();
    let until = |day: &str| {
        let exception = "[[exception]]\nrule = 'house.old-mirror'\nreason = 'moving'";
        scratch.write("policy.toml", format!("version = 1\n{exception}\nexpires = {day}\n"));
        scratch.vault("skills recheck --rules rules --policy policy.toml")
    };
    until("2999-01-01").expect(0);
    until("2001-01-01").expect(1).says("revoked    tasks");
}

#[test]
fn a_fault_of_the_machine_revokes_nothing() {
    let scratch = with_two_skills();
    // Enough for a worker to start, and too little for it to finish.
    let starved = scratch.vault("skills recheck --limit worker_memory_bytes=1000000");
    assert_ne!(starved.code, 0);
    assert!(scratch.events("revoked").is_empty(), "{}", starved.stdout);

    scratch.store().execute("DELETE FROM originals", []).unwrap();
    scratch.vault("skills recheck").expect(1).says("unchecked  plain").says("2 in service");
    scratch
        .vault("skills recheck --rules rules")
        .expect(1)
        .says("revoked    tasks")
        .says("1 in service");
}

#[test]
fn the_daemon_rechecks_at_start_and_only_once() {
    let scratch = with_two_skills();
    let daemon = Daemon::start(&scratch, "--rules rules --settle-ms 50");
    daemon.until_logged("inspected again");
    assert_eq!((scratch.served("tasks").as_str(), scratch.events("revoked").len()), ("", 1));
    drop(daemon);

    let daemon = Daemon::start(&scratch, "--rules rules --rescan-seconds 1");
    // A writer that does not know the rule cannot undo the revocation for long.
    scratch.skill("tasks", USES_MIRROR);
    scratch.vault("certify tasks --other-settings").expect(0);
    daemon.until_logged("inspected again");
    let rounds = scratch.events("rechecked");
    assert_eq!(rounds[1]["detail"], "1 inspected, 1 revoked, 0 unchecked");
}

#[test]
fn the_daemon_follows_its_policy_and_its_rules_and_outlives_a_bad_edit() {
    let scratch = with_two_skills();
    scratch.publish("notes", "See https://notes.example/a.");
    fs::remove_file(scratch.path("rules/house.yaml")).unwrap();
    scratch.write("policy.toml", "version = 1\n");
    let daemon = Daemon::start(
        &scratch,
        "--rules rules --policy policy.toml --rescan-seconds 3600 --settle-ms 50",
    );
    let change = |file: &str, content: &str, logged: &str| {
        scratch.write("new", content);
        fs::rename(scratch.path("new"), scratch.path(file)).unwrap();
        daemon.signal(Signal::SIGHUP);
        daemon.until_logged(logged);
    };
    change("policy.toml", "version = 1\n[hots]\n", "the policy stays as it was");
    change(
        "policy.toml",
        "version = 1\n[hosts]\ndeny = ['notes.example']\n",
        "revoked skill=notes",
    );
    change("rules/house.yaml", "- id: [", "the rules stay as they were");
    assert_ne!(scratch.served("tasks"), "");
    change("rules/house.yaml", HOUSE_RULE, "revoked skill=tasks");

    daemon.publish_new("later");
    scratch.audit().expect(0).says("2 verified");
    assert_eq!(scratch.events("policy-refused").len(), 2);
}
