//! A crash or a failed call at each step of a drop's way, in a fresh vault each time.

use super::drops::{Drops, Kind};
use super::reader::Reader;
use super::shim;
use crate::common::Scratch;

/// Gives the number of steps. `calls` limits them to those named.
fn fault_each_step(kind: Kind, fault: &str, calls: Option<&str>) -> usize {
    let fault_at = |step: usize| {
        let scratch = Scratch::new();
        let mut drops = Drops::new(&scratch);
        let reader = Reader::start(&scratch);
        // A new skill meets a vault that has yet to make its key and ledger.
        if matches!(kind, Kind::Update) {
            drops.deliver(kind);
            drops.assert_settled_after_restart();
        }
        drops.deliver(kind);
        let step = step.to_string();
        let mut faults = vec![("FAULT_STEP", step.as_str()), ("FAULT_KIND", fault)];
        faults.extend(calls.map(|calls| ("FAULT_CALLS", calls)));
        let daemon = shim::daemon(&scratch, &faults);
        let injected = || scratch.read("log").contains("FAULT");
        daemon.until(|| {
            daemon.state() == 'Z'
                || scratch.list("vault/inbound").is_empty()
                || (injected() && drops.waiting() == 0)
        });
        drop(daemon);
        let injected = injected();
        let log = scratch.read("log");
        let settled = std::panic::catch_unwind(|| drops.assert_settled_after_restart());
        assert!(settled.is_ok(), "{kind:?}, {fault} at step {step}:\n{log}");
        reader.finish();
        injected
    };
    (1..).take_while(|&step| fault_at(step)).count()
}

#[test]
fn a_crash_at_each_rename_of_an_update_leaves_one_outcome() {
    // The swap, the index, and two in the removal of the drop.
    assert!(fault_each_step(Kind::Update, "kill", Some("renameat2")) >= 4);
}

#[test]
fn a_failure_at_each_rename_of_an_update_leaves_one_outcome() {
    assert!(fault_each_step(Kind::Update, "fail", Some("renameat2")) >= 4);
}

#[test]
fn a_crash_before_a_stopped_drop_is_removed_does_not_stop_it_twice() {
    assert!(fault_each_step(Kind::Blocked, "kill", Some("rename")) >= 2);
}

fn fault_every_kind_of_drop(fault: &str) {
    for kind in [Kind::New, Kind::Update, Kind::Blocked] {
        let steps = fault_each_step(kind, fault, None);
        assert!(steps > 40);
        println!("{fault}, {kind:?}: {steps} steps");
    }
}

#[test]
#[ignore = "a soak"]
fn a_crash_at_every_step_leaves_one_outcome() {
    fault_every_kind_of_drop("kill");
}

#[test]
#[ignore = "a soak"]
fn a_failure_at_every_step_leaves_one_outcome() {
    fault_every_kind_of_drop("fail");
}
