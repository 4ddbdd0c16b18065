//! A vault that 0.1.0 made opens whole, and what it recorded keeps its force.

use super::*;
use crate::common::zip;

/// Opens the vault for writing, and changes no skill.
const WRITE: &str = "keys resign";

#[test]
fn it_reads_the_same_before_and_after_its_upgrade() {
    let scratch = Scratch::of_released_vault();
    scratch.assert_reads_as_released();
    assert_eq!(scratch.in_ledger::<u32>("PRAGMA user_version"), 2);
    let export = scratch.vault("audit log --json").expect(0).stdout;
    assert_eq!(export, scratch.read("said/audit_log_--json"));

    // This opens the vault and then fails, so the upgrade is all that it does.
    scratch.vault("skills remove nothing").expect(2).says("no skill called nothing");
    scratch.assert_upgraded();
    scratch.assert_reads_as_released();
    assert_eq!(scratch.vault("audit log --json").expect(0).stdout, export);
}

#[test]
fn its_rulings_keep_their_force() {
    let scratch = Scratch::of_released_vault();
    let approval = scratch.certificate("approved")["approval"].take();
    scratch.vault("skills recheck").expect(0).says("4 inspected again, 4 in service");
    assert_eq!(scratch.objections("drops/approved"), [""; 0]);
    assert_eq!(scratch.certificate("approved")["approval"], approval);

    assert!(scratch.objections("drops/rejected")[0].starts_with("quarantine.rejected"));
    scratch.vault("quarantine approve pending --reason ours").expect(0);
    scratch.audit().expect(0).says("5 verified");
}

#[test]
fn its_history_keeps_its_force() {
    let scratch = Scratch::of_released_vault();
    let earlier = |ending: &str| [format!("update.earlier-version: version {ending}")];
    assert_eq!(scratch.objections("drops/tasks"), earlier("3 was rolled back"));
    let removed = ["update.removed-name: gone was removed".to_owned()];
    assert_eq!(scratch.objections("drops/gone"), [earlier("1 was removed"), removed].concat());
    assert!(scratch.offer("notes", "Other notes.")[0].starts_with("update.name-taken"));
    let gain = ["update.new-upload: + upload to other.example"];
    assert_eq!(
        scratch.offer("mirror", "Post it to https://other.example/a."),
        gain,
        "it is revoked"
    );

    scratch.vault("skills rollback tasks").expect(0).says("version 1");
    assert_eq!(scratch.states("tasks"), ["in-service", "rolled-back", "rolled-back"]);
    scratch.vault("keys rotate").expect(0);
    scratch.run("audit verify vault/certified --key retired.pem").expect(0).says("4 verified");
}

#[test]
fn its_labels_still_say_where_an_original_came_from() {
    let scratch = Scratch::of_released_vault();
    scratch.write("rules/house.yaml", HOUSE_RULE.replace("mirror", "tasks"));
    scratch.vault("skills recheck other --rules rules").expect(1).says("revoked    other");
    let case = scratch.vault("quarantine show other --json").expect(0).json();
    assert_eq!(case["source"], "drops/bundle.tar.gz!/other");
    assert!(case["collection"].is_string());
}

#[test]
fn a_ruling_that_cannot_be_read_stops_the_upgrade_until_it_is_mended() {
    let scratch = Scratch::of_released_vault();
    let name = scratch.list("vault/state/rulings").pop().unwrap();
    let file = format!("vault/state/rulings/{name}");
    let sound = scratch.read(&file);
    let newer = sound.replace("\"version\": 1", "\"version\": 99");
    for (content, cause) in [("{", name.as_str()), (&newer, "newer release")] {
        scratch.write(&file, content);
        scratch.vault("certify drops/rejected").expect(2).says(cause);
        assert_eq!(scratch.in_ledger::<u32>("PRAGMA user_version"), 2);
    }
    scratch.write(&file, sound);
    scratch.vault(WRITE).expect(0);
    scratch.assert_upgraded();
}

#[test]
fn a_damaged_or_stale_ending_is_left_out() {
    let scratch = Scratch::of_released_vault();
    // As 0.1.0 left it if it died before the withdrawal.
    let ending = scratch.read("vault/state/versions/gone/1.ended");
    scratch.write("vault/state/versions/tasks/2.ended", ending);
    scratch.write("vault/state/versions/tasks/1.ended", "{");
    scratch.vault(WRITE).expect(0).says("1.ended");
    scratch.assert_upgraded();
    scratch.assert_reads_as_released();
}

#[test]
fn the_upgrade_waits_for_the_earlier_daemon_to_stop() {
    let scratch = Scratch::of_released_vault();
    let daemon = fs::File::create(scratch.path("vault/state/daemon.lock")).unwrap();
    daemon.lock().unwrap();
    scratch.vault(WRITE).expect(2).says("stop it first");
    scratch.assert_reads_as_released();
    daemon.unlock().unwrap();
    scratch.vault(WRITE).expect(0);
    scratch.assert_upgraded();
}

#[test]
fn its_files_outlive_a_ledger_that_was_lost() {
    let scratch = Scratch::of_released_vault();
    fs::remove_file(scratch.path("vault/state/ledger.sqlite")).unwrap();
    scratch.vault("recover").expect(0);
    scratch.assert_upgraded();
    scratch.vault("skills recheck").expect(0).says("4 in service");
}

#[test]
fn without_its_ledger_a_vault_still_knows_its_rejections_and_opens_its_originals() {
    let scratch = Scratch::of_released_vault();
    scratch.write("a.zip", zip(&[("SKILL.md", &crate::common::manifest("zipped", "Sort them."))]));
    assert_eq!(scratch.objections("a.zip"), [""; 0]);
    scratch.vault("skills remove approved").expect(0);

    fs::remove_file(scratch.path("vault/state/ledger.sqlite")).unwrap();
    scratch.vault("recover").expect(0).says("stays out  approved");
    assert!(scratch.objections("drops/rejected")[0].starts_with("quarantine.rejected"));
    scratch.vault("skills recheck").expect(0).says("4 inspected again, 4 in service");
}
