//! Publishing the skills of a burst together. `adr/0037` gives the reason.
//!
//! The first skill to come opens a round, and waits a moment for others. Its thread then admits
//! them all, and tells each of the other threads its outcome.

use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::Admission;
use crate::firewall::Firewall;
use crate::scanner::Judged;
use crate::scanner::policy::Report;
use crate::skill::SkillName;

/// Time for about six skills on two cores.
const GATHERING: Duration = Duration::from_millis(100);

type Member<'a> = (Admission<'a>, Sender<Result<Judged<Report>>>);

pub struct Rounds<'a> {
    firewall: &'a Firewall,
    gathered: Mutex<Vec<Member<'a>>>,
}

impl<'a> Rounds<'a> {
    pub fn new(firewall: &'a Firewall) -> Self {
        Self { firewall, gathered: Mutex::default() }
    }

    /// As `Firewall::admit`, but an error may be of another skill's making.
    pub fn admit(&self, admission: Admission<'a>) -> Result<Judged<Report>> {
        let mut gathered = self.gathered();
        let is_taken = |name| gathered.iter().flat_map(|(it, _)| names(it)).any(|it| it == name);
        let skill = admission.cleared.name().clone();
        if names(&admission).any(is_taken) {
            // Whichever of the two is published second must be compared with the first.
            drop(gathered);
            tracing::debug!(%skill, "stays out of the round");
            return self.admit_at_once(admission);
        }
        let (sender, outcome) = mpsc::channel();
        gathered.push((admission, sender));
        let is_first = gathered.len() == 1;
        drop(gathered);
        tracing::debug!(%skill, "waits for a round");
        if is_first {
            std::thread::sleep(GATHERING);
            self.close_round();
        }
        outcome.recv().context("a round of publications was cut off")?
    }

    /// By itself, but not ahead of those that came before it.
    pub fn admit_at_once(&self, admission: Admission) -> Result<Judged<Report>> {
        let is_a_round_open = !self.gathered().is_empty();
        if is_a_round_open {
            self.close_round();
        }
        self.firewall.admit(admission)
    }

    fn close_round(&self) {
        // First, so that those who come while another writer is at work still join.
        let lock = self.firewall.vault.lock();
        let members = std::mem::take(&mut *self.gathered());
        let (admissions, senders): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        match lock.and_then(|lock| self.firewall.admit_together(&lock, admissions)) {
            Ok(outcomes) => senders.iter().zip(outcomes).for_each(|(to, it)| _ = to.send(Ok(it))),
            Err(error) => senders.iter().for_each(|to| _ = to.send(Err(anyhow!("{error:#}")))),
        }
    }

    fn gathered(&self) -> MutexGuard<'_, Vec<Member<'a>>> {
        self.gathered.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Its own, and those of the skills inside it.
fn names<'a>(Admission { cleared, .. }: &'a Admission) -> impl Iterator<Item = &'a SkillName> {
    cleared.record().traits.nested_names.iter().chain([cleared.name()])
}
