//! From a cleared skill to one in service, with the comparison and the swap under one lock.

use std::path::Path;

use anyhow::Result;

use crate::attest::{Level, Provenance};
use crate::pipeline::{Cleared, Inspected, Pipeline};
use crate::policy::{Report, Verdict};
use crate::skill::Rewording;
use crate::vault::{Entry, Lock, Receipt, Vault};

impl Pipeline {
    /// The inner error is the report of a skill that must go to quarantine.
    pub(in crate::pipeline) fn admit<'a>(
        &self,
        skill: &Inspected<'a>,
        cleared: Cleared<'a>,
        receipt: Option<Receipt>,
        vault: &Vault,
    ) -> Result<Result<Report, Box<Report>>> {
        // Asked twice: this first time only spares a held update a copy among the originals.
        let nested_names = cleared.candidate().traits.nested_names.clone();
        let is_unused = |name| vault.layout().is_unused(name);
        let objections = if is_unused(cleared.name()) && nested_names.iter().all(is_unused) {
            Vec::new()
        } else {
            self.objections(&vault.lock()?, &cleared.candidate())?
        };
        let cleared = match skill.reconsider(cleared, objections) {
            Ok(cleared) => cleared,
            Err(held) => return Ok(Err(held)),
        };
        skill.keep_original(vault)?;

        let lock = vault.lock()?;
        if let Some(same) = self.unchanged(&lock, skill)? {
            return Ok(Ok(same));
        }
        let objections = self.objections(&lock, &cleared.candidate())?;
        let (signed, report) = match skill.reconsider(cleared, objections) {
            Ok(cleared) => cleared.sign(&vault.key())?,
            Err(held) => return Ok(Err(held)),
        };
        let check = |folder: &Path| self.check_published(folder, skill, &signed, vault);
        let faults = lock.publish(&signed, Entry { receipt, ..Entry::on(&report) }, check)?;
        if !faults.is_empty() {
            return Ok(Err(Box::new(skill.report_with(faults))));
        }
        // After a crash just here, the copy is made from the volume.
        let folder = signed.tree().to_snapshot(signed.certificate().name.as_str());
        vault.layout().versions().keep(signed.certificate(), nested_names, &folder)?;
        Ok(Ok(report))
    }

    /// Adds what an update gains to the report of a stopped skill, so that one approval is enough.
    pub(in crate::pipeline) fn with_objections(
        &self,
        skill: &Inspected,
        report: Report,
        vault: &Vault,
    ) -> Result<Report> {
        let objections = self.objections(&vault.lock()?, &skill.candidate(&report))?;
        Ok(skill.amend(report, &objections))
    }

    /// The report for bytes that are in service already, on the same terms as they would be now.
    pub(in crate::pipeline) fn unchanged(
        &self,
        lock: &Lock,
        skill: &Inspected,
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
        // To say "certified" is to say that the agent has it.
        self.repair_locked(lock, name.as_str().as_ref())?.inspect(super::Incident::log);
        let capabilities = provenance.capabilities.iter().cloned().collect();
        let (verdict, unchanged) = (Verdict::Certified, true);
        let same = Report { verdict, unchanged, capabilities, ..skill.report() };
        Ok(lock.ledger().serving(name)?.map(|_| same))
    }

    fn would_rebuild_alike(&self, before: &Provenance) -> bool {
        let sentences = match &before.rebuild.level {
            Level::Structural => Rewording::default(),
            Level::Model { sentences, .. } => *sentences,
        };
        before.sandboxed == self.sandboxed && before.rebuild.level == self.level(sentences)
    }
}
