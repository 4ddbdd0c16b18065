//! One try at one drop, on a thread of its own.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use super::inbound::{Fingerprint, Inbound};
use super::shown;
use crate::pipeline::{Arrival, Pipeline, Progress};
use crate::policy::{Report, Verdict};
use crate::skill::{Escaped, Snapshot};
use crate::vault::{self, Vault};

pub struct Firewall {
    pub pipeline: Pipeline,
    pub vault: Vault,
    pub inbound: Inbound,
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
    /// Its outcome is recorded, and it stays because it cannot be copied or removed.
    left: bool,
    pub failures: u32,
}

pub enum Outcome {
    Gone,
    /// Look again when it has had time to settle.
    Changing(Memory),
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

impl Firewall {
    pub fn handle(&self, ticket: Ticket) -> Outcome {
        let Ticket { name, atomic, mut memory } = ticket;
        let Some(fingerprint) = self.inbound.fingerprint(&name) else { return Outcome::Gone };
        if memory.seen != Some(fingerprint) {
            memory = Memory { seen: Some(fingerprint), ..Memory::default() };
        }
        memory.looks = memory.looks.saturating_add(1);
        let settled = atomic || memory.looks >= fingerprint.looks_needed;
        if !settled && memory.failures == 0 && !memory.left {
            return Outcome::Changing(memory);
        }
        if memory.left || self.inbound.is_downloading(&name) {
            return Outcome::Left(memory);
        }

        let snapshot = vault::snapshot(&self.inbound.path().join(&name), self.pipeline.limits());
        let changed = || self.inbound.fingerprint(&name) != Some(fingerprint);
        if changed() {
            return Outcome::Changing(memory);
        }
        let source = Escaped::path(Path::new(&name));
        let digest = snapshot.as_ref().ok().map(Snapshot::digest);
        let drop = Arrival { source: source.clone(), snapshot };
        let certified = self.pipeline.certify(drop, &self.vault, &mut memory.progress, log);
        if let Err(error) = &certified {
            tracing::error!(drop = %source, "will try again: {}", shown(error));
        }
        if certified.is_err() || memory.progress.is_waiting() {
            memory.failures += 1;
            return Outcome::Retry(memory);
        }

        if changed() {
            return Outcome::Changing(memory);
        }
        match digest.map(|digest| self.inbound.remove_if_unchanged(&name, digest)) {
            Some(Ok(true)) => return Outcome::Gone,
            Some(Ok(false)) => return Outcome::Changing(Memory::default()),
            Some(Err(error)) => {
                tracing::warn!(drop = %source, "cannot remove it from inbound: {error}")
            }
            None => {
                tracing::warn!(drop = %source, "it could not be copied, so it stays in inbound")
            }
        }
        Outcome::Left(Memory { left: true, ..memory })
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
