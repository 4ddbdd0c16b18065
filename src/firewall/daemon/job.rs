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
use crate::skill::{Digest, Escaped, Snapshot};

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

pub struct Ticket {
    pub name: OsString,
    /// It arrived by a rename, so it is complete and need not be seen twice.
    pub atomic: bool,
    pub memory: Memory,
}

/// What is known of a drop from the last look at it. Void once the drop changes.
#[derive(Default)]
pub struct Memory {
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

pub enum Outcome {
    Gone,
    /// Look again when it has had time to settle.
    Changing(Memory),
    /// Look again when there is room in its new lane.
    Requeued(Memory),
    /// The model or the machine was not ready.
    Retry(Memory),
    /// Nothing more to do unless it changes.
    Left(Memory),
}

impl Outcome {
    pub fn crashed() -> Self {
        Self::Left(Memory::default())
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

    pub fn handle(&self, ticket: Ticket) -> Outcome {
        let Ticket { name, atomic, mut memory } = ticket;
        let Some(fingerprint) = self.inbound.fingerprint(&name) else { return Outcome::Gone };
        if memory.seen != Some(fingerprint) {
            let arrival = fingerprint.digest;
            let begun = self.begun.lock().unwrap_or_else(PoisonError::into_inner).remove(&arrival);
            let progress = begun.unwrap_or_else(|| Progress::of(arrival));
            memory = Memory { seen: Some(fingerprint), progress, ..Memory::default() };
        }
        memory.looks = if atomic { u32::MAX } else { memory.looks.saturating_add(1) };
        if memory.looks < fingerprint.looks_needed {
            return Outcome::Changing(memory);
        }
        if let Some(handled) = memory.unremoved {
            return self.remove(&name, handled, memory);
        }
        if memory.left || self.inbound.is_downloading(&name) {
            return Outcome::Left(memory);
        }

        let snapshot =
            Snapshot::read(&self.inbound.path().join(&name), self.firewall.scanner.limits());
        let changed = || self.inbound.fingerprint(&name) != Some(fingerprint);
        if changed() {
            return Outcome::Changing(memory);
        }
        let source = Escaped::path(Path::new(&name));
        let digest = snapshot.as_ref().ok().map(Snapshot::digest);
        let drop = Arrival { source: source.clone(), snapshot };
        memory.progress.without_model = memory.lane == Lane::Plain;
        let certified = self.firewall.certify(drop, &mut memory.progress, log);
        if let Err(error) = &certified {
            tracing::error!(drop = %source, "will try again: {}", shown(error));
        }
        if certified.is_err() || memory.progress.is_waiting {
            memory.failures += 1;
            return Outcome::Retry(memory);
        }
        if memory.progress.wants_model {
            return Outcome::Requeued(Memory { lane: Lane::Model, ..memory });
        }

        let memory = Memory { failures: 0, lane: Lane::Plain, ..memory };
        if changed() {
            return Outcome::Changing(memory);
        }
        let Some(handled) = digest else {
            tracing::warn!(drop = %source, "it could not be copied, so it stays in inbound");
            return Outcome::Left(Memory { left: true, ..memory });
        };
        self.remove(&name, handled, memory)
    }

    /// After a failure, each rescan tries again.
    fn remove(&self, name: &OsStr, handled: Digest, memory: Memory) -> Outcome {
        match self.inbound.remove_if_unchanged(name, handled) {
            Ok(true) => Outcome::Gone,
            Ok(false) => Outcome::Changing(Memory::default()),
            Err(error) => {
                if memory.unremoved.is_none() {
                    let drop = Escaped::path(Path::new(name));
                    tracing::warn!(%drop, "cannot remove it from inbound: {error}");
                }
                Outcome::Left(Memory { unremoved: Some(handled), ..memory })
            }
        }
    }
}

fn log(report: Report) -> Result<()> {
    let (skill, drop, verdict) = (report.label(), &report.source, report.verdict.as_str());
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
