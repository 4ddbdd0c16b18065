//! Which drops were in hand when a daemon died, so that one of them cannot end it for ever.
//!
//! `state/daemon.drops.json` always holds the marks that would count if the daemon died now. It is
//! not synced, since a power cut says nothing about a drop.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use crate::firewall::vault::{Layout, read_record};
use crate::skill::Digest;

/// A death counts in full once a drop has been in hand this long, or if the drop is large. One that
/// comes sooner is seldom the drop's doing, and counts for one mark.
pub const A_WHILE: Duration = Duration::from_millis(250);
const MARKS_FOR_A_DEATH: u32 = 10;

/// What to do with a drop, by the deaths that it was in hand at.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caution {
    None,
    TryAlone,
    Hold,
    /// Even copying it has ended the daemon.
    HoldUnread,
}

pub struct InHand {
    path: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By each drop's fingerprint.
    earlier: HashMap<Digest, u32>,
    now: HashMap<Digest, (Instant, u32)>,
    is_stopping: bool,
}

#[derive(Deserialize)]
struct Record {
    marks: HashMap<Digest, u32>,
}

/// The drop is in hand while this lasts.
pub struct Holding<'a>(&'a InHand, Digest);

fn path(layout: &Layout) -> PathBuf {
    layout.state().join("daemon.drops.json")
}

/// By fingerprint. A file that a power cut has damaged holds none.
pub fn marks(layout: &Layout) -> HashMap<Digest, u32> {
    read_record(&path(layout)).ok().flatten().map(|it: Record| it.marks).unwrap_or_default()
}

impl InHand {
    /// Forgets the drops that are no longer `present`.
    pub fn load(layout: &Layout, present: &[Digest]) -> Self {
        let mut earlier = marks(layout);
        earlier.retain(|drop, _| present.contains(drop));
        let in_hand =
            Self { path: path(layout), state: Mutex::new(State { earlier, ..State::default() }) };
        in_hand.save(&in_hand.state());
        in_hand
    }

    pub fn caution(&self, drop: Digest) -> Caution {
        match self.state().earlier.get(&drop).map(|marks| marks / MARKS_FOR_A_DEATH) {
            None => Caution::None,
            Some(0 | 1) => Caution::TryAlone,
            Some(2 | 3) => Caution::Hold,
            Some(_) => Caution::HoldUnread,
        }
    }

    pub fn take(&self, drop: Digest, is_large: bool) -> Holding<'_> {
        let mut state = self.state();
        state.now.insert(drop, (Instant::now(), if is_large { MARKS_FOR_A_DEATH } else { 1 }));
        self.save(&state);
        Holding(self, drop)
    }

    /// The drop has its outcome.
    pub fn clear(&self, drop: Digest) {
        let mut state = self.state();
        if state.earlier.remove(&drop).is_some() {
            self.save(&state);
        }
    }

    /// Call every little while that any drop is in hand.
    pub fn note_the_time(&self) {
        let mut state = self.state();
        let mut has_changed = false;
        for (_, marks) in state.now.values_mut().filter(|(since, _)| since.elapsed() >= A_WHILE) {
            has_changed |= std::mem::replace(marks, MARKS_FOR_A_DEATH) != MARKS_FOR_A_DEATH;
        }
        if has_changed {
            self.save(&state);
        }
    }

    /// The daemon was told to stop, so no work that is cut off from here on counts.
    pub fn stop(&self) {
        let mut state = self.state();
        state.is_stopping = true;
        self.save(&state);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn save(&self, state: &State) {
        let mut marks = state.earlier.clone();
        for (drop, (_, more)) in state.now.iter().filter(|_| !state.is_stopping) {
            *marks.entry(*drop).or_default() += more;
        }
        let draft = self.path.with_extension("new");
        let write = || -> Result<()> {
            fs::write(&draft, json!({"version": 1, "marks": marks}).to_string())?;
            Ok(fs::rename(&draft, &self.path)?)
        };
        // A volume that takes no such file takes no verdict either, and that failure is reported.
        write().unwrap_or_else(|error| tracing::debug!("cannot note the drops in hand: {error}"));
    }
}

impl Drop for Holding<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state();
        state.now.remove(&self.1);
        self.0.save(&state);
    }
}
