//! Each state that a writer can die in, laid out by hand, and the next start.

use super::{INDEX, events, export, publish, reopen, sh, vault_of, verify_log};
use crate::common::Scratch;

const STAGING: &str = "vault/certified/.staging-dead";

/// `tasks` is in service, and `before/` is the vault at that time.
fn about_to_change() -> Scratch {
    let scratch = vault_of(&["tasks"]);
    sh(&scratch, "cp -a vault before");
    scratch
}

fn leave_staging(scratch: &Scratch) {
    sh(scratch, &format!("mkdir -m 700 {STAGING}; cp before/certified/.index.json {INDEX}"));
}

#[track_caller]
fn assert_recovers(scratch: &Scratch, body: &str, expected: &[&str]) {
    reopen(scratch);
    scratch.audit().expect(0).says("1 verified");
    assert_eq!(scratch.published(), ["tasks"]);
    assert!(scratch.read("vault/certified/tasks/SKILL.md").contains(body));
    assert_eq!(events(scratch), expected);
    verify_log(scratch, &export(scratch), &format!("--earlier {INDEX}")).expect(0);
}

#[test]
fn a_swap_that_the_ledger_did_not_record_is_undone() {
    for (name, aside) in [("tasks", true), ("notes", false)] {
        let scratch = about_to_change();
        publish(&scratch, name, "Unrecorded.");
        leave_staging(&scratch);
        sh(&scratch, "cp before/state/ledger.sqlite vault/state");
        if aside {
            sh(&scratch, &format!("cp -a before/certified/tasks {STAGING}/skill"));
        }
        assert_recovers(&scratch, "Sort them.", &["certified", "repaired"]);
    }
}

#[test]
fn a_withdrawal_that_the_ledger_did_not_record_is_undone() {
    let scratch = about_to_change();
    leave_staging(&scratch);
    sh(&scratch, &format!("mv vault/certified/tasks {STAGING}/skill"));
    assert_recovers(&scratch, "Sort them.", &["certified", "repaired"]);
}

#[test]
fn a_recorded_publication_gets_its_index() {
    let scratch = about_to_change();
    publish(&scratch, "tasks", "Recorded.");
    leave_staging(&scratch);
    sh(&scratch, &format!("cp -a before/certified/tasks {STAGING}/skill"));
    assert_recovers(&scratch, "Recorded.", &["certified", "certified", "repaired"]);
}

#[test]
fn an_index_that_was_tampered_with_is_recorded_and_written_again() {
    for tamper in [format!("rm {INDEX}"), format!("rm {INDEX}; mkdir -p {INDEX}/x")] {
        let scratch = about_to_change();
        sh(&scratch, &tamper);
        assert_recovers(&scratch, "Sort them.", &["certified", "tampered"]);
    }
}

#[test]
fn a_new_index_never_covers_up_a_removed_skill() {
    let scratch = vault_of(&["tasks", "notes"]);
    sh(&scratch, &format!("rm -r {INDEX} vault/certified/notes"));
    reopen(&scratch);
    scratch.audit().expect(1).says("notes: it is in service, and was removed");
}

#[test]
fn a_restored_or_lost_ledger_keeps_the_serial_rising() {
    let scratch = about_to_change();
    sh(&scratch, "mv vault/state/ledger.sqlite second");
    scratch.run("recover --vault vault").expect(0);
    scratch.audit().expect(0).says("serial 2").says("1 verified");

    sh(&scratch, "cp second vault/state/ledger.sqlite");
    scratch.run("recover --vault vault").expect(0);
    scratch.audit().expect(0).says("serial 3").says("1 verified");
}
