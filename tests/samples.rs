//! What an earlier release stored must open whole. A sample is never edited: a new format gets
//! a new folder in `tests/samples/`.

mod common;

use std::fs;

use common::Scratch;
use serde_json::json;
use walkdir::WalkDir;

fn copy_of(version: &str) -> Scratch {
    let scratch = Scratch::new();
    let sample = format!("{}/tests/samples/{version}", env!("CARGO_MANIFEST_DIR"));
    for entry in WalkDir::new(&sample).min_depth(1) {
        let entry = entry.unwrap();
        let copy = scratch.path(entry.path().strip_prefix(&sample).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir(copy)
        } else {
            fs::copy(entry.path(), copy).map(drop)
        }
        .unwrap();
    }
    scratch
}

#[test]
fn version_1_opens_whole() {
    let scratch = copy_of("v1");
    scratch.audit().expect(0).says("1 verified");
    assert_eq!(scratch.certificate("meeting-summary")["rebuild"]["removed"]["link_title"], 1);
    assert_eq!(scratch.ledger(), ["certified meeting-summary", "blocked disk-cleaner"]);
    scratch
        .run("quarantine show disk-cleaner --config config.toml")
        .expect(0)
        .says("scripts/measure.sh:4:");
}

#[test]
fn version_1_can_be_written_to() {
    let scratch = copy_of("v1");
    // The sample's private key was not kept, so the vault starts again with a new one.
    fs::remove_file(scratch.path("vault/state/public.pem")).unwrap();
    assert_eq!(scratch.certify("vault/inbound/tasks.tar.gz").0, 0);
    let origin = json!({"kind": "fetched", "registry": "hub.example", "owner": "sample", "slug": "tasks", "version": "1.0.0"});
    assert_eq!(scratch.certificate("tasks")["origin"], origin);
    assert_eq!(scratch.ledger().len(), 3);
}

#[test]
fn a_format_from_a_later_release_is_refused_by_name() {
    let scratch = copy_of("v1");
    let report = format!("vault/quarantine/{}", scratch.list("vault/quarantine")[0]);
    scratch.write(&report, scratch.read(&report).replace("\"version\": 1", "\"version\": 99"));
    scratch.run("quarantine list --vault vault").expect(1).says("newer release");
    let ledger = rusqlite::Connection::open(scratch.path("vault/state/ledger.sqlite")).unwrap();
    ledger.pragma_update(None, "user_version", 99).unwrap();
    scratch.run("audit log --vault vault").expect(2).says("newer release");
}
