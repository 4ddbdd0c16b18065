//! Keeping each registry up to date: a push after every change, and before its index expires.

use std::collections::HashMap;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::job::Daemon;
use super::shown;
use super::troubles::{Part, Trouble};
use crate::firewall::vault::{Destination, Push};

/// Between two looks at the ledger, while there is a destination.
const PAUSE: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(5 * 60);

/// Never returns. `timeout` is for one request.
pub fn run(daemon: &Daemon, rescan: Duration, timeout: Duration) {
    let mut pusher = Pusher { daemon, timeout, failing: HashMap::new() };
    loop {
        let has_any = pusher.push_what_is_due().unwrap_or_else(|error| {
            tracing::error!("cannot tell which registries need a push: {}", shown(&error));
            false
        });
        thread::sleep(if has_any { PAUSE } else { rescan });
    }
}

struct Pusher<'a> {
    daemon: &'a Daemon,
    timeout: Duration,
    /// By reference: when it last failed, and how long to wait after that.
    failing: HashMap<String, (Instant, Duration)>,
}

impl Pusher<'_> {
    /// Says whether there is any destination.
    fn push_what_is_due(&mut self) -> Result<bool> {
        let due = self.daemon.firewall.vault.due_destinations()?;
        let has_any = due.is_some();
        let due = due.unwrap_or_default();
        let is_settled = |name: &String| due.iter().all(|it| it.reference.to_string() != *name);
        for (settled, _) in self.failing.extract_if(|name, _| is_settled(name)) {
            self.daemon.troubles.set(Part::Push(settled), None);
        }
        due.iter().for_each(|destination| self.push(destination));
        Ok(has_any)
    }

    fn push(&mut self, destination: &Destination) {
        let Daemon { firewall, troubles, .. } = self.daemon;
        let to = destination.reference.to_string();
        let last_failure = self.failing.get(&to).copied();
        if last_failure.is_some_and(|(time, wait)| time.elapsed() < wait) {
            return;
        }
        let push = Push { destination, limits: firewall.volume_limits(), timeout: self.timeout };
        match firewall.vault.renew(&push) {
            Ok(pushed) => {
                pushed.inspect(|it| {
                    tracing::info!(to, serial = it.serial, changed = it.changed, "pushed")
                });
                self.failing.remove(&to);
                troubles.set(Part::Push(to), None);
            }
            Err(error) => {
                let cause = format!("cannot push to {to}: {}", shown(&error));
                tracing::error!("{cause}");
                let wait = last_failure.map_or(PAUSE, |(_, wait)| LONGEST_WAIT.min(wait * 2));
                self.failing.insert(to.clone(), (Instant::now(), wait));
                troubles.set(Part::Push(to), Some(Trouble::lesser(cause)));
            }
        }
    }
}
