//! Which drop to look at next. Events only set the time: what a job finds on disk decides.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use notify::EventKind;
use notify::event::{ModifyKind, RenameMode};

use super::QueueSettings;
use super::inbound::Inbound;
use super::job::{DropState, Job, JobResult, Lane};

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// How long to wait on a writer that has stalled with a file open. Its close may have been lost.
const OPEN_FILE_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Queue {
    settings: QueueSettings,
    drops: HashMap<OsString, Tracked>,
    /// By `Lane`.
    lanes: [LaneQueue; 2],
    retrying: HashSet<OsString>,
}

#[derive(Default)]
struct LaneQueue {
    /// Drops that are not running, by the time of their next look.
    schedule: BTreeSet<(Instant, OsString)>,
    running: usize,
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
    running: Option<Lane>,
    atomic: bool,
    /// Written to, and not closed since.
    open_files: HashSet<PathBuf>,
    state: DropState,
}

impl Queue {
    pub fn new(settings: QueueSettings) -> Self {
        Self {
            settings,
            drops: HashMap::new(),
            lanes: Default::default(),
            retrying: HashSet::new(),
        }
    }

    pub fn observe(&mut self, event: &notify::Event, inbound: &Inbound, now: Instant) {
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
                (false, true) => self.settings.settle,
                (false, false) => self.settings.settle.max(OPEN_FILE_TIMEOUT),
            };
            self.set_due(name, now + wait);
        }
    }

    /// Looks at every drop that is not already waiting or running.
    pub fn rescan(&mut self, present: Vec<OsString>, now: Instant) {
        let known = self.drops.keys().cloned();
        for name in present.into_iter().chain(known).collect::<Vec<_>>() {
            let drop = self.drops.entry(name.clone()).or_default();
            if drop.due.is_none() && drop.running.is_none() {
                self.set_due(name, now);
            }
        }
    }

    pub fn load(&self) -> Load {
        let running = self.lanes.iter().map(|queue| queue.running).sum();
        Load { running, retrying: self.retrying.len() }
    }

    /// Of the drops that there is room to run.
    pub fn next_due(&self) -> Option<Instant> {
        self.heads().map(|(_, due)| due).min()
    }

    pub fn take_due(&mut self, now: Instant) -> Option<Job> {
        let (lane, _) = self.heads().find(|&(_, due)| due <= now)?;
        let queue = &mut self.lanes[lane as usize];
        let (_, name) = queue.schedule.pop_first()?;
        let running = Tracked { running: Some(lane), ..Tracked::default() };
        let Tracked { atomic, state, .. } = self.drops.insert(name.clone(), running)?;
        queue.running += 1;
        self.retrying.remove(&name);
        Some(Job { name, atomic, state })
    }

    /// One job more than the pace is allowed, so that neither lane can shut out the other.
    fn heads(&self) -> impl Iterator<Item = (Lane, Instant)> {
        [Lane::Model, Lane::Plain].into_iter().filter_map(|lane| {
            let queue = &self.lanes[lane as usize];
            let has_room = self.load().running < self.settings.jobs || queue.running == 0;
            queue.schedule.first().filter(|_| has_room).map(|&(due, _)| (lane, due))
        })
    }

    pub fn finish(&mut self, name: OsString, result: JobResult, now: Instant) {
        let Some(mut drop) = self.drops.remove(&name) else { return };
        if let Some(lane) = drop.running {
            self.lanes[lane as usize].running -= 1;
        }
        let (wait, state) = match result {
            JobResult::Gone if drop.due.is_none() => return,
            JobResult::Gone => (None, DropState::default()),
            JobResult::Left(state) => (None, state),
            JobResult::Changing(state) => (Some(self.settings.settle), state),
            JobResult::Requeued(state) => (Some(Duration::ZERO), state),
            JobResult::Retry(state) => {
                let doubled = FIRST_RETRY
                    .saturating_mul(2_u32.saturating_pow(state.failures.saturating_sub(1)));
                (Some(doubled.min(LONGEST_RETRY)), state)
            }
        };
        // An event that came while the job ran is newer than what the job saw.
        let due = drop.due.take().or(wait.map(|wait| now + wait));
        self.drops.insert(name.clone(), Tracked { running: None, state, ..drop });
        if let Some(due) = due {
            self.set_due(name, due);
        }
    }

    fn set_due(&mut self, name: OsString, due: Instant) {
        let Some(drop) = self.drops.get_mut(&name) else { return };
        let schedule = &mut self.lanes[drop.state.lane as usize].schedule;
        if let Some(earlier) = drop.due.replace(due) {
            schedule.remove(&(earlier, name.clone()));
        }
        if drop.running.is_none() {
            if drop.state.failures > 0 {
                self.retrying.insert(name.clone());
            }
            schedule.insert((due, name));
        }
    }
}
