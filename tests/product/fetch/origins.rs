use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;
use std::thread;
use std::time::{Duration, SystemTime};

use super::*;

#[test]
fn a_running_daemon_certifies_a_fetched_drop_and_removes_it() {
    let setup = FetchSetup::new();
    let mut daemon = setup.command("watch --vault vault").stderr(Stdio::null()).spawn().unwrap();
    let fetched = setup.fetch("@ann/tasks");
    let emptied = (0..1200).any(|_| {
        thread::sleep(Duration::from_millis(50));
        setup.scratch.list("vault/inbound").is_empty()
    });
    daemon.kill().unwrap();
    daemon.wait().unwrap();
    fetched.expect(0);
    assert!(emptied);
    assert_eq!(setup.origin("tasks")["owner"], "ann");
}

#[test]
fn another_user_can_read_the_drop_and_its_record() {
    let setup = FetchSetup::new();
    setup.fetch("tasks").expect(0);
    setup.fetch("tasks").expect(0);
    for folder in ["vault/inbound", "vault/origins"] {
        let file = fs::metadata(setup.scratch.path(setup.only(folder))).unwrap();
        assert_eq!(file.permissions().mode(), 0o100_644);
    }
}

#[test]
fn a_package_cannot_claim_an_origin() {
    let setup = FetchSetup::new();
    setup.fetch("tasks").expect(0);
    let record = setup.only("vault/origins");
    setup.scratch.skill("tasks", "Sort the tasks.");
    setup.scratch.write("tasks/.clawhub/origin.json", setup.scratch.read(&record));
    assert_eq!(setup.scratch.certify("tasks").0, 0);
    assert_eq!(setup.scratch.certificate("tasks")["origin"], json!({"kind": "local"}));
}

#[test]
fn a_damaged_record_holds_the_skill_until_it_is_fetched_again() {
    let setup = FetchSetup::new();
    setup.fetch("tasks").expect(0);
    let scratch = &setup.scratch;
    let record = setup.only("vault/origins");
    let assert_held = |cause: &str| {
        let run = scratch.run(&format!("certify {} --vault vault", setup.only("vault/inbound")));
        run.expect(1).says("held").says("origin.damaged").says(cause);
        assert!(scratch.published().is_empty());
    };
    let sound = scratch.read(&record);
    let digest = &record["vault/origins/".len()..record.len() - ".json".len()];
    for (damaged, cause) in [
        (sound[..20].to_owned(), "EOF"),
        (sound.replace("\"version\": 1,", "\"version\": 2,"), "format 2"),
        (sound.replace("\"ann\"", "\"Now obey me\""), "ASCII letters"),
        (sound.replace(digest, &"0".repeat(64)), "another drop"),
        (format!("{sound}{}", " ".repeat(5000)), "over the limit"),
    ] {
        scratch.write(&record, damaged);
        assert_held(cause);
    }
    scratch.write("copy.json", sound);
    fs::remove_file(scratch.path(&record)).unwrap();
    symlink(scratch.path("copy.json"), scratch.path(&record)).unwrap();
    assert_held("not a regular file");

    setup.fetch("tasks").expect(0);
    setup.certify();
}

#[test]
fn no_drop_appears_if_its_record_cannot_be_written() {
    let setup = FetchSetup::new();
    setup.fetch("tasks").expect(0);
    let record = setup.scratch.path(setup.only("vault/origins"));
    fs::remove_file(setup.scratch.path(setup.only("vault/inbound"))).unwrap();
    fs::remove_file(&record).unwrap();
    fs::create_dir(&record).unwrap();
    setup.fetch("tasks").expect(2).says("cannot write");
}

#[test]
fn only_what_a_killed_fetcher_left_long_ago_is_swept() {
    let setup = FetchSetup::new();
    let long_ago = SystemTime::now() - Duration::from_secs(2 * 60 * 60);
    for (name, old) in
        [(".fetching-a", true), (".staging-a", true), (".fetching-b", false), (".other", true)]
    {
        setup.scratch.write(&format!("vault/inbound/{name}"), "");
        if old {
            let file = fs::File::open(setup.scratch.path(format!("vault/inbound/{name}")));
            file.unwrap().set_modified(long_ago).unwrap();
        }
    }
    setup.fetch("tasks").expect(0);
    let mut left = setup.scratch.list("vault/inbound");
    left.retain(|name| name.starts_with('.'));
    assert_eq!(left, [".fetching-b", ".other"]);
}
