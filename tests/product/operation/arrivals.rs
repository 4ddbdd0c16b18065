//! The order of drops, and copies that are not yet whole.

use std::io::Write;

use super::*;
use crate::common::daemon::Daemon;

fn add_slow_files(scratch: &Scratch, folder: &str) {
    for number in 0..20 {
        let script =
            format!("total = {number}\n{}", "total = total + len(str(total))\n".repeat(300));
        scratch.write(&format!("{folder}/step{number}.py"), script);
    }
}

fn sources(scratch: &Scratch) -> Vec<String> {
    scratch.events("certified").iter().map(|it| it["source"].as_str().unwrap().into()).collect()
}

#[test]
fn a_backlog_takes_effect_in_the_order_that_it_arrived() {
    let scratch = Scratch::new();
    for folder in ["z", "m", "y", "a"] {
        scratch.deliver(folder, "tasks", &format!("Take list {folder}."));
    }
    Daemon::start(&scratch, "--settle-ms 50 --jobs 4").until_inbound_is(&[]);
    assert_eq!(sources(&scratch), ["z", "m", "y", "a"]);
    assert_eq!(scratch.body("tasks"), "Take list a.");
}

#[test]
fn a_slow_drop_holds_up_a_later_one_of_its_name() {
    let scratch = Scratch::new();
    let daemon = Daemon::start(&scratch, "--jobs 3");
    add_slow_files(&scratch, "old");
    scratch.deliver("old", "tasks", "First.");
    scratch.deliver("new", "tasks", "Second.");
    daemon.until_inbound_is(&[]);
    assert_eq!(sources(&scratch), ["old", "new"]);
    assert!(scratch.read("log").contains("version 2 (local) replaces version 1 (local)"));
}

#[test]
fn a_copy_that_is_settling_holds_up_only_later_drops_of_its_name() {
    let scratch = Scratch::new();
    let daemon = Daemon::start(&scratch, "--settle-ms 3600000");
    daemon.until(|| scratch.on_vault("health").code == 0);
    scratch.write("vault/inbound/copied/SKILL.md", manifest("tasks", "First."));
    scratch.deliver("renamed", "tasks", "Second.");
    scratch.deliver("other", "notes", "Take notes.");
    daemon.until_inbound_is(&["copied", "renamed"]);
    assert_eq!(scratch.published(), ["notes"]);

    fs::remove_dir_all(scratch.path("vault/inbound/copied")).unwrap();
    daemon.until_inbound_is(&[]);
    assert_eq!(scratch.body("tasks"), "Second.");
}

#[test]
fn output_says_whether_a_skill_is_new_or_replaces_a_version() {
    let scratch = Scratch::new();
    scratch.submit("tasks", "First.").expect(0).says("new in service: version 1 (local)");
    scratch
        .submit("tasks", "Second.")
        .expect(0)
        .says("version 2 (local) replaces version 1 (local)");
    scratch.skill("tasks", "Third.");
    assert_eq!(scratch.certify("tasks").1["publication"]["replaces"]["version"], 2);
}

#[test]
fn a_folder_that_names_a_file_that_it_lacks_gets_longer_to_settle() {
    let scratch = Scratch::new();
    let daemon = Daemon::start(&scratch, "--settle-ms 1500");
    scratch.skill("vault/inbound/tasks", "Run `scripts/sort.py`.");
    daemon.publish_new("whole");
    assert_eq!(scratch.published(), ["whole"]);
    scratch.write("vault/inbound/tasks/scripts/sort.py", "print(sorted([2, 1]))\n");
    daemon.until_inbound_is(&[]);
    assert_eq!(scratch.ledger(), ["certified whole", "certified tasks"]);
    assert_eq!(scratch.list("vault/certified/tasks/scripts"), ["sort.py"]);
}

#[test]
fn an_update_that_has_lost_a_file_which_it_still_names_is_held() {
    let scratch = Scratch::new();
    scratch.write("tasks/scripts/sort.py", "print(sorted([2, 1]))\n");
    scratch.submit("tasks", "Run `scripts/sort.py`.").expect(0);
    scratch.sh("rm -r tasks/scripts");
    let half = scratch.submit("tasks", "Now run `scripts/sort.py`.").expect(1);
    half.says("update.lost-file").says("cause: scripts/sort.py");
    assert_eq!(scratch.list("vault/certified/tasks/scripts"), ["sort.py"]);

    scratch.submit("tasks", "Sort them by hand.").expect(0);
    assert_eq!(scratch.list("vault/certified/tasks/scripts"), [""; 0]);
}

#[test]
fn a_drop_renamed_in_with_a_file_still_open_waits_for_its_last_write() {
    let scratch = Scratch::new();
    let daemon = Daemon::start(&scratch, "--settle-ms 50");
    scratch.skill("tasks", "First.");
    let mut open = fs::File::options().append(true).open(scratch.path("tasks/SKILL.md")).unwrap();
    scratch.move_in("tasks");
    ["one", "two"].into_iter().for_each(|name| daemon.publish_new(name));
    open.write_all(b"\nLast.\n").unwrap();
    drop(open);
    daemon.until_inbound_is(&[]);
    assert_eq!(scratch.body("tasks"), "First.\n\nLast.");
    assert_eq!(sources(&scratch), ["one", "two", "tasks"]);
}

#[test]
fn a_drop_that_is_only_held_open_keeps_its_place() {
    let scratch = Scratch::new();
    let daemon = Daemon::start(&scratch, "--settle-ms 50");
    scratch.write("old/SKILL.md", manifest("tasks", "First."));
    let open = fs::File::options().append(true).open(scratch.path("old/SKILL.md")).unwrap();
    scratch.move_in("old");
    scratch.deliver("new", "tasks", "Second.");
    daemon.publish_new("other");
    drop(open);
    daemon.until_inbound_is(&[]);
    assert_eq!(sources(&scratch), ["other", "old", "new"]);
}
