//! An approval lasts into the next version, for each finding whose passage has not changed.

use std::collections::HashMap;

use anyhow::Result;

use super::likeness::{Likeness, comes_later};
use super::update::is_same_place;
use crate::firewall::Firewall;
use crate::scanner::Inspected;
use crate::scanner::policy::{Approval, Evidence, Ruling};

impl Firewall {
    /// The approval of the version in service, as far as it fits `skill`.
    pub(in crate::firewall) fn carried_approval(
        &self,
        skill: &Inspected,
    ) -> Result<Option<Approval>> {
        let (Some(identity), Some(digest), Some(new)) =
            (skill.identity(), skill.digest(), skill.original())
        else {
            return Ok(None);
        };
        if self.vault.layout().is_unused(&identity.name)? {
            return Ok(None);
        }
        let Some(serving) = self.vault.read(|ledger| ledger.serving(&identity.name))? else {
            return Ok(None);
        };
        let provenance = &serving.certificate.provenance;
        if provenance.approval.is_none()
            || provenance.original == digest
            || !is_same_place(&provenance.origin, skill.origin())
        {
            return Ok(None);
        }
        let Some(Ruling::Approved(approval)) = self.ruling_on(provenance.original)? else {
            return Ok(None);
        };
        // What an update gained is judged anew each time, and what has no file has no passage.
        let may_carry =
            |it: &Evidence| it.rule.category() != "update" && !it.file.is_empty() && !it.fatal;
        let approved: Vec<Evidence> =
            approval.findings.iter().filter(|it| may_carry(it)).cloned().collect();
        if approved.is_empty() {
            return Ok(None);
        }
        let label = self.vault.read(|ledger| ledger.label(&serving.certificate))?;
        let Ok(old) =
            self.vault.layout().original_of(&serving.certificate, label).restore(&self.scanner)
        else {
            return Ok(None);
        };

        let mut found: Vec<Evidence> = skill.report().findings;
        found.retain(|it| may_carry(it) && it.stops());
        // The rebuild has yet to raise these, and they are about a whole file.
        found.extend(approved.iter().filter(|it| comes_later(it)).cloned());

        let mut full = Evidence::at_the_cap(&approved);
        full.append(&mut Evidence::at_the_cap(&found));
        let likenesses = |files, findings| Likeness::of_each(skill, files, findings, &full);
        let severities: HashMap<Likeness, _> = likenesses(&old.snapshot, &approved)?
            .into_iter()
            .zip(&approved)
            .filter_map(|(likeness, it)| Some((likeness?, it.severity)))
            .collect();
        let fits = |(likeness, it): &(Option<Likeness>, Evidence)| {
            likeness
                .as_ref()
                .and_then(|it| severities.get(it))
                .is_some_and(|seen_as| it.severity <= *seen_as)
        };
        let findings: Vec<Evidence> = likenesses(new, &found)?
            .into_iter()
            .zip(found.iter().cloned())
            .filter(fits)
            .map(|(_, it)| it)
            .collect();
        let carried_from = approval.carried_from.or(Some(approval.original));
        Ok((!findings.is_empty()).then_some(Approval {
            original: digest,
            findings,
            carried_from,
            ..approval
        }))
    }
}
