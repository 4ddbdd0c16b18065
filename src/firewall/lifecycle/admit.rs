//! From cleared skills to ones in service, with the comparison and the swap under one lock.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

use anyhow::Result;

use super::update::Candidate;
use crate::audit::Provenance;
use crate::firewall::Firewall;
use crate::firewall::signing::Signed;
use crate::firewall::vault::{Entry, Kept, Label, Lock, Receipt, Release, Store, Update};
use crate::scanner::policy::{Publication, Replaced, Report, Ruling, Verdict};
use crate::scanner::{Cleared, Inspection, Judged, Reviewed};
use crate::skill::{Digest, Finding};

/// A cleared skill that asks for its name.
pub struct Admission<'a> {
    pub skill: Arc<Reviewed<'a>>,
    pub cleared: Cleared,
    pub receipt: Option<Receipt>,
}

/// One to which the vault has no objection.
struct Accepted<'a> {
    skill: Arc<Reviewed<'a>>,
    receipt: Option<Receipt>,
    signed: Signed,
    report: Report,
    kept: Kept,
    replaces: Option<Replaced>,
    /// With what has carried over, which a recheck and the next update will need.
    ruling: Option<(Digest, Ruling)>,
}

impl Firewall {
    /// Signs and publishes the skill, unless something that the vault holds stops it.
    pub(in crate::firewall) fn admit(&self, admission: Admission) -> Result<Judged<Report>> {
        Ok(self.admit_together(&self.vault.lock()?, vec![admission])?.remove(0))
    }

    /// The same for several, with one round of syncs. They are not compared with each other, so no
    /// two may share a name.
    pub(super) fn admit_together(
        &self,
        lock: &Lock,
        all: Vec<Admission>,
    ) -> Result<Vec<Judged<Report>>> {
        let mut early = Vec::new();
        let mut accepted = Vec::new();
        for admission in all {
            early.push(self.accept(lock, admission)?.map_continue(|it| accepted.push(it)));
        }
        let mut late = self.publish(lock, accepted)?.into_iter();
        Ok(early.into_iter().filter_map(|it| it.break_value().or_else(|| late.next())).collect())
    }

    /// Breaks with the outcome of a skill that is stopped, or in service already.
    fn accept<'a>(
        &self,
        lock: &Lock,
        Admission { skill, cleared, receipt }: Admission<'a>,
    ) -> Result<ControlFlow<Judged<Report>, Accepted<'a>>> {
        if let Some(same) = self.unchanged(lock, &skill)? {
            return Ok(Break(Judged::Passed(same)));
        }
        let nested_names = cleared.record().traits.nested_names.clone();
        let mut objections = self.objections(lock, &Candidate::cleared(&skill, &cleared))?;
        objections.extend(self.rejection_since(&skill)?);
        let (signed, report) = match skill.reconsider(cleared, objections) {
            Judged::Passed(cleared) => Signed::new(cleared, &self.vault.key())?,
            Judged::Stopped(held) => return Ok(Break(Judged::Stopped(held))),
        };
        let store = lock.store()?;
        let before = lock.ledger().serving(&signed.certificate().name)?;
        let replaces = before.map(|it| store.find_or_next(&it.certificate)).transpose()?;
        let replaces = replaces.map(|kept| Replaced {
            version: kept.number,
            origin: kept.certificate.provenance.origin,
        });
        let kept = Kept { nested_names, ..store.next(signed.certificate())? };
        let ruling = skill.approval().map(|it| (it.original, Ruling::Approved(it.clone())));
        Ok(Continue(Accepted { skill, receipt, signed, report, kept, replaces, ruling }))
    }

    fn publish(&self, lock: &Lock, all: Vec<Accepted>) -> Result<Vec<Judged<Report>>> {
        if all.is_empty() {
            return Ok(Vec::new());
        }
        let store = lock.store()?;
        let mut originals = all.iter().filter_map(|it| it.skill.original());
        store.write(|| originals.try_for_each(|original| store.keep_original(original)))?;
        let releases: Vec<Release> = all.iter().map(Accepted::release).collect();
        let faults = lock.publish(&releases, |folder, it| self.check_published(folder, it))?;
        // After a crash just here, the copies are made from the volume.
        store.write(|| {
            all.into_iter().zip(faults).map(|(it, faults)| it.conclude(&faults, store)).collect()
        })
    }

    /// Adds what an update gains to the report of a stopped skill, so that one approval is enough.
    pub(in crate::firewall) fn with_objections(
        &self,
        skill: &Reviewed,
        report: Report,
    ) -> Result<Report> {
        let objections =
            self.objections(&self.vault.lock()?, &Candidate::stopped(skill, &report))?;
        Ok(skill.amend(report, &objections))
    }

    /// The report for bytes that are in service already, on the same terms as they would be now.
    pub(in crate::firewall) fn unchanged(
        &self,
        lock: &Lock,
        skill: &Inspection,
    ) -> Result<Option<Report>> {
        let name = skill.identity().map(|identity| &identity.name);
        let Some(name) = name.filter(|_| skill.passes()) else { return Ok(None) };
        let Some(serving) = lock.ledger().serving(name)? else { return Ok(None) };
        let provenance = &serving.certificate.provenance;
        if Some(provenance.original) != skill.digest()
            || !self.is_current(&serving.certificate)?
            || !self.would_rebuild_alike(provenance)
        {
            return Ok(None);
        }
        // A "certified" verdict means that the agent has the skill, so repair it first.
        self.repair_locked(lock, name.as_str().as_ref())?.inspect(super::Incident::log);
        // To drop it again is the way to bring back an original that was lost.
        skill.original().map(|original| lock.store()?.mend_original(original)).transpose()?;
        let capabilities = provenance.capabilities.iter().cloned().collect();
        let same =
            Report { verdict: Verdict::Certified, unchanged: true, capabilities, ..skill.report() };
        Ok(lock.ledger().serving(name)?.map(|_| same))
    }

    pub(super) fn would_rebuild_alike(&self, before: &Provenance) -> bool {
        before.sandboxed == self.scanner.is_sandboxed()
            && self.scanner.could_rebuild_at(&before.rebuild.level)
    }
}

impl Accepted<'_> {
    fn release(&self) -> Release<'_> {
        let Self { skill, signed, report, .. } = self;
        let label = skill.original().map(|original| Label::of(original, report));
        let label = label.map(|label| Update::Label(signed.certificate(), label));
        let ruling = self.ruling.as_ref().map(|(original, ruling)| Update::Rule(*original, ruling));
        let detail = self.replaces.as_ref().map(|it| format!("replaces version {}", it.version));
        let entry = Entry { detail: detail.map(Into::into), ..Entry::on(report, self.receipt) };
        Release { skill: signed, entry, updates: label.into_iter().chain(ruling).collect() }
    }

    /// Keeps a copy of the skill, unless `faults` were found in what was published.
    fn conclude(mut self, faults: &[Finding], store: &Store) -> Result<Judged<Report>> {
        if !faults.is_empty() {
            return Ok(self.skill.report_with(faults).into());
        }
        let version = self.signed.lend(|folder| store.keep(self.kept, folder))?.number;
        let publication = Some(Publication { version, replaces: self.replaces });
        Ok(Judged::Passed(Report { publication, ..self.report }))
    }
}
