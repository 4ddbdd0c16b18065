//! What an earlier release stored must open whole. A sample is never edited: a new format gets
//! a new folder in `tests/samples/`.

use std::fs;

use serde_json::json;

use crate::common::Scratch;

#[test]
fn a_fetched_drop_keeps_its_origin() {
    let scratch = Scratch::of_sample("fetched-v1");
    assert_eq!(scratch.certify("vault/inbound/tasks.tar.gz").0, 0);
    let origin = json!({"kind": "fetched", "registry": "hub.example", "owner": "sample", "slug": "tasks", "version": "1.0.0"});
    assert_eq!(scratch.certificate("tasks")["origin"], origin);
}

#[test]
fn a_config_file_and_a_policy_are_still_understood() {
    let scratch = Scratch::of_sample("release-0.1.0");
    scratch.run("policy check policy.toml").expect(0).says("exception");
    scratch.run("quarantine show pending --config config.toml").expect(0).says("setup.sh:1:");
}

#[test]
fn version_2_opens_whole() {
    let scratch = Scratch::of_sample("v2");
    scratch.audit().expect(0).says("serial 4").says("1 verified");
    scratch.run("audit verify vault/certified --key retired.pem").expect(0);
    let keys = scratch.run("keys show --vault vault").expect(0);
    keys.says("revoked").says("retired").says("current").says("next");
    let export = scratch.run("audit log --vault vault --json").expect(0).stdout;
    assert_eq!(export, scratch.read("ledger.jsonl"));
    for earlier in ["checkpoint.json", "vault/certified/.index.json"] {
        let command =
            format!("audit verify-log ledger.jsonl --key retired.pem --earlier {earlier}");
        scratch.run(&command).expect(0).says("entries 1 to 6");
    }
    // The sample keeps none of the skills that its base lists.
    scratch.run("audit verify long-index --key long-index.pem").says("1 verified, 129 failed");
}

#[test]
fn version_2_can_be_written_to() {
    let scratch = Scratch::of_sample("v2");
    fs::remove_file(scratch.path("vault/state/public.pem")).unwrap();
    scratch.skill("tasks", "Sort them.");
    assert_eq!(scratch.certify("tasks").0, 0);
    scratch.audit().expect(0).says("2 verified");
}

#[test]
fn an_authors_baseline_and_pin_are_still_understood() {
    let scratch = Scratch::of_sample("authors-v1");
    let scan = scratch.run("scan skills --baseline baseline.json --json");
    assert!(scan.stdout.contains("\"in_baseline\":true"), "{}{}", scan.stdout, scan.stderr);
    let verified = scratch.run("verify skills/meeting-summary --json").expect(0).json();
    assert_eq!(verified["skills"][0]["pin"], "matches");
}

#[test]
fn a_format_that_this_release_does_not_read_is_refused_by_name() {
    let scratch = Scratch::of_sample("release-0.1.0");
    let report = format!("vault/quarantine/{}", scratch.list("vault/quarantine")[0]);
    scratch.write(&report, scratch.read(&report).replace("\"version\": 1", "\"version\": 99"));
    scratch.run("quarantine list --vault vault").expect(1).says("newer release");
    for (file, skill) in [("tasks/3.ended", "tasks"), ("mirror/1.kept", "mirror")] {
        let file = format!("vault/state/versions/{file}");
        let sound = scratch.read(&file);
        scratch.write(&file, sound.replacen("\"version\":1", "\"version\":99", 1));
        scratch
            .run(&format!("skills history {skill} --vault vault"))
            .expect(2)
            .says("newer release");
        scratch.write(&file, sound);
    }
    let ledger = rusqlite::Connection::open(scratch.path("vault/state/ledger.sqlite")).unwrap();
    for (version, cause) in [(99, "newer release"), (1, "before the first release")] {
        ledger.pragma_update(None, "user_version", version).unwrap();
        scratch.run("audit log --vault vault").expect(2).says(cause);
    }
}
