//! Watching `certified/` for what the vault did not do.
//!
//! Events say which folder to check. A sweep finds what raises no event: it goes round the
//! volume a few skills at a time, so that its cost does not grow with their number.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::job::Daemon;
use super::troubles::{Part, Trouble};
use super::{EVENT_BACKLOG, changes_only, shown};
use crate::firewall::Incident;
use crate::firewall::vault::Lock;
use crate::skill::Escaped;

/// Lets a burst of events end, and bounds how fast a persistent intruder can fill the ledger.
const PAUSE: Duration = Duration::from_millis(250);
/// The sweep takes one part in this many of the time between rescans.
const SWEEP_SHARE: u32 = 4000;

struct TamperWatcher<'a> {
    daemon: &'a Daemon,
    last_swept: OsString,
    /// What the last listing held, so that a new folder need not wait for the sweep.
    listed: BTreeSet<OsString>,
    /// A failed repair raises events of its own, so these wait for the next rescan.
    stuck: BTreeSet<OsString>,
}

/// The names that events were about since the last batch. A name is held once, so that the many files of
/// one large skill are not taken for a flood.
#[derive(Default)]
struct Changes {
    changed: BTreeSet<OsString>,
    missed: bool,
}

#[derive(Default)]
struct ChangeQueue {
    changes: Mutex<Changes>,
    arrived: Condvar,
}

impl ChangeQueue {
    fn changes(&self) -> MutexGuard<'_, Changes> {
        self.changes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the next events are about, or `None` at `deadline`.
    fn next_batch(&self, deadline: Instant) -> Option<Changes> {
        let timeout = deadline.checked_duration_since(Instant::now())?;
        let is_quiet = |changes: &mut Changes| changes.changed.is_empty() && !changes.missed;
        let waited = self.arrived.wait_timeout_while(self.changes(), timeout, is_quiet);
        if waited.unwrap_or_else(PoisonError::into_inner).1.timed_out() {
            return None;
        }
        std::thread::sleep(PAUSE);
        Some(std::mem::take(&mut self.changes()))
    }
}

/// Never returns.
pub fn run(daemon: &Daemon, rescan: Duration) {
    let queue = Arc::new(ChangeQueue::default());
    let _events = watch(daemon, Arc::clone(&queue)).inspect_err(|error| {
        tracing::warn!("only the sweep will find tampering: {}", shown(error));
    });
    let mut watcher = TamperWatcher {
        daemon,
        last_swept: OsString::new(),
        listed: BTreeSet::new(),
        stuck: BTreeSet::new(),
    };
    loop {
        let failure = watcher.sweep(rescan / SWEEP_SHARE).err();
        let cause =
            failure.map(|error| format!("cannot check the certified volume: {}", shown(&error)));
        cause.iter().for_each(|cause| tracing::error!("{cause}"));
        let stuck = watcher.stuck.first().map(|folder| {
            format!("cannot check or repair {}; the log says why", Escaped::path(folder.as_ref()))
        });
        daemon.troubles.set(Part::Volume, cause.or(stuck).map(Trouble::stopping));
        let next = Instant::now() + rescan;
        while let Some(Changes { changed, missed }) = queue.next_batch(next) {
            if missed {
                watcher.listed.clear();
                break;
            }
            if let Err(error) = watcher.check_changed(changed) {
                tracing::error!("cannot check the certified volume: {}", shown(&error));
            }
        }
    }
}

impl TamperWatcher<'_> {
    fn check_changed(&mut self, changed: BTreeSet<OsString>) -> Result<()> {
        let lock = self.daemon.firewall.vault.lock()?;
        if lock.needs_recovery(&changed)? {
            recover(&lock)?;
        }
        let mut folders = Vec::new();
        for name in changed {
            if !self.stuck.contains(&name) && lock.has_folder(&name)? {
                folders.push(name);
            }
        }
        drop(lock);
        for folder in folders {
            self.note(&folder, self.daemon.firewall.repair_after_a_change(&folder));
            self.listed.insert(folder);
        }
        Ok(())
    }

    fn sweep(&mut self, budget: Duration) -> Result<()> {
        let folders = self.folders()?;
        let volume = self.daemon.firewall.vault.layout().certified();
        let stuck = std::mem::take(&mut self.stuck);
        let present: BTreeSet<OsString> = std::fs::read_dir(volume)?
            .map(|entry| Ok(entry?.file_name()))
            .collect::<Result<_>>()?;
        for folder in &folders {
            if !self.listed.contains(folder) || !present.contains(folder) || stuck.contains(folder)
            {
                self.check(folder);
            }
        }
        let start = Instant::now();
        let (done, ahead): (Vec<_>, Vec<_>) =
            folders.iter().partition(|folder| **folder <= self.last_swept);
        for folder in ahead.into_iter().chain(done) {
            if !self.stuck.contains(folder) {
                self.check(folder);
            }
            self.last_swept.clone_from(folder);
            if start.elapsed() > budget {
                break;
            }
        }
        self.listed = folders;
        Ok(())
    }

    /// Also repairs the index.
    fn folders(&self) -> Result<BTreeSet<OsString>> {
        let lock = self.daemon.firewall.vault.lock()?;
        recover(&lock)?;
        lock.folders()
    }

    fn check(&mut self, folder: &OsStr) {
        self.note(folder, self.daemon.firewall.repair(folder));
    }

    fn note(&mut self, folder: &OsStr, repaired: Result<Option<Incident>>) {
        match repaired {
            Ok(incident) => incident.iter().for_each(Incident::log),
            Err(error) => {
                let skill = Escaped::path(folder.as_ref());
                tracing::error!(%skill, "cannot check or repair it: {}", shown(&error));
                self.stuck.insert(folder.to_owned());
            }
        }
    }
}

fn recover(lock: &Lock) -> Result<()> {
    if lock.recover()? {
        tracing::warn!("the index or an interrupted change was mended; the ledger says which");
    }
    Ok(())
}

fn watch(daemon: &Daemon, queue: Arc<ChangeQueue>) -> Result<RecommendedWatcher> {
    let volume = daemon.firewall.vault.layout().certified().canonicalize()?;
    let root = volume.clone();
    let forward = move |event: notify::Result<notify::Event>| {
        let Ok(event) = event else { return };
        let mut changes = queue.changes();
        changes.missed |= event.need_rescan() || changes.changed.len() >= EVENT_BACKLOG;
        if !changes.missed {
            let names =
                event.paths.iter().filter_map(|it| it.strip_prefix(&root).ok()?.iter().next());
            changes.changed.extend(names.map(OsStr::to_owned));
        }
        queue.arrived.notify_one();
    };
    let mut watcher = RecommendedWatcher::new(forward, changes_only())?;
    watcher.watch(&volume, RecursiveMode::Recursive)?;
    Ok(watcher)
}
