//! Rotation, revocation, and what a thief can do with an old key.

use ed25519_dalek::Signer;
use serde_json::json;

use super::{INDEX, events, export, forge, publish, sh, vault_of, verify_log};
use crate::common::daemon::Daemon;
use crate::common::{Run, Scratch};

fn keep_old_key(scratch: &Scratch) -> String {
    sh(scratch, "cp vault/state/private.pem old.pem; cp vault/state/public.pem old.pub");
    forge::id(&forge::key(scratch, "old.pem"))
}

fn statuses(scratch: &Scratch) -> Vec<String> {
    let shown = scratch.run("keys show --vault vault").expect(0).stdout;
    shown.lines().map(|line| line.split_whitespace().nth(1).unwrap().to_owned()).collect()
}

fn signer(scratch: &Scratch, name: &str) -> String {
    let file = scratch.read(&format!("vault/certified/{name}/.certificate.json"));
    let envelope: serde_json::Value = serde_json::from_str(&file).unwrap();
    envelope["signatures"][0]["keyid"].as_str().unwrap().into()
}

#[test]
fn generate_makes_a_key_and_never_replaces_one() {
    let scratch = Scratch::new();
    scratch.run("keys rotate --vault vault").expect(2);
    let public = scratch.run("keys generate --vault vault").expect(0).stdout;
    assert_eq!(public, scratch.read("vault/state/public.pem"));
    assert_eq!(public, scratch.run("keys show --vault vault --pem").stdout);
    scratch.run("keys generate --vault vault").expect(2).says("has a key");
    scratch.run("keys generate --out mine.pem").expect(0);
    scratch.run("keys generate --out mine.pem").expect(2);
    sh(&scratch, "test $(stat -c %a mine.pem) = 600");
}

#[test]
fn after_rotations_every_public_key_verifies_old_and_new() {
    let scratch = vault_of(&["tasks"]);
    let old = keep_old_key(&scratch);
    (0..2).for_each(|_| drop(scratch.run("keys rotate --vault vault").expect(0)));
    publish(&scratch, "notes", "Sort them.");
    assert_eq!(statuses(&scratch), ["retired", "retired", "current"]);
    assert!(signer(&scratch, "tasks") == old && signer(&scratch, "notes") != old);
    let shown = scratch.run(&format!("keys show --vault vault --pem {}", &old[..8])).stdout;
    assert_eq!(shown, scratch.read("old.pub"));

    scratch.audit().expect(0).says("2 verified");
    scratch.run("audit verify vault/certified --key old.pub").expect(0).says("has handed over");
    verify_log(&scratch, &export(&scratch), "").expect(0);
    scratch.run("audit verify-log export --key old.pub").expect(0);

    scratch.run("keys resign --vault vault").expect(0).says("signed again: 1");
    assert_eq!(signer(&scratch, "tasks"), signer(&scratch, "notes"));
    scratch.run("keys rotate --vault vault --to old.pub").expect(2).says("has had the key");
    sh(&scratch, "cp old.pem vault/state/private.pem; cp old.pub vault/state/public.pem");
    scratch.run("certify tasks --vault vault").expect(2).says("is out of date");
}

#[test]
fn a_running_daemon_takes_up_the_new_key_and_gives_it_to_the_agent() {
    let scratch = vault_of(&["tasks"]);
    let old = keep_old_key(&scratch);
    let mut watch = scratch.command("watch --vault vault --settle-ms 20");
    watch.env("VAULT_SKILLS_PUBLIC_KEY_FILE", "./agent.pem");
    let daemon = Daemon::of(&scratch, watch);
    scratch.run("keys rotate --vault vault").expect(0);
    scratch.run("guard --key agent.pem vault/certified").expect(0);
    daemon.publish_new("notes");
    assert_ne!(signer(&scratch, "notes"), old);
    assert_eq!(scratch.read("agent.pem"), scratch.read("vault/state/public.pem"));
    scratch.run("guard --key agent.pem vault/certified").expect(0);
}

#[test]
fn a_supplied_key_takes_over_only_after_it_was_named() {
    let scratch = Scratch::new();
    sh(&scratch, "for k in a b c; do vault-skills keys generate --out $k.pem > $k.pub; done");
    scratch.skill("tasks", "Sort them.");
    let with = |key: &str, command: &str| {
        let mut command = scratch.command(&format!("{command} --vault vault"));
        Run::of(command.env("VAULT_SKILLS_KEY_FILE", format!("{key}.pem")))
    };
    with("a", "certify tasks").expect(0);
    with("a", "keys rotate").expect(2).says("keys rotate --to");
    let id = forge::id(&forge::key(&scratch, "a.pem"));
    with("a", &format!("keys revoke {id} --reason stolen")).expect(2).says("must be rotated");
    with("b", "keys resign").expect(2).says("not the key that this vault has used");

    with("a", "keys rotate --to b.pub").expect(0);
    assert_eq!(statuses(&scratch), ["current", "next"]);
    with("a", "keys resign").expect(0);
    with("c", "keys resign").expect(2);
    with("b", "doctor").expect(0);
    with("b", "keys resign").expect(0);
    assert_eq!(scratch.read("vault/state/public.pem"), scratch.read("b.pub"));
    assert_eq!(events(&scratch), ["certified", "key-announced", "key-rotated"]);
    scratch.run("audit verify vault/certified --key a.pub").expect(0);
    with("a", "keys resign").expect(2);
}

#[test]
fn revocation_voids_what_the_key_signed_and_signs_again_only_what_the_ledger_knows() {
    let scratch = vault_of(&["tasks", "notes"]);
    let old = keep_old_key(&scratch);
    sh(&scratch, "cp -a vault/certified before");
    let forged = "vault/certified/notes/.certificate.json";
    scratch.write("vault/certified/notes/SKILL.md", "Forged.");
    forge::reseal(&scratch, forged, &forge::key(&scratch, "old.pem"), |certificate| {
        certificate["files"]["SKILL.md"]["sha256"] = forge::sha256("Forged.").into();
    });

    let revoke = format!("keys revoke {} --vault vault --reason stolen", &old[..8]);
    scratch.run(&revoke).expect(0).says("signed again: 1");
    scratch.run(&revoke).expect(2).says("revoked already");
    assert_eq!(statuses(&scratch), ["revoked", "current"]);
    scratch.audit().expect(1).says("ok      tasks").says("notes: it was signed by the revoked key");
    scratch.run("audit verify before --key vault/state/public.pem").expect(1).says("0 verified");
    scratch
        .run("audit verify vault/certified --key old.pub")
        .expect(1)
        .says("key given was revoked");
    verify_log(&scratch, &export(&scratch), "").expect(0);
    scratch.run("audit verify-log export --key old.pub").expect(1).says("key given was revoked");
}

#[test]
fn a_thief_with_the_old_key_convinces_only_those_who_hold_nothing_newer() {
    let scratch = vault_of(&["tasks"]);
    let old_id = keep_old_key(&scratch);
    sh(&scratch, "cp -a vault/certified thief; vault-skills keys generate --out thief.pem");
    scratch.run(&format!("keys revoke {old_id} --vault vault --reason stolen")).expect(0);
    let [old, new, own] =
        ["old.pem", "vault/state/private.pem", "thief.pem"].map(|path| forge::key(&scratch, path));
    let record = |key: &ed25519_dalek::SigningKey, after: &ed25519_dalek::SigningKey| {
        let text = format!("vault-skills handover v1 {} {}", forge::id(after), forge::id(key));
        let handover = hex::encode(old.sign(text.as_bytes()).to_bytes());
        json!({"key": hex::encode(key.verifying_key().as_bytes()), "handover": handover})
    };
    let first = record(&old, &old);
    let second = record(&new, &old);
    for (signer, earlier, current, fools_the_old_key) in [
        (&own, vec![&first], record(&own, &old), true),
        (&old, vec![&second], record(&old, &new), true),
        (&own, vec![&first, &second], record(&own, &new), false),
    ] {
        forge::reseal(&scratch, "thief/.index.json", signer, |index| {
            index["serial"] = 99.into();
            index["ledger"]["sequence"] = 99.into();
            index["keys"] = json!({"earlier": earlier, "current": current});
        });
        scratch.run("audit verify thief --key vault/state/public.pem").expect(1);
        scratch.run("audit verify thief --key old.pub").expect((!fools_the_old_key).into());
        scratch.run(&format!("audit verify thief --key old.pub --earlier {INDEX}")).expect(1);
    }
}

#[test]
fn a_vault_that_lost_its_key_begins_again_and_says_so() {
    let scratch = vault_of(&["tasks"]);
    keep_old_key(&scratch);
    sh(&scratch, "rm vault/state/private.pem vault/state/public.pem");
    publish(&scratch, "notes", "Sort them.");
    assert_eq!(events(&scratch), ["certified", "key-revoked", "certified"]);
    scratch.audit().expect(0).says("2 verified");
    scratch.run("audit verify vault/certified --key old.pub").expect(1);
    verify_log(&scratch, &export(&scratch), "").expect(0);
}

#[test]
fn versions_kept_under_a_revoked_key_come_back_under_the_new_one() {
    let scratch = vault_of(&["tasks"]);
    publish(&scratch, "tasks", "Second version.");
    let old = keep_old_key(&scratch);
    scratch.run(&format!("keys revoke {old} --vault vault --reason stolen")).expect(0);
    scratch.run("skills rollback tasks --vault vault --reason worse").expect(0);
    scratch.audit().expect(0);
    sh(&scratch, "rm -r vault/certified/tasks");
    scratch.run("skills recheck --vault vault");
    scratch.audit().expect(0).says("1 verified");
    assert!(scratch.read("vault/certified/tasks/SKILL.md").contains("Sort them."));
}
