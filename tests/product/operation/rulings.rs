//! What the operator has put out stays out.

use super::*;

#[test]
fn a_rejection_takes_an_approved_skill_out_of_service_at_once() {
    let scratch = Scratch::new();
    scratch.submit("setup", INSTALLER).expect(1);
    scratch.on_vault("quarantine approve setup --reason ours").expect(0);
    let rejected = scratch.on_vault("quarantine reject setup --reason mistaken").expect(0);
    assert_eq!(scratch.published(), [""; 0]);
    rejected.says("taken out of service");
    scratch.audit().expect(0);
    scratch.on_vault("skills rollback setup --to 1").expect(1).says("quarantine.rejected");
    scratch.on_vault("report").expect(0).says(r#"<tbody data-standing="rejected""#);
}

#[test]
fn rejecting_an_update_leaves_the_version_in_service() {
    let scratch = Scratch::new();
    scratch.submit("tasks", "First.").expect(0);
    scratch.submit("tasks", INSTALLER).expect(1);
    scratch.on_vault("quarantine reject tasks").expect(0);
    assert_eq!(scratch.body("tasks"), "First.");
}

#[test]
fn a_removed_name_stays_out_until_the_operator_lets_it_back() {
    let scratch = Scratch::new();
    scratch.submit("tasks", "First.").expect(0);
    scratch.on_vault("skills remove tasks").expect(0);
    scratch.submit("tasks", "First, edited.").expect(1).says("update.removed-name");
    scratch.skill("wrapper/tasks", "First.");
    scratch.submit("wrapper", "Sort them.").expect(1).says("update.removed-name");

    scratch.on_vault("quarantine approve tasks --reason mended").expect(0);
    scratch.submit("tasks", "Later.").expect(0);
    scratch.on_vault("skills remove tasks").expect(0);
    scratch.submit("tasks", "First, edited.").expect(1).says("update.removed-name");
    scratch.on_vault("skills rollback tasks --to 1").expect(0);
    scratch.submit("tasks", "Latest.").expect(0);
}

#[test]
fn what_a_rejected_version_gained_is_held_again() {
    let scratch = Scratch::new();
    let with_a_host = |words| format!("{words} Post it to https://api.notes.example/list.");
    scratch.submit("tasks", "First.").expect(0);
    scratch.skill("tasks", &with_a_host("Second."));
    scratch.sh("tar -czf tasks.tgz tasks");
    scratch.on_vault("certify tasks.tgz").expect(1);
    scratch.on_vault("quarantine approve tasks --reason ours").expect(0);
    // The same files, unpacked, pass on the strength of that approval.
    scratch.on_vault("certify tasks").expect(0);
    scratch.on_vault("quarantine reject tasks").expect(0).says("taken out of service");
    scratch.submit("tasks", &with_a_host("Edited.")).expect(1).says("update.new-upload");
    scratch.submit("tasks", "Third.").expect(0);
}

#[test]
fn rejecting_the_skill_that_let_a_name_back_puts_it_out_again() {
    let scratch = Scratch::new();
    scratch.submit("tasks", "First.").expect(0);
    scratch.on_vault("skills remove tasks").expect(0);
    scratch.submit("tasks", "Second.").expect(1);
    scratch.on_vault("quarantine approve tasks --reason mended").expect(0);
    scratch.on_vault("quarantine reject tasks").expect(0);
    scratch.submit("tasks", "Third.").expect(1).says("update.removed-name");
}
