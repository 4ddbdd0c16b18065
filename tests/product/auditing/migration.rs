//! A vault from before the index and the chain.

use super::{INDEX, export, forge, publish, reopen, sh, verify_log};

#[test]
fn the_first_write_chains_the_ledger_and_indexes_the_volume() {
    let scratch = forge::first_format(3);
    scratch.audit().expect(1).says("index, which is missing").says("3 failed");
    scratch.run("guard --key vault/state/public.pem vault/certified").expect(1);
    let before = export(&scratch);
    verify_log(&scratch, &before, "").expect(1);
    sh(&scratch, "cp -a vault/certified/skill-0 unconverted");

    publish(&scratch, "tasks", "Sort them.");
    let after = export(&scratch);
    for (old, new) in before.iter().zip(&after) {
        old.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(new[field], *value));
    }
    verify_log(&scratch, &after, &format!("--earlier {INDEX}")).expect(0);
    scratch.audit().expect(0).says("4 verified");

    sh(&scratch, &format!("rm -r {INDEX} vault/certified/tasks"));
    scratch.audit().expect(1).says("0 verified, 3 failed");

    // As a verifier finds it while the certificates are being converted.
    reopen(&scratch);
    sh(&scratch, "cp unconverted/.certificate.json vault/certified/skill-0");
    scratch.audit().says("ok      skill-0");
}

#[test]
fn only_what_the_old_ledger_recorded_last_is_taken_into_service() {
    let scratch = forge::first_format(2);
    let key = forge::key(&scratch, "vault/state/private.pem");
    let certificate = "vault/certified/skill-1/.certificate.json";
    forge::reseal(&scratch, certificate, &key, |it| it["digest"] = forge::sha256("older").into());
    reopen(&scratch);
    scratch.audit().expect(1).says("ok      skill-0").says("skill-1: it is not in service");
}
