//! One step with one drop, on a thread of its own: a look at what is in it, or a try at its verdicts.

use std::collections::{BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::fingerprint::{Changed, Fingerprint, HALF_FILLED_LOOKS};
use super::in_hand::{Caution, InHand};
use super::inbound::Inbound;
use super::other_users::Writers;
use super::shown;
use super::troubles::{Part, Trouble, Troubles};
use crate::firewall::lifecycle::Rounds;
use crate::firewall::memory::Cost;
use crate::firewall::{Firewall, Progress};
use crate::scanner::Arrival;
use crate::scanner::policy::{Report, Verdict};
use crate::skill::{Digest, Escaped, Finding, LeftOut, Outline, Size, SkillName, Snapshot};

/// How much an archive is taken to grow, until a worker has unpacked it.
const USUAL_GROWTH: u64 = 8;

pub struct Daemon {
    pub firewall: &'static Firewall,
    rounds: Rounds<'static>,
    pub inbound: Inbound,
    pub in_hand: InHand,
    pub troubles: Troubles,
    /// The drops that were there at start with a verdict in the ledger, until each is looked at.
    begun: Mutex<HashMap<Digest, Progress>>,
}

/// Drops that need a model have a share of their own, so that they do not hold up those that need none.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Lane {
    #[default]
    Plain,
    Model,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Step {
    #[default]
    Look,
    Certify,
}

pub struct Job {
    pub name: OsString,
    pub step: Step,
    pub state: DropState,
    /// Others wait for a turn, so there is work to do while this one waits for a round.
    pub is_in_a_burst: bool,
}

/// What is known of a drop from the last look at it. Void once the drop changes.
#[derive(Default)]
pub struct DropState {
    seen: Option<Fingerprint>,
    /// Absent if no worker could tell.
    outline: Option<Outline>,
    progress: Progress,
    is_alone: bool,
    /// Its outcome is recorded, and it stays because it cannot be copied.
    left: bool,
    /// The bytes whose removal failed.
    unremoved: Option<Digest>,
    pub lane: Lane,
    pub failures: u32,
}

pub struct Look {
    pub arrived: Changed,
    pub names: BTreeSet<SkillName>,
    pub looks_needed: u32,
    pub writers: Writers,
}

pub enum Outcome {
    Gone,
    Looked(Look),
    /// It is not as it was at the last look.
    Changed,
    /// Try again when there is room, in another lane or alone.
    Requeued,
    /// The model or the machine was not ready.
    Retry,
    /// Nothing more to do unless it changes.
    Left,
}

impl DropState {
    /// A collection would wait once for each of its skills, and a drop that has failed may be what
    /// fails a round.
    fn may_join_a_round(&self) -> bool {
        let is_one_skill = self.outline.as_ref().is_some_and(|it| it.packages.len() == 1);
        is_one_skill && !self.is_alone && self.failures == 0
    }
}

impl Daemon {
    pub fn new(firewall: &'static Firewall) -> Result<Self> {
        let layout = firewall.vault.layout();
        let inbound = Inbound::open(&layout.inbound(), *firewall.scanner.limits())?;
        let present = inbound.names()?.into_iter().filter_map(|name| inbound.fingerprint(&name));
        let arrivals: Vec<Digest> = present.map(|fingerprint| fingerprint.digest).collect();
        let begun = Mutex::new(Progress::recorded(&firewall.vault, &arrivals)?);
        let in_hand = InHand::load(layout, &arrivals);
        let rounds = Rounds::new(firewall);
        Ok(Self { firewall, rounds, inbound, in_hand, troubles: Troubles::default(), begun })
    }

    /// `give_way` is called when the drop needs no more inspection, and begins to wait for a round.
    pub fn handle(&self, job: Job, give_way: &dyn Fn()) -> (Outcome, DropState) {
        let Job { name, step, mut state, is_in_a_burst } = job;
        let give_way = (is_in_a_burst && state.may_join_a_round()).then_some(give_way);
        let outcome = match (self.inbound.fingerprint(&name), step) {
            (None, _) => Ok(Outcome::Gone),
            (Some(now), Step::Look) => self.look(&name, now, &mut state),
            (now, Step::Certify) if now != state.seen => Ok(Outcome::Changed),
            (Some(now), Step::Certify) => self.certify(&name, now, &mut state, give_way),
        };
        let outcome = outcome.unwrap_or_else(|error| {
            let cause = shown(&error);
            tracing::error!(drop = %Escaped::path(Path::new(&name)), "will try again: {cause}");
            self.note(&name, Trouble::stopping(format!("drops cannot be finished: {cause}")));
            Outcome::Retry
        });
        match outcome {
            Outcome::Retry => state.failures += 1,
            Outcome::Gone | Outcome::Changed => self.troubles.set(Part::Drop(name), None),
            _ => {}
        }
        (outcome, state)
    }

    fn look(&self, name: &OsStr, now: Fingerprint, state: &mut DropState) -> Result<Outcome> {
        let writers = self.inbound.writers(name);
        if state.seen != Some(now) {
            let caution = self.in_hand.caution(now.digest);
            let outline =
                if caution < Caution::Hold { self.outline(name, now, caution)? } else { None };
            let begun =
                self.begun.lock().unwrap_or_else(PoisonError::into_inner).remove(&now.digest);
            *state = DropState {
                seen: Some(now),
                is_alone: outline.is_none() || caution != Caution::None,
                outline,
                progress: begun.unwrap_or_else(|| Progress::of(now.digest)),
                ..DropState::default()
            };
            self.troubles.set(Part::Drop(name.to_owned()), None);
            if caution == Caution::TryAlone {
                let drop = Escaped::path(Path::new(name));
                let cause =
                    format!("the last daemon died with {drop} in hand, which is now tried alone");
                tracing::warn!("{cause}");
                self.note(name, Trouble::lesser(cause));
            }
        }
        let Outline { packages, mut lacks_a_file, .. } = state.outline.clone().unwrap_or_default();
        for (name, &files) in &packages {
            let serving = self.firewall.vault.read(|ledger| ledger.serving(name))?;
            lacks_a_file |= serving.is_some_and(|it| it.certificate.files.len() > files);
        }
        let is_half_filled = lacks_a_file && self.inbound.path().join(name).is_dir();
        let looks_needed = now.looks_needed.max(if is_half_filled { HALF_FILLED_LOOKS } else { 0 });
        let names = packages.into_keys().collect();
        Ok(Outcome::Looked(Look { arrived: now.changed, names, looks_needed, writers }))
    }

    fn outline(&self, name: &OsStr, now: Fingerprint, caution: Caution) -> Result<Option<Outline>> {
        let bytes = now.bytes.saturating_mul(if now.has_an_archive { USUAL_GROWTH } else { 1 });
        let cost = Cost::of_inspecting(Size { bytes, text_bytes: 0 });
        let _room =
            self.firewall.memory.reserve(if caution == Caution::None { cost } else { Cost::ALONE });
        let _in_hand = self.in_hand.take(now.digest, cost.is_large());
        self.read(name).map_or(Ok(Some(Outline::default())), |it| self.firewall.scanner.outline(it))
    }

    fn read(&self, name: &OsStr) -> Result<Snapshot, Finding> {
        Snapshot::read(&self.inbound.path().join(name), self.firewall.scanner.limits())
    }

    fn certify(
        &self,
        name: &OsStr,
        now: Fingerprint,
        state: &mut DropState,
        give_way: Option<&dyn Fn()>,
    ) -> Result<Outcome> {
        if state.left || self.inbound.is_downloading(name) {
            return Ok(Outcome::Left);
        }
        let size = state.outline.as_ref().map(|outline| outline.size).unwrap_or_default();
        // An archive is held both as it lies and unpacked.
        let packed = if now.has_an_archive { now.bytes / 2 } else { 0 };
        let cost = Cost::of_inspecting(Size {
            bytes: size.bytes.max(now.bytes).saturating_add(packed),
            ..size
        });
        if let Some(handled) = state.unremoved {
            let _room = self.firewall.memory.reserve(Cost::of_reading(now.bytes));
            return Ok(self.remove(name, handled, state));
        }
        let _room = self.firewall.memory.reserve(if state.is_alone { Cost::ALONE } else { cost });
        let in_hand = self.in_hand.take(now.digest, cost.is_large());

        let give_way = give_way.map(|give_way| {
            || {
                in_hand.stop_the_clock();
                give_way();
            }
        });

        let caution = self.in_hand.caution(now.digest);
        let died = || Finding::new(rule!("daemon.died"));
        let snapshot = if caution == Caution::HoldUnread { Err(died()) } else { self.read(name) };
        let changed = || self.inbound.fingerprint(name) != Some(now);
        if changed() {
            return Ok(Outcome::Changed);
        }
        let source = Escaped::path(Path::new(name));
        let digest = snapshot.as_ref().ok().map(Snapshot::digest);
        if caution >= Caution::Hold {
            let original = snapshot.ok();
            let held = self.firewall.hold_unopened(
                source.clone(),
                original.as_ref(),
                died(),
                &state.progress,
            )?;
            held.iter().for_each(log);
        } else if let Some(unfinished) =
            self.give_verdicts(name, Arrival { source: source.clone(), snapshot }, state, give_way)?
        {
            return Ok(unfinished);
        }
        drop(in_hand);
        self.in_hand.clear(now.digest);
        self.troubles.set(Part::Drop(name.to_owned()), None);
        (state.failures, state.lane) = (0, Lane::Plain);
        if changed() {
            return Ok(Outcome::Changed);
        }
        let Some(handled) = digest else {
            tracing::warn!(drop = %source, "it could not be copied, so it stays in inbound");
            state.left = true;
            return Ok(Outcome::Left);
        };
        Ok(self.remove(name, handled, state))
    }

    /// `None` once each skill in the drop has its verdict.
    fn give_verdicts(
        &self,
        name: &OsStr,
        drop: Arrival,
        state: &mut DropState,
        give_way: Option<impl Fn()>,
    ) -> Result<Option<Outcome>> {
        // Drops that wait for rounds overlap without a gap, so a large one would never have room.
        let admit = |admission| match give_way.as_ref().filter(|_| !self.firewall.memory.is_short())
        {
            Some(give_way) => {
                give_way();
                self.rounds.admit(admission)
            }
            None => self.rounds.admit_at_once(admission),
        };
        let progress = &mut state.progress;
        progress.without_model = state.lane == Lane::Plain;
        progress.in_company = !state.is_alone;
        self.firewall.certify_through(&admit, drop, progress, |report| {
            log(&report);
            if let Some(cause) = report.waiting_for {
                self.note(name, Trouble::stopping(format!("drops wait for the model: {cause}")));
            }
            Ok(())
        })?;
        if progress.is_waiting {
            return Ok(Some(Outcome::Retry));
        }
        if progress.wants_model || progress.wants_to_be_alone {
            state.is_alone |= progress.wants_to_be_alone;
            state.lane = if progress.wants_model { Lane::Model } else { state.lane };
            return Ok(Some(Outcome::Requeued));
        }
        for LeftOut { path, cause } in &progress.left_out {
            tracing::info!(%path, "left out {}", cause.describe());
        }
        Ok(None)
    }

    /// After a failure, each rescan tries again.
    fn remove(&self, name: &OsStr, handled: Digest, state: &mut DropState) -> Outcome {
        match self.inbound.remove_if_unchanged(name, handled) {
            Ok(true) => Outcome::Gone,
            Ok(false) => Outcome::Changed,
            Err(error) => {
                let drop = Escaped::path(Path::new(name));
                if state.unremoved.replace(handled).is_none() {
                    tracing::warn!(%drop, "cannot remove it from inbound: {error}");
                }
                let cause = format!(
                    "{drop} has its verdict, but someone else must remove it from inbound: {error}"
                );
                self.note(name, Trouble::lesser(cause));
                Outcome::Left
            }
        }
    }

    fn note(&self, name: &OsStr, trouble: Trouble) {
        self.troubles.set(Part::Drop(name.to_owned()), Some(trouble));
    }
}

fn log(report: &Report) {
    let skill = report.label();
    let drop = &report.source;
    let verdict = report.verdict.as_str();
    match report.verdict {
        _ if report.unchanged => tracing::info!(%skill, %drop, "in service already"),
        Verdict::Passed | Verdict::Certified => {
            let change = report.describe_publication().unwrap_or_default();
            tracing::info!(%skill, %drop, removals = report.removals.len(), change, "{verdict}");
        }
        Verdict::Deferred => {
            tracing::warn!(%skill, %drop, cause = %report.waiting_for.clone().unwrap_or_default(), "{verdict}");
        }
        Verdict::Held | Verdict::Blocked => {
            let rules: Vec<String> = report.reasons().iter().map(ToString::to_string).collect();
            tracing::warn!(%skill, %drop, rules = %rules.join(","), "{verdict}");
        }
    }
}
