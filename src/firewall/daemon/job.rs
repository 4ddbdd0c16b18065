//! One try at one drop, on a thread of its own.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::inbound::{Fingerprint, Inbound};
use super::shown;
use crate::firewall::{Firewall, Progress};
use crate::scanner::Arrival;
use crate::scanner::policy::{Report, Verdict};
use crate::skill::{Digest, Escaped, LeftOut, Snapshot};

pub struct Daemon {
    pub firewall: Firewall,
    pub inbound: Inbound,
    /// The drops that were there at start with a verdict in the ledger, until each is looked at.
    begun: Mutex<HashMap<Digest, Progress>>,
}

/// Drops that need a model queue apart, so that a slow one does not hold up those that need none.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Lane {
    #[default]
    Plain,
    Model,
}

pub struct Job {
    pub name: OsString,
    /// It arrived by a rename, so it is complete and need not be seen twice.
    pub atomic: bool,
    pub state: DropState,
}

/// What is known of a drop from the last look at it. Void once the drop changes.
#[derive(Default)]
pub struct DropState {
    seen: Option<Fingerprint>,
    /// How many times in a row it was found so.
    looks: u32,
    progress: Progress,
    /// Its outcome is recorded, and it stays because it cannot be copied.
    left: bool,
    /// The bytes whose removal failed.
    unremoved: Option<Digest>,
    pub lane: Lane,
    pub failures: u32,
}

pub enum JobResult {
    Gone,
    /// Look again when it has had time to settle.
    Changing(DropState),
    /// Look again when there is room in its new lane.
    Requeued(DropState),
    /// The model or the machine was not ready.
    Retry(DropState),
    /// Nothing more to do unless it changes.
    Left(DropState),
}

impl JobResult {
    pub fn crashed() -> Self {
        Self::Left(DropState::default())
    }
}

impl Daemon {
    pub fn new(firewall: Firewall) -> Result<Self> {
        let inbound =
            Inbound::open(&firewall.vault.layout().inbound(), *firewall.scanner.limits())?;
        let present = inbound.names()?.into_iter().filter_map(|name| inbound.fingerprint(&name));
        let arrivals: Vec<Digest> = present.map(|fingerprint| fingerprint.digest).collect();
        let begun = Mutex::new(Progress::recorded(&firewall.vault, &arrivals)?);
        Ok(Self { firewall, inbound, begun })
    }

    pub fn handle(&self, job: Job) -> JobResult {
        let Job { name, atomic, mut state } = job;
        let Some(fingerprint) = self.inbound.fingerprint(&name) else { return JobResult::Gone };
        if state.seen != Some(fingerprint) {
            let arrival = fingerprint.digest;
            let begun = self.begun.lock().unwrap_or_else(PoisonError::into_inner).remove(&arrival);
            let progress = begun.unwrap_or_else(|| Progress::of(arrival));
            state = DropState { seen: Some(fingerprint), progress, ..DropState::default() };
        }
        state.looks = if atomic { u32::MAX } else { state.looks.saturating_add(1) };
        if state.looks < fingerprint.looks_needed {
            return JobResult::Changing(state);
        }
        if let Some(handled) = state.unremoved {
            return self.remove(&name, handled, state);
        }
        if state.left || self.inbound.is_downloading(&name) {
            return JobResult::Left(state);
        }

        let snapshot =
            Snapshot::read(&self.inbound.path().join(&name), self.firewall.scanner.limits());
        let changed = || self.inbound.fingerprint(&name) != Some(fingerprint);
        if changed() {
            return JobResult::Changing(state);
        }
        let source = Escaped::path(Path::new(&name));
        let digest = snapshot.as_ref().ok().map(Snapshot::digest);
        let drop = Arrival { source: source.clone(), snapshot };
        state.progress.without_model = state.lane == Lane::Plain;
        let certified = self.firewall.certify(drop, &mut state.progress, log);
        if let Err(error) = &certified {
            tracing::error!(drop = %source, "will try again: {}", shown(error));
        }
        if certified.is_err() || state.progress.is_waiting {
            state.failures += 1;
            return JobResult::Retry(state);
        }
        if state.progress.wants_model {
            return JobResult::Requeued(DropState { lane: Lane::Model, ..state });
        }

        for LeftOut { path, cause } in &state.progress.left_out {
            tracing::info!(%path, "left out {}", cause.describe());
        }
        let state = DropState { failures: 0, lane: Lane::Plain, ..state };
        if changed() {
            return JobResult::Changing(state);
        }
        let Some(handled) = digest else {
            tracing::warn!(drop = %source, "it could not be copied, so it stays in inbound");
            return JobResult::Left(DropState { left: true, ..state });
        };
        self.remove(&name, handled, state)
    }

    /// After a failure, each rescan tries again.
    fn remove(&self, name: &OsStr, handled: Digest, state: DropState) -> JobResult {
        match self.inbound.remove_if_unchanged(name, handled) {
            Ok(true) => JobResult::Gone,
            Ok(false) => JobResult::Changing(DropState::default()),
            Err(error) => {
                if state.unremoved.is_none() {
                    let drop = Escaped::path(Path::new(name));
                    tracing::warn!(%drop, "cannot remove it from inbound: {error}");
                }
                JobResult::Left(DropState { unremoved: Some(handled), ..state })
            }
        }
    }
}

fn log(report: Report) -> Result<()> {
    let skill = report.label();
    let drop = &report.source;
    let verdict = report.verdict.as_str();
    match report.verdict {
        _ if report.unchanged => tracing::info!(%skill, %drop, "in service already"),
        Verdict::Passed | Verdict::Certified => {
            tracing::info!(%skill, %drop, removals = report.removals.len(), "{verdict}");
        }
        Verdict::Deferred => {
            tracing::warn!(%skill, %drop, cause = %report.waiting_for.clone().unwrap_or_default(), "{verdict}");
        }
        Verdict::Held | Verdict::Blocked => {
            let rules: Vec<String> = report.reasons().iter().map(ToString::to_string).collect();
            tracing::warn!(%skill, %drop, rules = %rules.join(","), "{verdict}");
        }
    }
    Ok(())
}
