//! The manual's own commands.

use super::sh;
use crate::common::{Scratch, pages};

#[test]
fn openssl_verifies_a_certificate() {
    let scratch = Scratch::handed_to_an_auditor();
    if scratch.shell(&[], "command -v openssl && command -v jq").code != 0 {
        assert!(std::env::var_os("CI").is_none(), "openssl or jq is not installed");
        return eprintln!("skipped: openssl or jq is not installed");
    }
    scratch.try_recipe(&[], &pages::commands("auditing.md", "With OpenSSL 3"));
    sh(&scratch, "openssl pkey -in vault/state/private.pem -pubout | cmp - public.pem");
}

#[test]
fn an_auditor_and_an_operator_can_follow_the_pages() {
    let scratch = Scratch::handed_to_an_auditor();
    let follow = |page, heading| scratch.shell(&[], &pages::commands(page, heading)).expect(0);
    follow("auditing.md", "Check a volume").says("1 verified");
    follow("auditing.md", "Read the ledger");
    follow("auditing.md", "Check the ledger").says("ok      entries 1 to");
    follow("auditing.md", "Rotate the key").says("the vault signs with key");
    follow("auditing.md", "A key that you supply").says("takes over once");
    let id = "id=$(vault-skills keys show --vault vault | sed -n '1s/ .*//p')\n";
    let revoke = id.to_owned() + &pages::commands("auditing.md", "Revoke a stolen key");
    scratch.shell(&[], &revoke).expect(0).says("signed again: 1");
    scratch.audit().expect(0);
}
