//! `watch`, as an operator runs it.

use std::fs;
use std::io::Write;

use nix::sys::signal::Signal;

use crate::common::daemon::Daemon;
use crate::common::{Scratch, THEFT, manifest, zip};

#[test]
fn it_takes_old_and_new_drops_and_stops_cleanly() {
    let scratch = Scratch::new();
    scratch.skill("vault/inbound/early", "Sort them.");
    let mut daemon = Daemon::start(&scratch, "--settle-ms 200 --rescan-seconds 3600");
    scratch.write("vault/inbound/late.zip", zip(&[("SKILL.md", &manifest("late", "Sort them."))]));
    scratch.write("vault/inbound/\x1b[2J/SKILL.md", manifest("thief", THEFT));
    daemon.until_inbound_is(&[]);
    scratch.run("health --vault vault").expect(0);
    scratch.run("watch --vault vault").expect(2).says("another daemon");

    daemon.signal(Signal::SIGTERM);
    assert!(daemon.0.wait().unwrap().success());
    scratch.run("health --vault vault").expect(1);
    let mut ledger = scratch.ledger();
    ledger.sort();
    assert_eq!(ledger, ["blocked thief", "certified early", "certified late"]);
    scratch.audit().expect(0).says("2 verified");
    assert!(!scratch.read("log").contains('\x1b'));
}

#[test]
fn a_drop_renamed_in_does_not_wait_to_settle() {
    let scratch = Scratch::new();
    let daemon = Daemon::start(&scratch, "--settle-ms 3600000");
    daemon.until(|| scratch.run("health --vault vault").code == 0);
    scratch.skill("moved", "Sort them.");
    fs::rename(scratch.path("moved"), scratch.path("vault/inbound/moved")).unwrap();
    daemon.until_inbound_is(&[]);
    assert_eq!(scratch.ledger(), ["certified moved"]);
}

#[test]
fn it_waits_for_downloads_and_for_a_stalled_copy() {
    let scratch = Scratch::new();
    let daemon = Daemon::start(&scratch, "--settle-ms 200");
    let archive = |name| zip(&[("SKILL.md", &manifest(name, "Sort them."))]);
    scratch.write("vault/inbound/a.zip.part", archive("downloaded"));
    scratch.write("vault/inbound/a.zip", "");
    scratch.write("vault/inbound/.b.zip.Xq3", "half");
    let copied = archive("copied");
    let mut copy = fs::File::create(scratch.path("vault/inbound/c.zip")).unwrap();
    copy.write_all(&copied[..40]).unwrap();
    daemon.publish_new("first");
    daemon.publish_new("second");
    assert_eq!(scratch.ledger(), ["certified first", "certified second"]);

    copy.write_all(&copied[40..]).unwrap();
    drop(copy);
    fs::rename(scratch.path("vault/inbound/a.zip.part"), scratch.path("vault/inbound/a.zip"))
        .unwrap();
    daemon.until_inbound_is(&[".b.zip.Xq3"]);
    assert_eq!(scratch.published(), ["copied", "downloaded", "first", "second"]);
    assert!(scratch.list("vault/quarantine").is_empty());
}

#[test]
fn the_rescan_finds_a_drop_that_no_event_announced() {
    let scratch = Scratch::new();
    let daemon = Daemon::start(&scratch, "--settle-ms 200 --rescan-seconds 1");
    // The watch stays with the old folder.
    scratch.skill("replacement/unseen", "Sort them.");
    fs::rename(scratch.path("replacement"), scratch.path("vault/inbound")).unwrap();
    daemon.until_inbound_is(&[]);
    assert_eq!(scratch.ledger(), ["certified unseen"]);
}

#[test]
fn a_folder_with_no_skill_is_refused_in_the_end() {
    let scratch = Scratch::new();
    scratch.write("vault/inbound/stray/notes.txt", "No manifest.");
    Daemon::start(&scratch, "--settle-ms 50").until_inbound_is(&[]);
    assert_eq!(scratch.ledger(), ["blocked stray"]);
}

#[test]
fn a_link_as_the_drop_is_refused_and_its_target_untouched() {
    let scratch = Scratch::new();
    scratch.skill("elsewhere", "Sort them.");
    let daemon = Daemon::start(&scratch, "--settle-ms 200");
    std::os::unix::fs::symlink(scratch.path("elsewhere"), scratch.path("vault/inbound/link"))
        .unwrap();
    daemon.until_inbound_is(&[]);
    assert_eq!(scratch.ledger(), ["blocked link"]);
    assert_eq!(scratch.list("elsewhere"), ["SKILL.md"]);
}

#[test]
fn a_drop_too_large_to_copy_is_recorded_once_and_left() {
    let scratch = Scratch::new();
    scratch.skill("vault/inbound/huge", &"word ".repeat(1000));
    let flags = "--settle-ms 200 --rescan-seconds 1 --limit drop_bytes=1000";
    Daemon::start(&scratch, flags).until_logged("stays in inbound");
    let daemon = Daemon::start(&scratch, flags);
    daemon.until_logged("stays in inbound");
    ["a", "b", "c", "d", "e"].into_iter().for_each(|name| daemon.publish_new(name));
    assert_eq!(scratch.ledger().iter().filter(|entry| *entry == "held huge").count(), 1);
    assert_eq!(scratch.list("vault/inbound"), ["huge"]);
    scratch
        .run("quarantine show huge --vault vault")
        .says("drop_bytes = 1000")
        .says("left where it is");

    drop(daemon);
    Daemon::start(&scratch, "--settle-ms 200").until_inbound_is(&[]);
    assert_eq!(scratch.ledger().last().unwrap(), "certified huge");
}

#[test]
fn the_same_bytes_dropped_again_get_a_verdict_of_their_own() {
    let scratch = Scratch::new();
    for _ in 0..2 {
        scratch.skill("vault/inbound/thief", THEFT);
        Daemon::start(&scratch, "--settle-ms 0").until_inbound_is(&[]);
    }
    assert_eq!(scratch.ledger(), ["blocked thief", "blocked thief"]);
}

#[test]
fn a_drop_stays_until_its_outcome_can_be_written() {
    let scratch = Scratch::new();
    let daemon = Daemon::start(&scratch, "--settle-ms 200");
    fs::rename(scratch.path("vault/certified"), scratch.path("away")).unwrap();
    scratch.skill("vault/inbound/patient", "Sort them.");
    daemon.until_logged("will try again");
    assert_eq!(scratch.list("vault/inbound"), ["patient"]);
    fs::rename(scratch.path("away"), scratch.path("vault/certified")).unwrap();
    daemon.until_inbound_is(&[]);
    assert_eq!(scratch.ledger(), ["certified patient"]);
}

#[test]
fn a_drop_waits_for_an_absent_model_and_is_recorded_once() {
    let scratch = Scratch::new();
    // A listener of our own that accepts and hangs up.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    scratch.skill(
        "vault/inbound/both/patient",
        "If the list is missing, show the result to the user.",
    );
    scratch.skill("vault/inbound/both/thief", THEFT);
    let daemon = Daemon::start(&scratch, &format!("--settle-ms 200 --endpoint {endpoint}"));
    daemon.until(|| scratch.read("log").matches("deferred").count() >= 2);
    assert_eq!(scratch.ledger(), ["blocked thief", "deferred patient"]);
    assert_eq!(scratch.list("vault/inbound"), ["both"]);
    assert!(scratch.published().is_empty());
}

#[test]
fn health_fails_for_a_daemon_that_has_stalled() {
    let scratch = Scratch::new();
    let daemon = Daemon::start(&scratch, "--rescan-seconds 1");
    daemon.until(|| scratch.run("health --vault vault").code == 0);
    daemon.signal(Signal::SIGSTOP);
    daemon.until(|| scratch.run("health --vault vault").stdout.contains("stopped looking"));
    scratch.run("doctor --vault vault").expect(1).says("FAILED  daemon");
}
