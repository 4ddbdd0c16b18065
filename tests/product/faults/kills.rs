//! `kill -9` at random moments, with drops always waiting.

use std::thread;
use std::time::Duration;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::drops::{Drops, KINDS};
use super::reader::Reader;
use crate::common::Scratch;
use crate::common::daemon::Daemon;

const WAITING: usize = 6;

fn kill_under_load(kills: usize) {
    let scratch = Scratch::new();
    let mut drops = Drops::new(&scratch);
    let reader = Reader::start(&scratch);
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    for _ in 0..kills {
        while drops.waiting() < WAITING {
            drops.deliver(KINDS[drops.count % KINDS.len()]);
        }
        let daemon = Daemon::spawn(&scratch, scratch.command("watch --vault vault --settle-ms 0"));
        // One kill in four is timed from the launch, and so can interrupt the recovery from the last.
        if !random.next_u32().is_multiple_of(4) {
            daemon.until(|| drops.waiting() < WAITING);
        }
        thread::sleep(Duration::from_micros(random.next_u64() % 40_000));
        assert_ne!(daemon.state(), 'Z', "{}", scratch.read("log"));
    }
    let ledger = drops.assert_settled_after_restart();
    let repairs = ledger.iter().filter(|entry| entry["event"] == "repaired").count();
    let verdicts = ledger.len() - repairs;
    let read = reader.finish();
    assert!(read > 0);
    println!(
        "{kills} kills: {} drops, {verdicts} verdicts, {repairs} repairs, {read} folders read",
        drops.count
    );
}

#[test]
fn eight_kills_lose_and_repeat_nothing() {
    kill_under_load(8);
}

#[test]
#[ignore = "a soak"]
fn two_thousand_kills_lose_and_repeat_nothing() {
    kill_under_load(2000);
}
