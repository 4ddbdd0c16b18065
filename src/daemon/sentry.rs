//! Watching `certified/` for what the vault did not do.
//!
//! Events say which folder to check. A patrol finds what raises no event: it goes round the
//! volume a few skills at a time, so that its cost does not grow with their number.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use anyhow::Result;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::job::Firewall;
use super::{EVENT_BACKLOG, shown};
use crate::pipeline::Incident;
use crate::skill::Escaped;

/// Lets a burst of events end, and bounds how fast a persistent intruder can fill the ledger.
const PAUSE: Duration = Duration::from_millis(250);
/// The patrol takes one part in this many of the time between rescans.
const PATROL_SHARE: u32 = 500;

struct Sentry<'a> {
    firewall: &'a Firewall,
    last_patrolled: OsString,
    /// What the last listing held, so that a newcomer need not wait for the patrol.
    listed: BTreeSet<OsString>,
    /// A failed repair raises events of its own, so these wait for the next rescan.
    stuck: BTreeSet<OsString>,
}

/// Never returns.
pub fn run(firewall: &Firewall, rescan: Duration) {
    let (sender, events) = mpsc::sync_channel(EVENT_BACKLOG);
    let missed = Arc::new(AtomicBool::new(false));
    let _watcher = watch(firewall, sender.clone(), Arc::clone(&missed)).inspect_err(|error| {
        tracing::warn!("only the patrol will find tampering: {}", shown(error));
    });
    let (last_patrolled, listed, stuck) = Default::default();
    let mut sentry = Sentry { firewall, last_patrolled, listed, stuck };
    loop {
        if let Err(error) = sentry.patrol(rescan / PATROL_SHARE) {
            tracing::error!("cannot check the certified volume: {}", shown(&error));
        }
        let next = Instant::now() + rescan;
        while let Some(changed) = burst(&events, next) {
            if missed.swap(false, Ordering::Relaxed) {
                sentry.listed.clear();
                break;
            }
            if let Err(error) = sentry.check_changed(changed) {
                tracing::error!("cannot check the certified volume: {}", shown(&error));
            }
        }
    }
}

/// The names that the next events are about, or `None` at `deadline`.
fn burst(events: &Receiver<OsString>, deadline: Instant) -> Option<BTreeSet<OsString>> {
    let first = events.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok()?;
    std::thread::sleep(PAUSE);
    Some(events.try_iter().take(EVENT_BACKLOG).chain([first]).collect())
}

impl Sentry<'_> {
    fn check_changed(&mut self, changed: BTreeSet<OsString>) -> Result<()> {
        let folders = self.folders()?;
        for folder in changed.intersection(&folders) {
            if !self.stuck.contains(folder) {
                self.listed.insert(folder.clone());
                self.check(folder);
            }
        }
        Ok(())
    }

    fn patrol(&mut self, budget: Duration) -> Result<()> {
        let folders = self.folders()?;
        let volume = self.firewall.vault.layout().certified();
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
            folders.iter().partition(|folder| **folder <= self.last_patrolled);
        for folder in ahead.into_iter().chain(done) {
            if !self.stuck.contains(folder) {
                self.check(folder);
            }
            self.last_patrolled.clone_from(folder);
            if start.elapsed() > budget {
                break;
            }
        }
        self.listed = folders;
        Ok(())
    }

    /// Also mends the index.
    fn folders(&self) -> Result<BTreeSet<OsString>> {
        let lock = self.firewall.vault.lock()?;
        if lock.mend()? {
            tracing::warn!("the index or an interrupted change was mended; the ledger says which");
        }
        lock.folders()
    }

    fn check(&mut self, folder: &OsStr) {
        match self.firewall.pipeline.repair(&self.firewall.vault, folder) {
            Ok(incident) => incident.iter().for_each(Incident::log),
            Err(error) => {
                let skill = Escaped::path(folder.as_ref());
                tracing::error!(%skill, "cannot check or repair it: {}", shown(&error));
                self.stuck.insert(folder.to_owned());
            }
        }
    }
}

fn watch(
    firewall: &Firewall,
    sender: SyncSender<OsString>,
    missed: Arc<AtomicBool>,
) -> Result<RecommendedWatcher> {
    let volume = firewall.vault.layout().certified().canonicalize()?;
    let root = volume.clone();
    let forward = move |event: notify::Result<notify::Event>| {
        let Ok(event) = event else { return };
        if event.need_rescan() {
            missed.store(true, Ordering::Relaxed);
            let _ = sender.try_send(OsString::new());
        }
        for name in event.paths.iter().filter_map(|it| it.strip_prefix(&root).ok()?.iter().next()) {
            missed.fetch_or(sender.try_send(name.to_owned()).is_err(), Ordering::Relaxed);
        }
    };
    // The agent's reads must not wake the daemon. A write through a mapping shows only as a close.
    let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
    let config = notify::Config::default().with_follow_symlinks(false).with_event_kinds(kinds);
    let mut watcher = RecommendedWatcher::new(forward, config)?;
    watcher.watch(&volume, RecursiveMode::Recursive)?;
    Ok(watcher)
}
