//! What the quarantine of an earlier release stored must keep its force. A sample is never edited.

use std::fs;

use super::stopping;
use crate::common::Scratch;

#[test]
fn a_case_from_before_approvals_can_be_approved() {
    let scratch = Scratch::of_sample("v1");
    // The sample's private key was not kept, so the vault starts again with a new one.
    fs::remove_file(scratch.path("vault/state/public.pem")).unwrap();
    // Today's rules find more than that case shows, so it takes two approvals.
    scratch.quarantine("approve disk-cleaner --reason drill --force").expect(1);
    assert!(stopping(&scratch.case("disk-cleaner")).contains(&"flow.secret-sent"));
    scratch.quarantine("approve disk-cleaner --reason drill --force").expect(0);
    assert_eq!(
        scratch.certificate("disk-cleaner")["original"],
        scratch.case("disk-cleaner")["digest"]
    );
}

#[test]
fn cases_rulings_and_a_policy_keep_their_force() {
    let scratch = Scratch::of_sample("desk-v1");
    scratch.run("policy check policy.toml").expect(0).says("exception");
    for (state, name) in [("approved", "dated"), ("rejected", "hooked"), ("pending", "timed")] {
        assert_eq!(scratch.listed(&format!("--state {state}")), [name]);
    }
    assert_eq!(scratch.certify("drops/dated").0, 0);
    assert_eq!(
        scratch.certificate("dated")["approval"]["id"],
        scratch.case("dated")["ruling"]["id"]
    );
    assert_eq!(stopping(&scratch.certify("drops/hooked").1)[0], "quarantine.rejected");
    scratch.quarantine("approve timed --reason ours").expect(0);
}

#[test]
fn a_ruling_that_cannot_be_read_lets_nothing_through() {
    let scratch = Scratch::of_sample("desk-v1");
    for file in scratch.list("vault/state/rulings") {
        let path = format!("vault/state/rulings/{file}");
        scratch.write(&path, scratch.read(&path).replace("\"version\": 1", "\"version\": 99"));
    }
    scratch.run("certify drops/dated --vault vault").expect(2).says("newer release");
    assert!(!scratch.is_certified("dated"));
}
