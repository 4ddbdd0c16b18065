//! More events than the kernel will queue. The daemon is stopped meanwhile, as on a busy machine.

use std::fs;

use nix::sys::signal::Signal;

use super::drops::{Drops, Kind};
use super::reader::Reader;
use crate::common::Scratch;
use crate::common::daemon::Daemon;

/// A lone file is made, written, closed and renamed, which has two ends.
const EVENTS_OF_A_DROP: usize = 5;

fn overflow(count: usize) {
    let scratch = Scratch::new();
    let mut drops = Drops::new(&scratch);
    // No rescan is due during the test.
    let daemon = Daemon::start(&scratch, "--settle-ms 100 --rescan-seconds 86400");
    daemon.until(|| scratch.run("health --vault vault").code == 0);
    daemon.signal(Signal::SIGSTOP);
    daemon.until(|| daemon.state() == 'T');

    // Where the drops are too few to fill the queue, other events fill it first.
    let room = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
    let room: usize = room.trim().parse().unwrap();
    if count * EVENTS_OF_A_DROP <= room {
        let names = [".here", ".there"].map(|name| scratch.path("vault/inbound").join(name));
        fs::write(&names[0], "").unwrap();
        (0..room / 2).for_each(|it| fs::rename(&names[it % 2], &names[1 - it % 2]).unwrap());
        names.iter().for_each(|name| _ = fs::remove_file(name));
    }
    (0..count).for_each(|_| _ = drops.deliver(Kind::Archive));
    daemon.signal(Signal::SIGCONT);

    daemon.until_logged("event queue overflowed");
    for left in (0..count).step_by(100).rev() {
        daemon.until(|| {
            std::thread::sleep(std::time::Duration::from_millis(100));
            drops.waiting() <= left
        });
    }
    assert_eq!(drops.assert_settled(daemon).len(), count);
    assert_eq!(Reader::start(&scratch).finish(), count);
}

#[test]
fn drops_whose_events_were_lost_are_taken_without_a_rescan() {
    overflow(3);
}

#[test]
#[ignore = "a soak"]
fn a_burst_of_five_thousand_drops_loses_none() {
    overflow(5000);
}
