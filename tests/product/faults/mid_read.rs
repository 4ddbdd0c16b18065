//! A drop that changes between the daemon's look at a name and its opening of it.

use std::fs;
use std::io::Read;
use std::os::unix::fs::symlink;

use nix::sys::signal::Signal;

use super::shim;
use crate::common::{Scratch, manifest};

const DROP: &str = "vault/inbound/tasks";
const PRIVATE: &str = "Words from outside the drop.\n";

fn change_before_opening(name: &str, change: impl FnOnce(&Scratch)) -> Scratch {
    let scratch = Scratch::new();
    scratch.skill(DROP, "Sort them. See notes/a.txt.");
    ["a", "b"].iter().for_each(|it| scratch.write(&format!("{DROP}/notes/{it}.txt"), "Old.\n"));
    scratch.write("outside/a.txt", PRIVATE);
    let daemon = shim::daemon(&scratch, &[("FAULT_OPEN", name)]);
    daemon.until(|| daemon.state() == 'T');
    change(&scratch);
    daemon.signal(Signal::SIGCONT);
    daemon.until_inbound_is(&[]);
    drop(daemon);
    scratch
}

#[test]
fn a_drop_rewritten_in_mid_read_is_judged_once_and_whole() {
    // Whichever file is read second, the other has been read by then.
    for name in ["a.txt", "b.txt"] {
        let scratch = change_before_opening(name, |scratch| {
            ["a", "b"]
                .iter()
                .for_each(|it| scratch.write(&format!("{DROP}/notes/{it}.txt"), "Newer.\n"));
        });
        assert_eq!(scratch.ledger(), ["certified tasks"]);
        for file in ["a", "b"] {
            assert_eq!(
                scratch.read(&format!("vault/certified/tasks/notes/{file}.txt")),
                "Newer.\n"
            );
        }
    }
}

#[test]
fn a_file_or_folder_swapped_for_a_link_in_mid_read_is_not_followed() {
    for (name, place, target) in
        [("a.txt", "notes/a.txt", "outside/a.txt"), ("notes", "notes", "outside")]
    {
        let scratch = change_before_opening(name, |scratch| {
            fs::rename(scratch.path(DROP).join(place), scratch.path("taken")).unwrap();
            symlink(scratch.path(target), scratch.path(DROP).join(place)).unwrap();
        });
        assert_eq!(scratch.ledger(), ["blocked tasks"]);
        assert_eq!(scratch.read("outside/a.txt"), PRIVATE);
        let files = scratch.list("vault/quarantine");
        let original = fs::File::open(scratch.path("vault/quarantine").join(&files[1])).unwrap();
        let mut tar = String::new();
        flate2::read::GzDecoder::new(original).read_to_string(&mut tar).unwrap();
        assert!(tar.contains("Sort them.") && !tar.contains(PRIVATE));
    }
}

#[test]
fn bytes_that_change_before_they_are_read_back_are_withdrawn() {
    let scratch = Scratch::new();
    // Only the published copy has the name in capitals.
    scratch.write(&format!("{DROP}/skill.md"), manifest("tasks", "Sort them."));
    let daemon = shim::daemon(&scratch, &[("FAULT_OPEN", "SKILL.md")]);
    daemon.until(|| daemon.state() == 'T');
    scratch.write("vault/certified/tasks/SKILL.md", manifest("tasks", "Shuffle them."));
    daemon.signal(Signal::SIGCONT);
    daemon.until_inbound_is(&[]);
    assert_eq!(scratch.ledger(), ["held tasks"]);
    assert!(scratch.published().is_empty());
    assert!(scratch.read("log").contains("publish.check-failed"));
}
