//! A crash or a failed call at each step of a command that changes the ledger's tables.

use super::shim;
use crate::common::Scratch;

/// Runs `command` on the vault that 0.1.0 made, once for each of its `calls`, with a fault at that
/// call. Gives the number of faults.
fn fault_each_call(command: &str, fault: &str, calls: &str, check: impl Fn(&Scratch)) -> usize {
    let fault_at = |step: &usize| {
        let scratch = Scratch::of_released_vault();
        let step = step.to_string();
        let faults = [("FAULT_STEP", step.as_str()), ("FAULT_KIND", fault), ("FAULT_CALLS", calls)];
        let mut faulty = shim::command(&scratch, &format!("{command} --vault vault"), &faults);
        let log = String::from_utf8(faulty.output().unwrap().stderr).unwrap();
        println!("{fault} at step {step}:\n{log}");
        check(&scratch);
        log.contains("FAULT")
    };
    (1..).take_while(fault_at).count()
}

#[test]
fn an_upgrade_that_is_cut_off_loses_nothing() {
    let check = |scratch: &Scratch| {
        scratch.run("skills history gone --vault vault").expect(0).says("removed");
        scratch.run("quarantine show rejected --vault vault --json").expect(0).says("not ours");
        scratch.run("keys resign --vault vault").expect(0);
        scratch.assert_upgraded();
    };
    // It opens the vault, and then finds nothing to do.
    let open = "skills remove nothing";
    assert!(fault_each_call(open, "kill", "fsync,unlinkat", check) > 20);
    assert!(fault_each_call(open, "fail", "fsync", check) > 10);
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
    assert!(fault_each_call("skills remove other", "kill", "fsync", check) > 15);
}
