//! Watching `certified/` for what the vault did not do.
//!
//! Events say which folder to check. A patrol finds what raises no event: it goes round the
//! volume a few skills at a time, so that its cost does not grow with their number.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::job::Daemon;
use super::{EVENT_BACKLOG, changes_only, shown};
use crate::firewall::Incident;
use crate::firewall::vault::Lock;
use crate::skill::Escaped;

/// Lets a burst of events end, and bounds how fast a persistent intruder can fill the ledger.
const PAUSE: Duration = Duration::from_millis(250);
/// The patrol takes one part in this many of the time between rescans.
const PATROL_SHARE: u32 = 4000;

struct Sentry<'a> {
    daemon: &'a Daemon,
    last_patrolled: OsString,
    /// What the last listing held, so that a newcomer need not wait for the patrol.
    listed: BTreeSet<OsString>,
    /// A failed repair raises events of its own, so these wait for the next rescan.
    stuck: BTreeSet<OsString>,
}

/// What events have told since it was last taken. A name is held once, so that the many files of
/// one large skill are not taken for a flood.
#[derive(Default)]
struct News {
    changed: BTreeSet<OsString>,
    missed: bool,
}

#[derive(Default)]
struct Inbox {
    news: Mutex<News>,
    arrived: Condvar,
}

impl Inbox {
    fn news(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the next events are about, or `None` at `deadline`.
    fn burst(&self, deadline: Instant) -> Option<News> {
        let patience = deadline.checked_duration_since(Instant::now())?;
        let is_quiet = |news: &mut News| news.changed.is_empty() && !news.missed;
        let waited = self.arrived.wait_timeout_while(self.news(), patience, is_quiet);
        if waited.unwrap_or_else(PoisonError::into_inner).1.timed_out() {
            return None;
        }
        std::thread::sleep(PAUSE);
        Some(std::mem::take(&mut self.news()))
    }
}

/// Never returns.
pub fn run(daemon: &Daemon, rescan: Duration) {
    let inbox = Arc::new(Inbox::default());
    let _watcher = watch(daemon, Arc::clone(&inbox)).inspect_err(|error| {
        tracing::warn!("only the patrol will find tampering: {}", shown(error));
    });
    let (last_patrolled, listed, stuck) = Default::default();
    let mut sentry = Sentry { daemon, last_patrolled, listed, stuck };
    loop {
        if let Err(error) = sentry.patrol(rescan / PATROL_SHARE) {
            tracing::error!("cannot check the certified volume: {}", shown(&error));
        }
        let next = Instant::now() + rescan;
        while let Some(News { changed, missed }) = inbox.burst(next) {
            if missed {
                sentry.listed.clear();
                break;
            }
            if let Err(error) = sentry.check_changed(changed) {
                tracing::error!("cannot check the certified volume: {}", shown(&error));
            }
        }
    }
}

impl Sentry<'_> {
    fn check_changed(&mut self, changed: BTreeSet<OsString>) -> Result<()> {
        let lock = self.daemon.firewall.vault.lock()?;
        if lock.needs_mending(&changed)? {
            mend(&lock)?;
        }
        let mut folders = Vec::new();
        for name in changed {
            if !self.stuck.contains(&name) && lock.has_folder(&name)? {
                folders.push(name);
            }
        }
        drop(lock);
        for folder in folders {
            self.check(&folder);
            self.listed.insert(folder);
        }
        Ok(())
    }

    fn patrol(&mut self, budget: Duration) -> Result<()> {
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
        let lock = self.daemon.firewall.vault.lock()?;
        mend(&lock)?;
        lock.folders()
    }

    fn check(&mut self, folder: &OsStr) {
        match self.daemon.firewall.repair(folder) {
            Ok(incident) => incident.iter().for_each(Incident::log),
            Err(error) => {
                let skill = Escaped::path(folder.as_ref());
                tracing::error!(%skill, "cannot check or repair it: {}", shown(&error));
                self.stuck.insert(folder.to_owned());
            }
        }
    }
}

fn mend(lock: &Lock) -> Result<()> {
    if lock.mend()? {
        tracing::warn!("the index or an interrupted change was mended; the ledger says which");
    }
    Ok(())
}

fn watch(daemon: &Daemon, inbox: Arc<Inbox>) -> Result<RecommendedWatcher> {
    let volume = daemon.firewall.vault.layout().certified().canonicalize()?;
    let root = volume.clone();
    let forward = move |event: notify::Result<notify::Event>| {
        let Ok(event) = event else { return };
        let mut news = inbox.news();
        news.missed |= event.need_rescan() || news.changed.len() >= EVENT_BACKLOG;
        if !news.missed {
            let names =
                event.paths.iter().filter_map(|it| it.strip_prefix(&root).ok()?.iter().next());
            news.changed.extend(names.map(OsStr::to_owned));
        }
        inbox.arrived.notify_one();
    };
    let mut watcher = RecommendedWatcher::new(forward, changes_only())?;
    watcher.watch(&volume, RecursiveMode::Recursive)?;
    Ok(watcher)
}
