//! Drops that are published together. The test holds the vault's lock until they have gathered.

use std::fs::{self, File};

use nix::sys::signal::Signal;

use super::drops::{Drops, Kind};
use super::reader::Reader;
use super::shim;
use crate::common::Scratch;
use crate::common::daemon::Daemon;

/// With one job, each drop but the last has another behind it, and so waits for a round.
fn start<'a>(scratch: &'a Scratch, faults: &[(&str, &str)]) -> Daemon<'a> {
    let settings = [("VAULT_SKILLS_JOBS", "1"), ("VAULT_SKILLS_LOG", "vault_skills=debug")];
    let daemon = shim::daemon(scratch, &[faults, &settings].concat());
    daemon.until(|| daemon.state() == 'Z' || scratch.read("log").contains("watching"));
    daemon
}

/// Has the drops come at once, and gives the vault's lock.
fn burst(scratch: &Scratch, daemon: &Daemon, deliver: impl FnOnce()) -> File {
    let lock = File::open(scratch.path("vault/state/vault.lock")).unwrap();
    lock.lock().unwrap();
    daemon.signal(Signal::SIGSTOP);
    daemon.until(|| matches!(daemon.state(), 'T' | 'Z'));
    deliver();
    daemon.signal(Signal::SIGCONT);
    lock
}

/// So many new skills come to share a round, with one more drop behind them.
fn gather(scratch: &Scratch, daemon: &Daemon, drops: &mut Drops, count: usize) {
    let _lock = burst(scratch, daemon, || (0..=count).for_each(|_| _ = drops.deliver(Kind::New)));
    let gathered = || scratch.read("log").matches("waits for a round").count();
    daemon.until(|| daemon.state() == 'Z' || gathered() == count);
}

#[test]
fn the_skills_of_a_round_share_one_index_and_each_has_its_entry() {
    let scratch = Scratch::new();
    let mut drops = Drops::new(&scratch);
    let daemon = start(&scratch, &[]);
    gather(&scratch, &daemon, &mut drops, 4);
    let ledger = drops.assert_settled(daemon);
    let serial_of = |name: &str| &ledger.iter().find(|it| it["name"] == name).unwrap()["serial"];
    let [first, others @ .., last] = [1, 2, 3, 4, 5].map(|it| serial_of(&format!("drop-{it}")));
    assert!(others.iter().all(|serial| *serial == first) && last != first, "{ledger:?}");
}

#[test]
fn of_two_skills_that_want_one_name_the_earlier_has_it() {
    let scratch = Scratch::new();
    let daemon = start(&scratch, &[]);
    let lock = burst(&scratch, &daemon, || {
        for folder in ["kit", "kit/notes", "notes", "other"] {
            scratch.skill(folder, "Take notes.");
        }
        for name in ["kit", "notes", "other"] {
            fs::rename(scratch.path(name), scratch.path("vault/inbound").join(name)).unwrap();
        }
    });
    daemon.until_logged("stays out of the round");
    drop(lock);

    daemon.until_inbound_is(&[]);
    assert_eq!(scratch.published(), ["kit", "other"]);
    assert_eq!(scratch.events("held")[0]["reasons"][0], "update.name-taken");
}

/// Gives the number of steps up to the first removal of a drop.
fn fault_each_step(fault: &str, calls: Option<&str>) -> usize {
    let fault_at = |step: usize| {
        let scratch = Scratch::new();
        let mut drops = Drops::new(&scratch);
        // So that the daemon's start takes few steps.
        drop(start(&scratch, &[]));
        let reader = Reader::start(&scratch);
        let step = step.to_string();
        let mut faults = vec![("FAULT_STEP", step.as_str()), ("FAULT_KIND", fault)];
        faults.extend(calls.map(|calls| ("FAULT_CALLS", calls)));
        let daemon = start(&scratch, &faults);
        gather(&scratch, &daemon, &mut drops, 3);
        daemon.until(|| daemon.state() == 'Z' || drops.waiting() == 0);
        drop(daemon);
        let log = scratch.read("log");
        let settled = std::panic::catch_unwind(|| drops.assert_settled_after_restart());
        assert!(settled.is_ok(), "{fault} at step {step}:\n{log}");
        reader.finish();
        log.lines().any(|line| line.contains("FAULT") && !line.contains(".vault-checking-"))
    };
    (1..).take_while(|&step| fault_at(step)).count()
}

#[test]
fn a_crash_or_a_failure_at_each_rename_of_a_round_leaves_one_outcome_for_each_drop() {
    for fault in ["kill", "fail"] {
        assert!(fault_each_step(fault, Some("rename")) >= 3, "{fault}");
    }
}

#[test]
#[ignore = "a soak"]
fn a_crash_or_a_failure_at_every_step_of_a_round_leaves_one_outcome_for_each_drop() {
    for fault in ["kill", "fail"] {
        let steps = fault_each_step(fault, None);
        assert!(steps > 40);
        println!("{fault}, a round: {steps} steps");
    }
}
