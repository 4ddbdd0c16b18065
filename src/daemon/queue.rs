//! Which drop to look at next. Events only set the time: what a job finds on disk decides.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use notify::EventKind;
use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};

use super::Pace;
use super::inbound::Inbound;
use super::job::{Memory, Outcome, Ticket};

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// How long to wait on a writer that has stalled with a file open. Its close may have been lost.
const OPEN_FILE_PATIENCE: Duration = Duration::from_secs(60);

pub struct Queue {
    settle: Duration,
    drops: HashMap<OsString, Tracked>,
    /// Drops that are not running, by the time of their next look.
    schedule: BTreeSet<(Instant, OsString)>,
}

#[derive(Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Load {
    pub running: usize,
    /// The model or the machine was not ready for them.
    pub retrying: usize,
}

#[derive(Default)]
struct Tracked {
    due: Option<Instant>,
    running: bool,
    atomic: bool,
    /// Written to, and not closed since.
    open_files: HashSet<PathBuf>,
    memory: Memory,
}

/// Our own reads raise events too, and must not look like a copy in progress.
pub fn is_change(event: &notify::Event) -> bool {
    !event.kind.is_access() || event.kind == EventKind::Access(AccessKind::Close(AccessMode::Write))
}

impl Queue {
    pub fn new(pace: Pace) -> Self {
        Self { settle: pace.settle, drops: HashMap::new(), schedule: BTreeSet::new() }
    }

    pub fn observe(&mut self, event: &notify::Event, inbound: &Inbound, now: Instant) {
        if event.need_rescan() {
            self.rescan(inbound.names().unwrap_or_default(), now);
        }
        // A rename also raises one event for each end, and those say all.
        if event.kind == EventKind::Modify(ModifyKind::Name(RenameMode::Both)) {
            return;
        }
        for path in &event.paths {
            let Some((name, is_root)) = inbound.drop_of(path) else { continue };
            let drop = self.drops.entry(name.clone()).or_default();
            match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) => _ = drop.open_files.insert(path.clone()),
                EventKind::Modify(ModifyKind::Metadata(_)) | EventKind::Create(_) => {}
                _ => _ = drop.open_files.remove(path),
            }
            drop.atomic =
                is_root && event.kind == EventKind::Modify(ModifyKind::Name(RenameMode::To));
            let wait = match (drop.atomic, drop.open_files.is_empty()) {
                (true, _) => Duration::ZERO,
                (false, true) => self.settle,
                (false, false) => self.settle.max(OPEN_FILE_PATIENCE),
            };
            self.set_due(name, now + wait);
        }
    }

    /// Looks at every drop that is not already waiting or running.
    pub fn rescan(&mut self, present: Vec<OsString>, now: Instant) {
        let known = self.drops.keys().cloned();
        for name in present.into_iter().chain(known).collect::<Vec<_>>() {
            let drop = self.drops.entry(name.clone()).or_default();
            if drop.due.is_none() && !drop.running {
                self.set_due(name, now);
            }
        }
    }

    pub fn load(&self) -> Load {
        let count = |test: fn(&Tracked) -> bool| self.drops.values().filter(|it| test(it)).count();
        Load {
            running: count(|it| it.running),
            retrying: count(|it| it.memory.failures > 0 && it.due.is_some()),
        }
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.schedule.first().map(|&(due, _)| due)
    }

    pub fn take_due(&mut self, now: Instant) -> Option<Ticket> {
        self.next_due().filter(|&due| due <= now)?;
        let (_, name) = self.schedule.pop_first()?;
        let running = Tracked { running: true, ..Tracked::default() };
        let Tracked { atomic, memory, .. } = self.drops.insert(name.clone(), running)?;
        Some(Ticket { name, atomic, memory })
    }

    pub fn finish(&mut self, name: OsString, outcome: Outcome, now: Instant) {
        let Some(mut drop) = self.drops.remove(&name) else { return };
        let (wait, memory) = match outcome {
            Outcome::Gone if drop.due.is_none() => return,
            Outcome::Gone => (None, Memory::default()),
            Outcome::Left(memory) => (None, memory),
            Outcome::Changing(memory) => (Some(self.settle), memory),
            Outcome::Retry(memory) => {
                let doubled = FIRST_RETRY
                    .saturating_mul(2_u32.saturating_pow(memory.failures.saturating_sub(1)));
                (Some(doubled.min(LONGEST_RETRY)), memory)
            }
        };
        // An event that came while the job ran is newer than what the job saw.
        let due = drop.due.take().or(wait.map(|wait| now + wait));
        self.drops.insert(name.clone(), Tracked { running: false, memory, ..drop });
        if let Some(due) = due {
            self.set_due(name, due);
        }
    }

    fn set_due(&mut self, name: OsString, due: Instant) {
        let Some(drop) = self.drops.get_mut(&name) else { return };
        if let Some(earlier) = drop.due.replace(due) {
            self.schedule.remove(&(earlier, name.clone()));
        }
        if !drop.running {
            self.schedule.insert((due, name));
        }
    }
}
