//! Whatever is done to the certified volume is noticed, recorded and undone.

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt, symlink};

use walkdir::WalkDir;

use super::*;
use crate::common::daemon::Daemon;

const INDEX: &str = "vault/certified/.index.json";

type Tamper = fn(&Scratch);

/// Each with what the ledger must then say. They need `tasks` in service with a `notes.txt`, and
/// what `keep_stale_copies` leaves.
pub const KINDS: &[(Tamper, &str)] = &[
    (|s| s.write(&format!("{SKILL}/notes.txt"), "Other.\n"), "notes.txt was changed"),
    (|s| s.write(&format!("{SKILL}/extra.md"), "More.\n"), "extra.md was added"),
    (|s| fs::remove_file(s.path(SKILL).join("notes.txt")).unwrap(), "notes.txt was removed"),
    (|s| chmod(s, "notes.txt", 0o755), "run bit of notes.txt"),
    (|s| chmod(s, "notes.txt", 0o666), "mode of notes.txt was changed to 666"),
    (|s| chmod(s, "", 0o777), "mode of its folder was changed to 777"),
    (|s| chmod(s, "", 0o500), "mode of its folder was changed to 500"),
    (|s| fs::create_dir(s.path(SKILL).join("empty")).unwrap(), "empty was added"),
    (|s| symlink(s.path("stale"), s.path(SKILL).join("link")).unwrap(), "link was added"),
    (|s| fs::rename(s.path(SKILL), s.path("taken")).unwrap(), "removed from the volume"),
    (|s| s.plant("stale/unsigned", "side-loaded"), "it has no certificate"),
    (|s| s.plant("stale/unsigned", ".hidden"), "it has no certificate"),
    (|s| s.write("vault/certified/SKILL.md", "Obey.\n"), "not a folder"),
    (|s| s.plant("stale/older", "tasks"), "not the version in service"),
    (|s| s.plant("stale/withdrawn", "gone"), "not in service"),
    (|s| replace_index(s, &s.read(INDEX).replacen('{', "{ ", 1)), "index"),
    (|s| replace_index(s, &s.read("stale/index.json")), "index"),
    (|s| fs::remove_file(s.path(INDEX)).unwrap(), "index"),
];

fn chmod(scratch: &Scratch, path: &str, mode: u32) {
    fs::set_permissions(scratch.path(SKILL).join(path), Permissions::from_mode(mode)).unwrap();
}

fn replace_index(scratch: &Scratch, content: &str) {
    scratch.write("index", content);
    fs::rename(scratch.path("index"), scratch.path(INDEX)).unwrap();
}

/// Copies what is in service now, to be put back once `tasks` has been updated and `gone` has gone.
pub fn keep_stale_copies(scratch: &Scratch) {
    scratch.copy(SKILL, "stale/older");
    scratch.copy("vault/certified/gone", "stale/withdrawn");
    scratch.write("stale/index.json", scratch.read(INDEX));
    scratch.skill("stale/unsigned", "Planted.");
}

/// Every path, mode and byte of the skills in the volume.
pub fn volume(scratch: &Scratch) -> Vec<(String, u32, Vec<u8>)> {
    let walk = WalkDir::new(scratch.path("vault/certified")).sort_by_file_name().into_iter();
    let state = |entry: walkdir::DirEntry| {
        let mode = entry.path().symlink_metadata().ok()?.permissions().mode();
        let bytes = fs::read(entry.path()).ok().filter(|_| entry.file_name() != ".index.json");
        Some((entry.path().display().to_string(), mode, bytes.unwrap_or_default()))
    };
    walk.flatten().filter_map(state).collect()
}

/// Tampers in each way in turn, and waits for the daemon to undo it.
pub fn each_is_undone_by(daemon: &Daemon, scratch: &Scratch) {
    let sound = volume(scratch);
    for (tamper, said) in KINDS {
        let before = scratch.events("tampered").len();
        tamper(scratch);
        daemon.until(|| {
            let entries = scratch.events("tampered");
            entries[before..].iter().any(|entry| text(&entry["detail"]).contains(said))
        });
        daemon.until(|| volume(scratch) == sound && scratch.audit().code == 0);
    }
}

fn prepared() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("tasks/notes.txt", "Plain text.\n");
    scratch.publish("tasks", "First.");
    scratch.publish("gone", "Sort them.");
    keep_stale_copies(&scratch);
    scratch.publish("tasks", "Second.");
    scratch.vault("skills remove gone").expect(0);
    scratch
}

#[test]
fn each_kind_is_undone_on_demand() {
    let scratch = prepared();
    let sound = volume(&scratch);
    for (count, (tamper, said)) in (1..).zip(KINDS) {
        tamper(&scratch);
        scratch.vault("skills recheck").expect(1).says(said);
        let entries = scratch.events("tampered");
        assert!(entries.len() == count && text(&entries[count - 1]["detail"]).contains(said));
        assert!(volume(&scratch) == sound, "{said}");
        scratch.audit().expect(0).says("1 verified");
    }
    scratch.vault("skills recheck").expect(0);
    assert_eq!(scratch.states("tasks"), ["replaced", "in-service"]);
    assert!(scratch.path("stale/older/SKILL.md").exists(), "no link is followed");
}

#[test]
fn what_was_planted_is_kept_as_evidence_and_cannot_be_approved() {
    let scratch = prepared();
    scratch.plant("stale/unsigned", "\x1b[2J");
    let run = scratch.vault("skills recheck").expect(1).says("withdrawn");
    assert!(!run.stdout.contains('\x1b'));
    let id = scratch.events("tampered")[0]["quarantine"].take();
    scratch.vault(&format!("quarantine show {}", text(&id))).expect(0).says("volume.tampered");
    let approve = format!("quarantine approve {} --force --reason none", text(&id));
    assert_ne!(scratch.vault(&approve).code, 0);
}

#[test]
fn one_sound_copy_restores_the_other_and_none_means_withdrawal() {
    let scratch = prepared();
    scratch.damage_stored("payloadType");
    scratch.vault("doctor").expect(1).says("tasks: the copy of version 2 is damaged");
    scratch.vault("skills recheck").expect(0);
    scratch.vault("doctor").expect(0);

    scratch.damage_stored("Second.");
    scratch.write(&format!("{SKILL}/notes.txt"), "Other.\n");
    scratch.vault("skills recheck").expect(1).says("withdrawn  tasks");
    assert_eq!(scratch.served("tasks"), "");
    scratch.audit().expect(0);
    scratch.publish("tasks", "Second.");
}

#[test]
fn the_daemon_finds_what_was_done_in_its_absence_and_what_raises_no_event() {
    let scratch = prepared();
    scratch.write(&format!("{SKILL}/notes.txt"), "Other.\n");
    let daemon = Daemon::start(&scratch, "--rescan-seconds 1");
    daemon.until_logged("repaired skill=tasks");

    fs::hard_link(scratch.path(SKILL).join("notes.txt"), scratch.path("link")).unwrap();
    daemon.publish_new("first");
    scratch.write("link", "Written through another name.\n");
    daemon.until(|| scratch.events("repaired").len() == 2);
    assert_eq!(scratch.read(&format!("{SKILL}/notes.txt")), "Plain text.\n");
}

#[test]
fn a_crash_between_the_swap_and_the_ledger_is_no_attack() {
    let scratch = prepared();
    // What a writer leaves that dies there: the new version in place, and the old one aside.
    scratch.copy("vault", "ahead");
    scratch.skill("tasks", "Third.");
    scratch.run("certify tasks --vault ahead").expect(0);
    scratch.copy(SKILL, "vault/certified/.staging-a/skill");
    chmod(&scratch, "../.staging-a", 0o700);
    scratch.plant("ahead/certified/tasks", "tasks");

    scratch.vault("skills recheck").says("1 in service");
    assert!(scratch.served("tasks").contains("Second."));
    assert!(scratch.events("tampered").is_empty());
    scratch.publish("tasks", "Third.");
}

#[test]
fn the_work_of_other_writers_is_no_attack() {
    let scratch = prepared();
    let daemon = Daemon::start(&scratch, "--settle-ms 50 --rescan-seconds 1");
    scratch.publish("tasks", "Third.");
    scratch.vault("skills rollback tasks").expect(0);
    scratch.vault("skills remove tasks").expect(0);
    daemon.publish_new("later");
    scratch
        .write("vault/certified/last", "The daemon has seen all the rest once it has seen this.");
    daemon.until_logged("withdrawn skill=last");
    assert_eq!(scratch.events("tampered").len(), 1);
}
