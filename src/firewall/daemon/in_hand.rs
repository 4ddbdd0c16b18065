//! Which drops were in hand when a daemon died, so that one of them cannot end it for ever.
//!
//! `state/daemon.drops.json` always holds the marks that would count if the daemon died now. It is
//! not synced, since a power cut says nothing about a drop.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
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
/// The file is padded to whole blocks, so that a full volume does not cut a write short.
const BLOCK_BYTES: usize = 4096;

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
    /// Since when, unless it only waits, and the marks that a death would bring.
    now: HashMap<Digest, (Option<Instant>, u32)>,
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
        state
            .now
            .insert(drop, (Some(Instant::now()), if is_large { MARKS_FOR_A_DEATH } else { 1 }));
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
        let is_a_while_ago = |since: Instant| since.elapsed() >= A_WHILE;
        for (_, marks) in
            state.now.values_mut().filter(|(since, _)| since.is_some_and(is_a_while_ago))
        {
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
        // In place and with one write, since it changes four times for each drop.
        let write = || -> Result<()> {
            let mut file =
                fs::File::options().write(true).create(true).truncate(false).open(&self.path)?;
            let mut json = json!({"version": 1, "marks": marks}).to_string().into_bytes();
            let length = json.len().max(file.metadata()?.len().try_into()?);
            json.resize(length.next_multiple_of(BLOCK_BYTES), b' ');
            Ok(file.write_all(&json)?)
        };
        // A volume that takes no such file takes no verdict either, and that failure is reported.
        write().unwrap_or_else(|error| tracing::debug!("cannot note the drops in hand: {error}"));
    }
}

impl Holding<'_> {
    /// The time that it spends waiting for others says nothing about a drop.
    pub fn stop_the_clock(&self) {
        self.0.state().now.entry(self.1).and_modify(|(since, _)| *since = None);
    }
}

impl Drop for Holding<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state();
        state.now.remove(&self.1);
        self.0.save(&state);
    }
}
