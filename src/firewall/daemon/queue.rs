//! Which drop to work on next. Events only set the time: what a job finds on disk decides.
//!
//! A drop is first looked at, which tells the names of its skills. It is certified once it has
//! settled, and no drop that arrived before it has one of those names or has yet to be looked at.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use notify::EventKind;
use notify::event::{ModifyKind, RenameMode};

use super::QueueSettings;
use super::fingerprint::{Changed, changed};
use super::inbound::Inbound;
use super::job::{DropState, Job, Lane, Look, Outcome, Step};
use super::other_users::Writers;
use crate::skill::SkillName;

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// How long to wait on a writer that has stalled with a file open. Its close may have been lost.
const OPEN_FILE_TIMEOUT: Duration = Duration::from_secs(60);
const OPEN_FILE_POLL: Duration = Duration::from_secs(1);
/// How many jobs may wait for a round of publications, for each that works.
const WAITING_FOR_A_JOB: usize = 8;

/// When a drop arrived, and for two within one tick of the clock, when it was noticed.
type Place = (Changed, u64);

pub struct Queue {
    settings: QueueSettings,
    drops: BTreeMap<Place, Tracked>,
    places: HashMap<OsString, Place>,
    noticed: u64,
    running: HashMap<OsString, Running>,
}

struct Running {
    /// Absent once the job has given way.
    lane: Option<Lane>,
    /// Those that it may publish.
    names: BTreeSet<SkillName>,
}

#[derive(Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Load {
    /// With those that wait for a round of publications.
    pub running: usize,
    /// The model or the machine was not ready for them.
    pub retrying: usize,
}

#[derive(Default)]
struct Tracked {
    name: OsString,
    next: Step,
    due: Option<Instant>,
    /// Of the skills that it may yet publish. Absent until it has been looked at.
    names: Option<BTreeSet<SkillName>>,
    is_running: bool,
    /// An event came while its job ran, and is newer than what the job saw.
    is_stale: bool,
    was_renamed_in: bool,
    /// Written to, and not closed since. For another user's files, only events can tell.
    open_files: HashSet<PathBuf>,
    state: DropState,
}

impl Queue {
    pub fn new(settings: QueueSettings) -> Self {
        Self {
            settings,
            drops: BTreeMap::new(),
            places: HashMap::new(),
            noticed: 0,
            running: HashMap::new(),
        }
    }

    pub fn observe(&mut self, event: &notify::Event, inbound: &Inbound, now: Instant) {
        // A rename also raises one event for each end, and those say all.
        if event.kind == EventKind::Modify(ModifyKind::Name(RenameMode::Both)) {
            return;
        }
        for path in &event.paths {
            let Some((name, is_root)) = inbound.drop_of(path) else { continue };
            let time = changed(&inbound.path().join(&name)).max(changed(path));
            if time.is_none() && !self.places.contains_key(&name) {
                continue;
            }
            let ((before, _), mut drop) = self.take_out(&name);
            match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) => _ = drop.open_files.insert(path.clone()),
                EventKind::Modify(ModifyKind::Metadata(_)) | EventKind::Create(_) => {}
                _ => _ = drop.open_files.remove(path),
            }
            let was_renamed_in =
                is_root && event.kind == EventKind::Modify(ModifyKind::Name(RenameMode::To));
            let wait = match (was_renamed_in || time.is_none(), drop.open_files.is_empty()) {
                (true, _) => Duration::ZERO,
                (false, true) => self.settings.settle,
                (false, false) => self.settings.settle.max(OPEN_FILE_TIMEOUT),
            };
            self.noticed += 1;
            let drop = Tracked {
                next: Step::Look,
                due: Some(now + wait),
                names: None,
                is_stale: drop.is_running,
                was_renamed_in,
                ..drop
            };
            self.put((time.unwrap_or_default().max(before), self.noticed), drop);
        }
    }

    /// Takes up every drop that is not already waiting or running.
    pub fn rescan(&mut self, present: Vec<OsString>, inbound: &Inbound, now: Instant) {
        for name in present {
            if !self.places.contains_key(&name)
                && let Some(time) = changed(&inbound.path().join(&name))
            {
                self.noticed += 1;
                self.put((time, self.noticed), Tracked { name, ..Tracked::default() });
            }
        }
        for drop in self.drops.values_mut().filter(|drop| !drop.is_running) {
            drop.due.get_or_insert(now);
        }
    }

    pub fn load(&self) -> Load {
        let retrying = self.drops.values().filter(|drop| drop.state.failures > 0).count();
        Load { running: self.running.len(), retrying }
    }

    /// A drop that is due by `now` and was not taken waits for another job to end.
    pub fn next_due(&self, now: Instant) -> Option<Instant> {
        self.drops.values().filter_map(|drop| drop.due).filter(|&due| due > now).min()
    }

    pub fn take_due(&mut self, now: Instant) -> Option<Job> {
        let place = self.choose(now)?;
        let is_due = |it: &&Tracked| !it.is_running && it.due.is_some_and(|due| due <= now);
        let is_in_a_burst = self.drops.values().filter(is_due).nth(self.settings.jobs).is_some();
        let drop = self.drops.get_mut(&place)?;
        drop.is_running = true;
        let names = drop.names.clone().filter(|_| drop.next == Step::Certify).unwrap_or_default();
        self.running.insert(drop.name.clone(), Running { lane: Some(drop.lane()), names });
        Some(Job {
            name: drop.name.clone(),
            step: drop.next,
            state: std::mem::take(&mut drop.state),
            is_in_a_burst,
        })
    }

    /// The job has only its round of publications left, so another can have its turn.
    pub fn give_way(&mut self, name: &OsStr) {
        self.running.get_mut(name).into_iter().for_each(|job| job.lane = None);
    }

    fn choose(&self, now: Instant) -> Option<Place> {
        if !self.has_room(Lane::Plain) && !self.has_room(Lane::Model) {
            return None;
        }
        let mut taken: HashSet<&SkillName> =
            self.running.values().flat_map(|it| &it.names).collect();
        let mut is_any_unknown = false;
        let mut could_be_looked_at = None;
        for (&place, drop) in &self.drops {
            if !drop.is_running && drop.due.is_some_and(|due| due <= now) {
                let is_free = || drop.names.iter().flatten().all(|name| !taken.contains(name));
                match drop.next {
                    // An earlier drop is looked at before its time, so that this one need not wait.
                    Step::Certify if could_be_looked_at.is_some() => return could_be_looked_at,
                    Step::Certify if is_any_unknown || !is_free() => {}
                    _ if self.has_room(drop.lane()) => return Some(place),
                    _ => {}
                }
            }
            taken.extend(drop.names.iter().flatten());
            if drop.names.is_none() {
                is_any_unknown = true;
                if !drop.is_running && drop.state.failures == 0 && self.has_room(Lane::Plain) {
                    could_be_looked_at.get_or_insert(place);
                }
            }
        }
        None
    }

    /// One job more than the pace is allowed, so that neither lane can shut out the other.
    fn has_room(&self, lane: Lane) -> bool {
        let jobs = self.settings.jobs;
        let working = || self.running.values().filter_map(|it| it.lane);
        self.running.len() - working().count() < jobs.saturating_mul(WAITING_FOR_A_JOB)
            && (working().count() < jobs || working().all(|it| it != lane))
    }

    pub fn finish(&mut self, name: &OsStr, outcome: Outcome, state: DropState, now: Instant) {
        self.running.remove(name);
        let (mut place, drop) = self.take_out(name);
        let mut drop = Tracked { is_running: false, state, ..drop };
        if std::mem::take(&mut drop.is_stale) {
            return self.put(place, drop);
        }
        match outcome {
            Outcome::Gone => return,
            Outcome::Looked(Look { arrived, names, writers: Writers::Some, .. }) => {
                place.0 = place.0.max(arrived);
                (drop.names, drop.due) = (Some(names), Some(now + OPEN_FILE_POLL));
                drop.was_renamed_in = false;
            }
            Outcome::Looked(Look { arrived, names, looks_needed, writers }) => {
                let is_complete = drop.was_renamed_in && writers == Writers::None;
                let looks_left = if is_complete { 0 } else { looks_needed - 1 };
                place.0 = place.0.max(arrived);
                (drop.next, drop.names) = (Step::Certify, Some(names));
                drop.due = drop.due.max(Some(now + self.settings.settle * looks_left));
            }
            Outcome::Changed => {
                (drop.next, drop.names, drop.due) = (Step::Look, None, Some(now));
                (drop.was_renamed_in, drop.state.failures) = (false, 0);
            }
            Outcome::Requeued => {}
            Outcome::Retry => {
                let doublings = 2_u32.saturating_pow(drop.state.failures.saturating_sub(1));
                drop.due = Some(now + FIRST_RETRY.saturating_mul(doublings).min(LONGEST_RETRY));
            }
            Outcome::Left => (drop.names, drop.due) = (Some(BTreeSet::new()), None),
        }
        self.put(place, drop);
    }

    fn take_out(&mut self, name: &OsStr) -> (Place, Tracked) {
        let known = self.places.remove(name).and_then(|place| self.drops.remove_entry(&place));
        known.unwrap_or_else(|| {
            (Place::default(), Tracked { name: name.into(), ..Tracked::default() })
        })
    }

    fn put(&mut self, place: Place, drop: Tracked) {
        self.places.insert(drop.name.clone(), place);
        self.drops.insert(place, drop);
    }
}

impl Tracked {
    fn lane(&self) -> Lane {
        if self.next == Step::Look { Lane::Plain } else { self.state.lane }
    }
}
