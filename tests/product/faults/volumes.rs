//! Volumes that fill up, turn read-only or vanish: real mounts, in a namespace of the test's own.

use std::process::Command;
use std::sync::mpsc;
use std::{env, thread};

use super::drops::{Drops, Kind};
use crate::common::daemon::Daemon;
use crate::common::rewording::scripted::{MODEL, honest_reply};
use crate::common::server::{Server, respond};
use crate::common::{Run, Scratch};

const INSIDE: &str = "FAULTS_IN_MOUNT_NAMESPACE";
/// The same folder as `vault/inbound`, whatever happens to that mount.
const INBOUND: &str = "disks/inbound/volume";
const FLAGS: &str = "--settle-ms 100 --rescan-seconds 1";

/// Runs the calling test again in a private mount namespace, where `test` gets a vault whose
/// volumes are each on a small disk.
fn with_disks(test: impl FnOnce(&Scratch)) {
    if env::var_os(INSIDE).is_some() {
        let scratch = Scratch::new();
        for volume in ["inbound", "certified", "quarantine", "state"] {
            let script = "mkdir -p disks/$1 vault/$1; mount -t tmpfs -o size=2m disk disks/$1
                          mkdir disks/$1/volume; mount --bind disks/$1/volume vault/$1";
            sh(&scratch, script, volume);
        }
        return test(&scratch);
    }
    let unshare = || {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount"]);
        command
    };
    if !unshare().arg("true").status().is_ok_and(|status| status.success()) {
        assert!(env::var_os("CI").is_none(), "this user cannot make a mount namespace");
        return eprintln!("skipped: this user cannot make a mount namespace");
    }
    // Only from outside can the folders under the mounts be removed.
    let outer = Scratch::new();
    let mut again = unshare();
    again.arg(env::current_exe().unwrap()).args(["--exact", thread::current().name().unwrap()]);
    Run::of(again.env(INSIDE, "1").env("TMPDIR", outer.path(""))).expect(0).says("1 passed");
}

fn sh(scratch: &Scratch, script: &str, volume: &str) {
    let mut shell = Command::new("sh");
    Run::of(shell.args(["-ec", script, "sh", volume]).current_dir(scratch.path(""))).expect(0);
}

/// While a volume is faulty its drops wait and the log says why. Afterwards they go through.
fn waits_out(fault: &str, cure: &str, causes: &[&str]) {
    with_disks(|scratch| {
        let mut drops = Drops::through(scratch, INBOUND);
        let daemon = Daemon::start(scratch, FLAGS);
        drops.deliver(Kind::Update);
        daemon.until_inbound_is(&[]);
        for (volume, kind) in [
            ("certified", Kind::Update),
            ("quarantine", Kind::Blocked),
            ("state", Kind::Update),
            ("state", Kind::Blocked),
        ] {
            let before = scratch.ledger();
            let served = "disks/certified/volume/tasks/SKILL.md";
            let version = scratch.read(served);
            sh(scratch, fault, volume);
            let name = drops.deliver(kind);
            daemon.until(|| {
                let says_why = |line: &str| causes.iter().any(|it| line.contains(it));
                scratch.read("log").lines().any(|line| line.ends_with(&name) && says_why(line))
            });
            assert_eq!((drops.waiting(), scratch.read(served)), (1, version));
            sh(scratch, cure, volume);
            daemon.until_inbound_is(&[]);
            assert_eq!(scratch.ledger().len(), before.len() + 1);
        }
        drops.assert_settled(daemon);
    });
}

#[test]
fn a_drop_waits_for_room_on_a_full_disk() {
    let fill = "! cat /dev/zero >disks/$1/filler";
    waits_out(fill, "rm disks/$1/filler", &["No space left", "disk is full"]);
}

const READ_ONLY: &str = "mount --bind -o ro vault/$1 vault/$1";
const UNMOUNT: &str = "umount --lazy vault/$1";

#[test]
fn a_drop_waits_for_a_read_only_volume() {
    waits_out(READ_ONLY, UNMOUNT, &["Read-only file system"]);
}

#[test]
fn a_vault_of_the_last_release_is_read_from_a_read_only_mount() {
    with_disks(|_| {
        let scratch = Scratch::of_released_vault();
        sh(&scratch, READ_ONLY, ".");
        scratch.assert_reads_as_released();
        scratch.run("keys resign --vault vault").expect(2).says("Read-only file system");
    });
}

#[test]
fn nothing_is_written_beneath_a_volume_that_has_vanished() {
    let back = r#"if ls -A vault/$1 | grep -v ^daemon; then exit 1; fi; mount --bind disks/$1/volume vault/$1"#;
    waits_out(UNMOUNT, back, &["is no longer mounted"]);
}

#[test]
fn no_original_is_kept_beneath_a_volume_that_vanished_during_the_rebuild() {
    with_disks(|scratch| {
        let (stall, stalled) = mpsc::channel::<()>();
        let model = Server::start(move |request, _, stream| {
            // Returns once the sender is gone.
            let _ = stalled.recv();
            respond(stream, "200 OK", honest_reply(request))
        });
        scratch.skill("vault/inbound/a", "If the list is missing, show the result to the user.");
        let mut watch = scratch.command(&format!("watch --vault vault {FLAGS}"));
        watch.envs([("CDR_MODEL", MODEL), ("CDR_ENDPOINT", &model.url)]);
        watch.env("VAULT_SKILLS_MODEL_STORE", scratch.path("models"));
        let daemon = Daemon::of(scratch, watch);
        daemon.until(|| !model.requests().is_empty());

        sh(scratch, "umount --lazy vault/$1", "state");
        drop(stall);
        daemon.until_logged("will try again");
        assert!(scratch.list("vault/state").iter().all(|name| name.starts_with("daemon.")));
        sh(scratch, "mount --bind disks/$1/volume vault/$1", "state");
        daemon.until_inbound_is(&[]);
        assert_eq!(scratch.ledger(), ["certified a"]);
    });
}

#[test]
fn a_drop_that_cannot_be_removed_gets_one_verdict_and_goes_when_it_can() {
    with_disks(|scratch| {
        let mut drops = Drops::through(scratch, INBOUND);
        drops.deliver(Kind::Collection);
        sh(scratch, READ_ONLY, "inbound");
        Daemon::start(scratch, FLAGS).until_logged("cannot remove it");
        let daemon = Daemon::start(scratch, FLAGS);
        daemon.until_logged("cannot remove it");
        sh(scratch, UNMOUNT, "inbound");
        drops.assert_settled(daemon);
    });
}

#[test]
fn drops_are_found_in_an_inbound_that_vanished_and_came_back() {
    with_disks(|scratch| {
        let mut drops = Drops::through(scratch, INBOUND);
        let daemon = Daemon::start(scratch, FLAGS);
        sh(scratch, "umount --lazy vault/$1; rmdir vault/$1", "inbound");
        drops.deliver(Kind::New);
        daemon.until_logged("the rescan failed");
        sh(scratch, "mkdir vault/$1; mount --bind disks/$1/volume vault/$1", "inbound");
        drops.assert_settled(daemon);
    });
}
