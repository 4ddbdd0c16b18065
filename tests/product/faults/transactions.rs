//! A crash or a failed call at each step of a command that changes the ledger's tables.

use super::shim;
use crate::common::Scratch;

/// Runs `command` on the vault that 0.1.0 made, once for each of its `calls`, with a fault at that
/// call. Any other command than `OPEN` finds the vault upgraded. Gives the number of faults.
fn fault_each_call(command: &str, fault: &str, calls: &str, check: impl Fn(&Scratch)) -> usize {
    fault_calls(1.., command, fault, calls, check)
}

/// The same, for only these of its calls.
fn fault_calls(
    steps: impl Iterator<Item = usize>,
    command: &str,
    fault: &str,
    calls: &str,
    check: impl Fn(&Scratch),
) -> usize {
    let fault_at = |step: &usize| {
        let scratch = Scratch::of_released_vault();
        if command != OPEN {
            scratch.run(&format!("{OPEN} --vault vault")).expect(2);
        }
        let step = step.to_string();
        let faults = [("FAULT_STEP", step.as_str()), ("FAULT_KIND", fault), ("FAULT_CALLS", calls)];
        let mut faulty = shim::command(&scratch, &format!("{command} --vault vault"), &faults);
        let log = String::from_utf8(faulty.output().unwrap().stderr).unwrap();
        println!("{fault} at step {step}:\n{log}");
        check(&scratch);
        log.contains("FAULT")
    };
    steps.take_while(fault_at).count()
}

/// It opens the vault, and then finds nothing to do.
const OPEN: &str = "skills remove nothing";

fn assert_upgrades_whole(scratch: &Scratch) {
    scratch.run("skills history gone --vault vault").expect(0).says("removed");
    scratch.run("quarantine show rejected --vault vault --json").expect(0).says("not ours");
    scratch.run(&format!("{OPEN} --vault vault")).expect(2).says("no skill called nothing");
    scratch.assert_upgraded();
    let count = |query| scratch.store().query_row(query, [], |row| row.get::<_, u32>(0)).unwrap();
    assert_eq!(count("SELECT count(files) FROM versions"), 8);
    assert_eq!(count("SELECT count(*) FROM originals"), 9);
    assert!(!scratch.path("vault/state/originals").exists());
}

#[test]
fn an_upgrade_that_is_cut_off_loses_nothing() {
    // The later steps are the same for each version and each original.
    let steps = |first| (1..first).chain((first..).step_by(7));
    assert!(fault_calls(steps(22), OPEN, "kill", "fsync,unlinkat", assert_upgrades_whole) > 25);
    assert!(fault_calls(steps(12), OPEN, "fail", "fsync", assert_upgrades_whole) > 15);
}

#[test]
#[ignore = "a soak"]
fn an_upgrade_that_is_cut_off_at_any_step_loses_nothing() {
    let check = |scratch: &Scratch| {
        assert_upgrades_whole(scratch);
        scratch.run("doctor --vault vault").says("kept copies read back: 4");
    };
    for fault in ["kill", "fail"] {
        let steps = fault_each_call(OPEN, fault, "fsync,unlinkat,rename,mkdir", check);
        println!("{fault}, an upgrade: {steps} steps");
    }
}

#[test]
fn a_removal_and_its_ending_are_recorded_together_or_not_at_all() {
    let check = |scratch: &Scratch| {
        scratch.run("keys resign --vault vault").expect(0);
        let removals = scratch.events("removed").iter().filter(|it| it["name"] == "other").count();
        let endings: u32 = scratch.in_ledger("SELECT count(*) FROM endings WHERE name = 'other'");
        assert_eq!(endings as usize, removals);
        assert_eq!(scratch.path("vault/certified/other").exists(), removals == 0);
    };
    assert!(fault_each_call("skills remove other", "kill", "fsync", check) > 5);
}
