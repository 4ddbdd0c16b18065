//! From a cleared skill to one in service, with the comparison and the swap under one lock.

use std::path::Path;

use anyhow::Result;

use super::update::Candidate;
use crate::audit::Provenance;
use crate::firewall::Firewall;
use crate::firewall::signing::Signed;
use crate::firewall::vault::{Entry, Label, Lock, Receipt, Update};
use crate::scanner::policy::{Report, Verdict};
use crate::scanner::{Cleared, Inspection, Judged, Reviewed};
use crate::skill::{RebuildLevel, Rewording};

impl Firewall {
    /// Signs and publishes the skill, unless something that the vault holds stops it.
    pub(in crate::firewall) fn admit(
        &self,
        skill: &Reviewed,
        cleared: Cleared,
        receipt: Option<Receipt>,
    ) -> Result<Judged<Report>> {
        // Asked twice: this first time only spares a held update a copy among the originals.
        let nested_names = cleared.record().traits.nested_names.clone();
        let is_unused = |name| self.vault.layout().is_unused(name);
        let objections = if is_unused(cleared.name()) && nested_names.iter().all(is_unused) {
            Vec::new()
        } else {
            self.objections(&self.vault.lock()?, &Candidate::cleared(&cleared))?
        };
        let cleared = match skill.reconsider(cleared, objections) {
            Judged::Passed(cleared) => cleared,
            Judged::Stopped(held) => return Ok(Judged::Stopped(held)),
        };
        skill.original().map(|original| self.vault.keep_original(original)).transpose()?;

        let lock = self.vault.lock()?;
        if let Some(same) = self.unchanged(&lock, skill)? {
            return Ok(Judged::Passed(same));
        }
        let objections = self.objections(&lock, &Candidate::cleared(&cleared))?;
        let (signed, report) = match skill.reconsider(cleared, objections) {
            Judged::Passed(cleared) => Signed::new(cleared, &self.vault.key())?,
            Judged::Stopped(held) => return Ok(Judged::Stopped(held)),
        };
        let check = |folder: &Path| self.check_published(folder, skill, &signed);
        let label = skill.original().map(|original| Label::of(original, &report));
        let label = label.map(|label| Update::Label(signed.certificate(), label));
        let entry = Entry { receipt, ..Entry::on(&report) };
        let faults = lock.publish(&signed, entry, label.as_slice(), check)?;
        if !faults.is_empty() {
            return Ok(skill.report_with(&faults).into());
        }
        // After a crash just here, the copy is made from the volume.
        let folder = signed.tree().to_snapshot(signed.certificate().name.as_str());
        self.vault.layout().versions().keep(signed.certificate(), nested_names, &folder)?;
        Ok(Judged::Passed(report))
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
        let capabilities = provenance.capabilities.iter().cloned().collect();
        let same =
            Report { verdict: Verdict::Certified, unchanged: true, capabilities, ..skill.report() };
        Ok(lock.ledger().serving(name)?.map(|_| same))
    }

    fn would_rebuild_alike(&self, before: &Provenance) -> bool {
        let sentences = match &before.rebuild.level {
            RebuildLevel::Structural => Rewording::default(),
            RebuildLevel::Model { sentences, .. } => *sentences,
        };
        before.sandboxed == self.scanner.is_sandboxed()
            && before.rebuild.level == self.scanner.rebuild_level(sentences)
    }
}
