//! Inspecting published skills again, and revoking those that fail today's rules or policy.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};

use super::{Action, Incident, WORKER_FAILED, joined};
use crate::attest::{Certificate, ISSUER};
use crate::pipeline::reply::Reply;
use crate::pipeline::{Arrival, Inspected, Pipeline, Whence, trial};
use crate::policy::Report;
use crate::sandbox::Task;
use crate::skill::{Catalogue, Digest, SkillName, Snapshot};
use crate::vault::{self, Ending, Event, Kept, Vault};

#[derive(Clone, Copy)]
pub enum Which<'a> {
    /// Those that have yet to pass today's rules and policy.
    Stale,
    All,
    Named(&'a [SkillName]),
}

enum Outcome {
    Passed,
    /// It left service, or was replaced, in the meantime.
    Gone,
    WorkerFailed,
    Incident(Incident),
}

impl Pipeline {
    /// Differs whenever the release, the rules or the policy does.
    pub fn basis(&self) -> Result<Digest> {
        let digests = [Catalogue::digest()?, self.policy().digest()?].map(String::from);
        Ok(Digest::of_parts(digests.iter().map(String::as_str).chain([ISSUER])))
    }

    pub(super) fn is_current(&self, certificate: &Certificate) -> Result<bool> {
        let Certificate { issuer, provenance, .. } = certificate;
        Ok(issuer.as_str() == ISSUER
            && provenance.rules == Catalogue::digest()?
            && provenance.policy == self.policy().digest()?)
    }

    /// Gives the number of skills that it looked at.
    pub fn recheck(
        &self,
        vault: &Vault,
        which: Which,
        mut tell: impl FnMut(Incident) -> Result<()>,
    ) -> Result<usize> {
        let (basis, versions) = (self.basis()?, vault.layout().versions());
        let in_service = vault.lock()?.ledger().in_service()?;
        let known: HashSet<Digest> = versions.rechecked(basis)?.into_iter().collect();
        let (mut passed, mut due) = (Vec::new(), Vec::new());
        for (name, &id) in &in_service {
            let is_fresh = || -> Result<bool> {
                let serving = vault.lock()?.ledger().serving(name)?;
                serving.map_or(Ok(false), |serving| self.is_current(&serving.certificate))
            };
            match which {
                Which::All => due.push((name, id)),
                Which::Named(names) if names.contains(name) => due.push((name, id)),
                _ if known.contains(&id) || is_fresh()? => passed.push(id),
                Which::Stale => due.push((name, id)),
                Which::Named(_) => {}
            }
        }

        let (looked_at, mut revoked, mut unchecked) = (due.len(), 0, 0);
        // An unfinished check is a failed one, but only once the machine is known to be sound.
        for is_last_try in [false, true] {
            let is_widespread = due.len() > 1 && due.len() * 2 > in_service.len();
            let mut failed = Vec::new();
            for (name, id) in due {
                let outcome = if is_last_try && (is_widespread || !self.workers_are_sound()) {
                    Err(anyhow::anyhow!("workers are failing on this machine"))
                } else {
                    self.recheck_one(vault, name, id, is_last_try)
                };
                match outcome.unwrap_or_else(|error| unchecked_for(name, &error)) {
                    Outcome::Passed => passed.push(id),
                    Outcome::Gone => {}
                    Outcome::WorkerFailed => failed.push((name, id)),
                    Outcome::Incident(incident) => {
                        revoked += usize::from(incident.action == Action::Revoked);
                        unchecked += usize::from(incident.action == Action::Unchecked);
                        tell(incident)?;
                    }
                }
            }
            due = failed;
        }

        let lock = vault.lock()?;
        if looked_at > 0 {
            let counts = format!("{looked_at} inspected, {revoked} revoked, {unchecked} unchecked");
            lock.record(vault::Entry::new(Event::Rechecked).detail(counts))?;
        }
        if passed.len() != known.len() || !passed.iter().all(|id| known.contains(id)) {
            versions.set_rechecked(basis, passed)?;
        }
        Ok(looked_at)
    }

    fn recheck_one(
        &self,
        vault: &Vault,
        name: &SkillName,
        id: Digest,
        is_last_try: bool,
    ) -> Result<Outcome> {
        let (kept, folder) = {
            let lock = vault.lock()?;
            if lock.ledger().serving(name)?.is_none_or(|serving| serving.id != id) {
                return Ok(Outcome::Gone);
            }
            self.kept_in_service(&lock, name)?.context("there is no sound copy of it")?
        };
        let provenance = &kept.certificate.provenance;
        let (mut skill, lost) = match self.inspect_original(vault, &kept.certificate) {
            Ok(skill) => (skill, None),
            // A waiver or a publisher's signature is for the original, so the published files
            // cannot be judged without it.
            Err(error)
                if provenance.approval.is_some()
                    || !provenance.excepted.is_empty()
                    || provenance.publisher.is_some() =>
            {
                return Err(error);
            }
            Err(error) => {
                let snapshot = Ok(folder.clone().without_certificate());
                let files = Arrival { source: name.as_str().into(), snapshot };
                let whence = Whence::from(provenance.origin.clone());
                (self.inspect_whole(files, whence)?, Some(error))
            }
        };
        let report = skill.recheck(folder, &kept.certificate)?;
        if report.verdict.is_success() {
            let partly =
                |error: anyhow::Error| Err(error.context("only its published files passed"));
            return lost.map_or(Ok(Outcome::Passed), partly);
        }
        // What a worker found before it failed still counts. What follows from its failure does not.
        let found = |rule: &str| ![WORKER_FAILED, "rebuild.new-capability"].contains(&rule);
        let reasons = report.reasons();
        if !is_last_try
            && reasons.iter().any(|rule| rule.as_str() == WORKER_FAILED)
            && !skill.report().reasons().iter().any(|rule| found(rule.as_str()))
        {
            return Ok(Outcome::WorkerFailed);
        }
        revoke(vault, &kept, &report, skill.original())
    }

    /// With the origin that it was certified under, and the operator's ruling on it.
    pub(super) fn inspect_original(
        &self,
        vault: &Vault,
        certificate: &Certificate,
    ) -> Result<Inspected<'_>> {
        let restored = self.restore(&vault.layout().original_of(certificate)?)?;
        let skill = self.inspect_restored(restored, vault)?;
        let named_alike = skill.identity().is_none_or(|it| it.name == certificate.name);
        ensure!(named_alike, "its original no longer opens under the same name");
        Ok(skill)
    }

    fn workers_are_sound(&self) -> bool {
        Reply::of(self, Task::Inspect { own: false }, &trial::honest_skill())
            .is_ok_and(|reply| reply.findings.iter().all(|finding| finding.rule != WORKER_FAILED))
    }
}

fn revoke(
    vault: &Vault,
    kept: &Kept,
    report: &Report,
    original: Option<&Snapshot>,
) -> Result<Outcome> {
    let (name, lock) = (&kept.certificate.name, vault.lock()?);
    if lock.ledger().serving(name)?.is_none_or(|serving| !kept.is_of(&serving.certificate)) {
        return Ok(Outcome::Gone);
    }
    let quarantine = lock.set_aside(report, original);
    vault.layout().versions().end(kept, Ending::Revoked)?;
    let entry = vault::Entry::about(Event::Revoked, report).named(name);
    let rebuilt = Some(kept.certificate.digest);
    lock.withdraw(name.as_str(), vault::Entry { quarantine, rebuilt, ..entry })?;
    let (name, cause) = (name.as_str().into(), joined(report.reasons()));
    Ok(Outcome::Incident(Incident { name, action: Action::Revoked, cause }))
}

fn unchecked_for(name: &SkillName, error: &anyhow::Error) -> Outcome {
    let (name, cause) = (name.as_str().into(), format!("{error:#}").into());
    Outcome::Incident(Incident { name, action: Action::Unchecked, cause })
}
