//! `backup`, `restore`, and `recover` after state was put back by hand or lost.

use super::*;
use crate::common::daemon::Daemon;

/// `backup` and `old/` are from before `evil` was removed, `tasks` updated, `setup` rejected, and the
/// first key revoked.
fn after_a_week() -> Scratch {
    let scratch = Scratch::new();
    scratch.submit("tasks", "First.").expect(0);
    scratch.submit("evil", "Sort them.").expect(0);
    for name in ["setup", "ours"] {
        scratch.submit(name, INSTALLER).expect(1);
        scratch.on_vault(&format!("quarantine approve {name} --reason ours")).expect(0);
    }
    scratch.sh("cp -a vault/state old");
    // 0.1.0 has no such command, and must fail these tests for what it then does.
    scratch.on_vault("backup backup");

    scratch.on_vault("skills remove evil --reason malicious").expect(0);
    scratch.on_vault("quarantine reject setup").expect(0);
    scratch.submit("tasks", "Second.").expect(0);
    let key = scratch.on_vault("keys show").stdout;
    scratch.on_vault(&format!("keys revoke {} --reason stolen", &key[..12])).expect(0);
    scratch
}

#[track_caller]
fn assert_nothing_was_undone(scratch: &Scratch) {
    assert_eq!(scratch.published(), ["ours", "tasks"]);
    assert_eq!(scratch.body("tasks"), "Second.");
    scratch.audit().expect(0);
    scratch.run("audit verify vault/certified --key old/public.pem").expect(1);
    assert!(scratch.on_vault("keys show").stdout.lines().next().unwrap().contains("revoked"));
    scratch.submit("evil", "Sort them again.").expect(1).says("update.removed-name");
    scratch.on_vault("certify setup").expect(1).says("quarantine.rejected");
    scratch.on_vault("skills recheck ours").expect(0);
    scratch.sh("vault-skills audit log --json --vault vault >export
        vault-skills audit verify-log export --key vault/state/public.pem --earlier vault/certified/.index.json");
    assert_eq!(scratch.events("tampered"), [] as [serde_json::Value; 0]);
}

#[test]
fn state_that_is_old_or_empty_stops_the_vault_until_it_is_brought_forward() {
    for (mishap, loses_its_key) in [
        ("cp old/ledger.sqlite vault/state", false),
        (": >vault/state/ledger.sqlite", false),
        ("rm vault/state/ledger.sqlite", false),
        ("rm -r vault/state; cp -a old vault/state", true),
    ] {
        let scratch = after_a_week();
        scratch.sh(&format!("{mishap}; cp -a vault/certified before"));
        for command in ["skills recheck", "certify tasks", "keys resign", "watch"] {
            scratch.on_vault(command).expect(2).says("vault-skills recover");
        }
        for command in ["status", "health", "doctor"] {
            scratch.on_vault(command).expect(1).says("vault-skills recover");
        }
        scratch.sh("diff -r before vault/certified");

        let said = scratch.on_vault("recover").expect(0).says("stays out  evil").stdout;
        assert_eq!(said.contains("new key"), loses_its_key, "{said}");
        assert_nothing_was_undone(&scratch);
        scratch.on_vault("recover").expect(0).says("was not behind");
    }
}

#[test]
fn a_running_daemon_stops_when_its_ledger_is_put_back() {
    let scratch = after_a_week();
    let mut daemon = Daemon::start(&scratch, "--rescan-seconds 1");
    scratch.sh("flock vault/state/vault.lock cp old/ledger.sqlite vault/state");
    daemon.until(|| daemon.state() == 'Z');
    assert_eq!(daemon.0.wait().unwrap().code(), Some(2));
    assert!(scratch.read("log").contains("vault-skills recover"));
    assert_eq!(scratch.published(), ["ours", "tasks"]);
}

#[test]
fn a_restore_undoes_nothing_that_the_vault_can_still_see() {
    for mishap in [
        "true",
        "echo junk >vault/state/ledger.sqlite",
        "echo junk >vault/state/store.sqlite",
        "rm -r vault/state",
        "rm -r vault/certified vault/quarantine",
        "rm vault/state/*.sqlite; vault-skills recover --vault vault",
        "rm -r vault/certified; sed -i s/malicious/malicioux/ vault/state/ledger.sqlite",
    ] {
        let scratch = after_a_week();
        scratch.sh(mishap);
        scratch.on_vault("restore backup").expect(0).says("2 in service");
        assert_eq!(scratch.events("approved").len(), 2, "{mishap}");
        assert_nothing_was_undone(&scratch);
    }
}

#[test]
fn a_backup_beside_a_busy_daemon_gives_a_whole_vault_on_a_new_machine() {
    let scratch = after_a_week();
    let daemon = Daemon::start(&scratch, "--jobs 2");
    (0..4).for_each(|number| {
        scratch.deliver(&format!("d{number}"), &format!("s{number}"), "Sort them.")
    });
    scratch.sh("vault-skills backup - --vault vault >stream");
    scratch.on_vault("restore backup").expect(2).says("stop it first");
    drop(daemon);

    // The stack makes an empty vault, with a key of its own, as soon as it starts.
    scratch.sh("mv vault lost; vault-skills keys generate --vault vault
        vault-skills restore - --vault vault <stream; cmp {lost,vault}/state/private.pem");
    scratch.on_vault("doctor").expect(0);
    assert_eq!(scratch.body("tasks"), "Second.");
    scratch.on_vault("skills rollback tasks").expect(0);
    scratch.on_vault("quarantine show setup").expect(0).says("rejected");
    assert_eq!(scratch.sh("stat -c %a backup"), "600\n");
}

#[test]
fn a_damaged_or_foreign_backup_changes_nothing() {
    let scratch = after_a_week();
    scratch.sh("head -c -9 backup >cut; tar -czf other.tar.gz tasks; : >empty; cp -a vault before
        vault-skills certify tasks --vault second; vault-skills backup foreign --vault second");
    for file in ["cut", "other.tar.gz", "empty", "foreign"] {
        scratch.on_vault(&format!("restore {file}")).expect(2).says("nothing was changed");
    }
    scratch.sh("diff -r before vault");
    scratch.on_vault("backup vault/certified/all").expect(2).says("outside the vault");
}

#[test]
fn with_no_key_to_vouch_for_the_volume_its_skills_are_judged_afresh() {
    let scratch = after_a_week();
    scratch.sh("rm -r vault/state");
    scratch.on_vault("watch").expect(2).says("vault-skills recover");
    scratch
        .on_vault("recover")
        .expect(1)
        .says("certified  tasks")
        .says("held       ours")
        .says("new key");
    assert_eq!(scratch.published(), ["tasks"]);
    scratch.audit().expect(0);
}

#[test]
fn an_index_from_another_vault_is_tampering_however_high_its_serial() {
    let scratch = after_a_week();
    scratch.sh("mv vault other; vault-skills certify tasks --vault vault
        cp other/certified/.index.json vault/certified");
    scratch.on_vault("keys resign").expect(0);
    assert_eq!(scratch.events("tampered").len(), 1);
    scratch.audit().expect(0).says("1 verified");
}

#[test]
fn a_newer_key_is_enough_to_keep_the_backups_own_from_being_current() {
    let scratch = after_a_week();
    scratch.sh("rm -r vault/certified vault/state/ledger.sqlite");
    scratch.on_vault("restore backup").expect(0);
    scratch.run("audit verify vault/certified --key old/public.pem").expect(1);
    scratch.audit().expect(0);
}

#[test]
fn a_rollback_that_only_the_volume_shows_still_counts() {
    let scratch = Scratch::new();
    ["First.", "Second."].into_iter().for_each(|body| _ = scratch.submit("tasks", body).expect(0));
    scratch.on_vault("backup backup").expect(0);
    scratch.on_vault("skills rollback tasks").expect(0);
    scratch.sh(
        "rm -r vault/state; vault-skills restore backup --vault vault; tar -czf tasks.tgz tasks",
    );
    scratch.on_vault("certify tasks.tgz").expect(1).says("version 2 was rolled back");
}

#[test]
fn damage_is_not_backed_up_and_recover_sets_it_aside() {
    for damage in [
        "sed -i s/malicious/malicioux/ vault/state/ledger.sqlite",
        "echo junk >vault/state/store.sqlite",
    ] {
        let scratch = after_a_week();
        scratch.sh(&format!("{damage}; cp backup good"));
        scratch.on_vault("backup backup").expect(2);
        scratch.on_vault("doctor").expect(1);
        scratch.sh("cmp backup good");
        scratch.on_vault("recover").expect(0).says("set aside").says("2 in service");
        scratch.on_vault("status").expect(0);
        scratch.submit("evil", "Sort them again.").expect(1).says("update.removed-name");
    }
}

#[test]
fn state_from_before_a_lost_key_needs_the_latest_public_key() {
    for (put_back, command) in [("true", "restore backup"), ("cp -a old vault/state", "recover")] {
        let scratch = Scratch::new();
        scratch.submit("tasks", "First.").expect(0);
        scratch.sh(&format!(
            "export VAULT_SKILLS_VAULT=vault
            vault-skills backup backup; cp -a vault/state old; vault-skills keys rotate
            rm -r vault/state; vault-skills restore backup; vault-skills skills remove tasks
            cp vault/state/public.pem latest.pem; rm -r vault/state; {put_back}"
        ));
        scratch.on_vault(command).expect(2).says("latest public key");
        scratch.sh(&format!(
            "VAULT_SKILLS_PUBLIC_KEY_FILE=$PWD/latest.pem vault-skills {command} --vault vault"
        ));
        assert_eq!(scratch.published(), [""; 0]);
        assert_eq!(scratch.on_vault("keys show").stdout.matches("revoked").count(), 3);
        scratch.audit().expect(0);
    }
}

#[test]
fn status_names_the_way_back_when_only_the_state_is_lost() {
    let scratch = Scratch::new();
    scratch.submit("tasks", "First.").expect(0);
    scratch.sh("rm -r vault/state");
    scratch.on_vault("status").expect(2).says("vault-skills recover");
}
