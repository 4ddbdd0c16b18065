//! From a cleared skill to one in service, with the comparison and the swap under one lock.

use std::path::Path;

use anyhow::Result;

use super::update::Candidate;
use crate::audit::Provenance;
use crate::firewall::Firewall;
use crate::firewall::signing::Signed;
use crate::firewall::vault::{Entry, Kept, Label, Lock, Receipt, Update};
use crate::scanner::policy::{Publication, Replaced, Report, Ruling, Verdict};
use crate::scanner::{Cleared, Inspection, Judged, Reviewed};

impl Firewall {
    /// Signs and publishes the skill, unless something that the vault holds stops it.
    pub(in crate::firewall) fn admit(
        &self,
        skill: &Reviewed,
        cleared: Cleared,
        receipt: Option<Receipt>,
    ) -> Result<Judged<Report>> {
        let lock = self.vault.lock()?;
        if let Some(same) = self.unchanged(&lock, skill)? {
            return Ok(Judged::Passed(same));
        }
        let nested_names = cleared.record().traits.nested_names.clone();
        let mut objections = self.objections(&lock, &Candidate::cleared(skill, &cleared))?;
        objections.extend(self.rejection_since(skill)?);
        let (mut signed, report) = match skill.reconsider(cleared, objections) {
            Judged::Passed(cleared) => Signed::new(cleared, &self.vault.key())?,
            Judged::Stopped(held) => return Ok(Judged::Stopped(held)),
        };
        let store = lock.store()?;
        skill.original().map(|original| store.keep_original(original)).transpose()?;
        let before = lock.ledger().serving(&signed.certificate().name)?;
        let replaces = before.map(|it| store.find_or_next(&it.certificate)).transpose()?;
        let replaces = replaces.map(|kept| Replaced {
            version: kept.number,
            origin: kept.certificate.provenance.origin,
        });

        let check = |folder: &Path| self.check_published(folder, &signed);
        let label = skill.original().map(|original| Label::of(original, &report));
        let label = label.map(|label| Update::Label(signed.certificate(), label));
        // With what has carried over, which a recheck and the next update will need.
        let ruling = skill.approval().map(|it| (it.original, Ruling::Approved(it.clone())));
        let ruling = ruling.as_ref().map(|(original, ruling)| Update::Rule(*original, ruling));
        let updates = Vec::from_iter(label.into_iter().chain(ruling));
        let detail = replaces.as_ref().map(|it| format!("replaces version {}", it.version).into());
        let entry = Entry { detail, ..Entry::on(&report, receipt) };
        let faults = lock.publish(&signed, entry, &updates, check)?;
        if !faults.is_empty() {
            return Ok(skill.report_with(&faults).into());
        }
        // After a crash just here, the copy is made from the volume.
        let kept = Kept { nested_names, ..store.next(signed.certificate())? };
        let version = signed.lend(|folder| store.keep(kept, folder))?.number;
        let publication = Some(Publication { version, replaces });
        Ok(Judged::Passed(Report { publication, ..report }))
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
