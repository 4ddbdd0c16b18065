//! The commands that only read need no private key, and change nothing.

use super::*;

const READERS: &[&str] = &[
    "status",
    "report --html",
    "quarantine list",
    "quarantine show pending",
    "quarantine prune --older-than 1d --dry-run",
    "skills list",
    "skills history tasks",
    "skills diff tasks",
    "skills diff tasks --case pending",
    "skills hosts",
    "audit log",
    "audit checkpoint",
    "keys show",
];

/// Each path with its size and time of change.
fn files(scratch: &Scratch) -> String {
    scratch.shell(&[], "find vault -printf '%p %s %C@\\n' | sort").expect(0).stdout
}

#[test]
fn they_work_without_the_key_and_write_nothing_in_either_format() {
    for is_upgraded in [false, true] {
        let scratch = Scratch::of_released_vault();
        fs::create_dir(scratch.path("vault/inbound")).unwrap();
        if is_upgraded {
            scratch.vault("keys resign").expect(0);
        }
        fs::remove_file(scratch.path("vault/state/private.pem")).unwrap();
        let before = files(&scratch);
        for command in READERS {
            assert_eq!(scratch.vault(command).expect(0).stderr, "", "{command}");
        }
        assert_eq!(files(&scratch), before);
    }
}

#[test]
fn none_makes_a_key_for_a_vault_that_has_none() {
    let scratch = Scratch::of_sample("release-0.1.0");
    fs::remove_file(scratch.path("vault/state/public.pem")).unwrap();
    let before = files(&scratch);
    READERS.iter().for_each(|command| drop(scratch.vault(command)));
    assert_eq!(files(&scratch), before);
}

#[test]
fn the_version_in_service_is_shown_though_its_copy_is_missing() {
    let scratch = Scratch::new();
    scratch.publish("tasks", "First.");
    scratch.publish("tasks", "Second.");
    scratch.lose_version("tasks", 2);
    assert_eq!(scratch.states("tasks"), ["replaced", "in-service"]);
    scratch.vault("skills diff tasks").expect(0).says("-First.\n+Second.");
}
