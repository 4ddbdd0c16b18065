//! Inspecting published skills again, and revoking those that fail today's rules or policy.
//!
//! The ledger notes which certificates have passed under the current basis (release, rules and
//! policy), so each is inspected once for each change. A skill whose worker fails gets a second try,
//! and is revoked for that only if workers succeed on other skills. One whose worker runs out of time or
//! is killed is never revoked for it: it has passed before, so that is the machine's doing.

use anyhow::{Context, Result, ensure};

use super::{Action, Incident, joined};
use crate::audit::{Certificate, ISSUER};
use crate::firewall::memory::Cost;
use crate::firewall::vault::{self, Ending, Event, Kept, Update, Vault};
use crate::firewall::{Firewall, self_test};
use crate::scanner::policy::Report;
use crate::scanner::{Arrival, Inspected, Published};
use crate::skill::{Digest, RuleId, Scope, SkillName, Snapshot};

#[derive(Clone, Copy)]
pub enum RecheckScope<'a> {
    /// Those that have yet to pass today's rules and policy.
    Stale,
    All,
    Named(&'a [SkillName]),
}

enum RecheckResult {
    Passed,
    /// It left service, or was replaced, in the meantime.
    Gone,
    WorkerFailed,
    Incident(Incident),
}

impl Firewall {
    /// Differs whenever the release, the rules or the policy does.
    pub fn basis(&self) -> Result<Digest> {
        let policy = self.scanner.policy();
        let digests = [policy.rules.digest()?, policy.digest()?].map(String::from);
        Ok(Digest::of_parts(digests.iter().map(String::as_str).chain([ISSUER])))
    }

    pub(super) fn is_current(&self, certificate: &Certificate) -> Result<bool> {
        let Certificate { issuer, provenance, .. } = certificate;
        let policy = self.scanner.policy();
        Ok(issuer.as_str() == ISSUER
            && provenance.rules == policy.rules.digest()?
            && provenance.policy == policy.digest()?)
    }

    /// Gives the number of skills that it looked at.
    pub(in crate::firewall) fn recheck(
        &self,
        scope: RecheckScope,
        mut on_incident: impl FnMut(Incident) -> Result<()>,
    ) -> Result<usize> {
        let basis = self.basis()?;
        let in_service = self.vault.lock()?.ledger().in_service()?;
        let known = self.vault.read(|ledger| ledger.passed(basis))?;
        let mut passed = Vec::new();
        let mut due = Vec::new();
        for (name, &id) in &in_service {
            let is_fresh = || -> Result<bool> {
                let serving = self.vault.lock()?.ledger().serving(name)?;
                serving.map_or(Ok(false), |serving| self.is_current(&serving.certificate))
            };
            match scope {
                RecheckScope::All => due.push((name, id)),
                RecheckScope::Named(names) if names.contains(name) => due.push((name, id)),
                _ if known.contains(&id) || is_fresh()? => passed.push(id),
                RecheckScope::Stale => due.push((name, id)),
                RecheckScope::Named(_) => {}
            }
        }

        let looked_at = due.len();
        let mut revoked = 0;
        let mut unchecked = 0;
        // An unfinished check is a failed one, but only once the machine is known to be sound.
        for is_last_try in [false, true] {
            let is_widespread = due.len() > 1 && due.len() * 2 > in_service.len();
            let mut failed = Vec::new();
            for (name, id) in due {
                let result = if is_last_try && (is_widespread || !self.workers_are_sound()) {
                    Err(anyhow::anyhow!("workers are failing on this machine"))
                } else {
                    self.recheck_one(name, id, is_last_try)
                };
                match result.unwrap_or_else(|error| unchecked_for(name, &error)) {
                    RecheckResult::Passed => passed.push(id),
                    RecheckResult::Gone => {}
                    RecheckResult::WorkerFailed => failed.push((name, id)),
                    RecheckResult::Incident(incident) => {
                        revoked += usize::from(incident.action == Action::Revoked);
                        unchecked += usize::from(incident.action == Action::Unchecked);
                        on_incident(incident)?;
                    }
                }
            }
            due = failed;
        }

        let counts = format!("{looked_at} inspected, {revoked} revoked, {unchecked} unchecked");
        let entry = (looked_at > 0).then(|| vault::Entry::new(Event::Rechecked).detail(counts));
        if entry.is_some() || known != passed.iter().copied().collect() {
            self.vault.lock()?.record_with(entry, &[Update::Passed { basis, ids: &passed }])?;
        }
        Ok(looked_at)
    }

    fn recheck_one(
        &self,
        name: &SkillName,
        id: Digest,
        is_last_try: bool,
    ) -> Result<RecheckResult> {
        let cost = Cost::of_inspecting(self.size_on_volume(name.as_str().as_ref()));
        let _room = self.memory.reserve(if is_last_try { Cost::ALONE } else { cost });
        let (kept, folder) = {
            let lock = self.vault.lock()?;
            if lock.ledger().serving(name)?.is_none_or(|serving| serving.id != id) {
                return Ok(RecheckResult::Gone);
            }
            self.kept_in_service(&lock, name)?.context("there is no sound copy of it")?
        };
        let provenance = &kept.certificate.provenance;
        let (mut skill, lost) = match self.inspect_original(&kept.certificate) {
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
                let origin = provenance.origin.clone().into();
                (self.scanner.inspect_one(files, origin, scope_of(&kept.certificate))?, Some(error))
            }
        };
        let report = skill.recheck(published(folder, &kept.certificate))?;
        if report.verdict.is_success() {
            let partly =
                |error: anyhow::Error| Err(error.context("only its published files passed"));
            return lost.map_or(Ok(RecheckResult::Passed), partly);
        }
        // What a worker found before it failed still counts. What follows from its failure does not.
        let found = |rule: &RuleId| {
            ![rule!("worker.failed"), rule!("rebuild.new-capability")].contains(&rule)
        };
        let only_failed = report.reasons().contains(rule!("worker.failed"))
            && !skill.report().reasons().iter().any(found);
        if only_failed && !is_last_try {
            return Ok(RecheckResult::WorkerFailed);
        }
        ensure!(
            !(only_failed && report.ran_short()),
            "this machine is short of time or memory for it"
        );
        revoke(&self.vault, &kept, &report, skill.original())
    }

    /// With the origin that it was certified under, and the operator's ruling on it.
    pub(super) fn inspect_original(&self, certificate: &Certificate) -> Result<Inspected<'_>> {
        let label = self.vault.read(|ledger| ledger.label(certificate))?;
        let restored =
            self.vault.layout().original_of(certificate, label).restore(&self.scanner)?;
        let skill = self.inspect_restored(restored, scope_of(certificate))?;
        let named_alike = skill.identity().is_none_or(|it| it.name == certificate.name);
        ensure!(named_alike, "its original no longer opens under the same name");
        Ok(skill)
    }

    fn workers_are_sound(&self) -> bool {
        self.scanner.survey(&self_test::honest_skill()).is_ok_and(|survey| !survey.worker_failed)
    }
}

/// What was signed as a skill stays one, even if its original is a plugin that has only that skill.
fn scope_of(certificate: &Certificate) -> Scope {
    if certificate.provenance.plugin { Scope::OneUnit } else { Scope::Skills }
}

pub(super) fn published(folder: Snapshot, certificate: &Certificate) -> Published {
    let provenance = &certificate.provenance;
    let not_rebuilt = certificate.files.iter().filter(|(_, record)| !record.rebuilt);
    Published {
        folder,
        cleared_by_review: provenance.review.iter().flat_map(|it| it.cleared.clone()).collect(),
        not_rebuilt: not_rebuilt.map(|(path, _)| path.clone()).collect(),
        by_model: provenance.rebuild.level.is_by_model(),
    }
}

fn revoke(
    vault: &Vault,
    kept: &Kept,
    report: &Report,
    original: Option<&Snapshot>,
) -> Result<RecheckResult> {
    let name = &kept.certificate.name;
    let lock = vault.lock()?;
    if lock.ledger().serving(name)?.is_none_or(|serving| !kept.is_of(&serving.certificate)) {
        return Ok(RecheckResult::Gone);
    }
    let quarantine = lock.set_aside(report, original);
    let entry = vault::Entry::about(Event::Revoked, report).named(name);
    let rebuilt = Some(kept.certificate.digest);
    let entry = vault::Entry { quarantine, rebuilt, ..entry };
    lock.withdraw(name.as_str(), entry, &[Update::End(kept, Ending::Revoked)])?;
    let name = name.as_str().into();
    let cause = joined(report.reasons());
    Ok(RecheckResult::Incident(Incident { name, action: Action::Revoked, cause }))
}

fn unchecked_for(name: &SkillName, error: &anyhow::Error) -> RecheckResult {
    let name = name.as_str().into();
    let cause = format!("{error:#}").into();
    RecheckResult::Incident(Incident { name, action: Action::Unchecked, cause })
}
