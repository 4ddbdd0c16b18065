//! What a list may do in the vault. `list/` decides when.

use anyhow::{Context, Result};
use serde::Serialize;

use super::likeness::Likeness;
use super::{Incident, RecheckScope};
use crate::audit::Certificate;
use crate::firewall::vault::{Case, Ending, Entry, Event, Listed, Update, Version};
use crate::firewall::{Firewall, Progress};
use crate::scanner::policy::{Approval, Decided, Evidence, Report, Ruling};
use crate::scanner::{Arrival, DropOrigin};
use crate::skill::{Digest, Scope, SkillName};

/// A finding that stops a skill, and the code by which a list approves it.
#[derive(Clone, Serialize)]
pub struct CodedFinding {
    /// The rule, and a digest of the skill's name and origin, the finding and its passage.
    pub code: String,
    #[serde(skip)]
    pub evidence: Evidence,
}

impl Firewall {
    pub fn listed(&self, name: &SkillName) -> Result<Listed> {
        Ok(self.vault.read(|ledger| ledger.listed(name))?.unwrap_or_default())
    }

    pub fn listed_by(&self, list: &str) -> Result<Vec<SkillName>> {
        self.vault.read(|ledger| ledger.listed_by(list))
    }

    pub fn change_listed(&self, name: &SkillName, change: impl FnOnce(&mut Listed)) -> Result<()> {
        let lock = self.vault.lock()?;
        let before = lock.ledger().listed(name)?.unwrap_or_default();
        let mut after = before.clone();
        change(&mut after);
        if after == before {
            return Ok(());
        }
        lock.record_with(None, &[Update::Listed(name, Some(&after))])
    }

    pub fn names_in_service(&self) -> Result<Vec<SkillName>> {
        Ok(self.vault.read(|ledger| ledger.in_service())?.into_keys().collect())
    }

    pub fn certificate_in_service(&self, name: &SkillName) -> Result<Option<Certificate>> {
        Ok(self.vault.read(|ledger| ledger.serving(name))?.map(|it| it.certificate))
    }

    /// Whether the agent has the skill that was made of this original, on today's terms.
    pub fn serves(&self, name: &SkillName, original: Digest) -> Result<bool> {
        let certificate = self.certificate_in_service(name)?;
        let Some(certificate) = certificate.filter(|it| it.provenance.original == original) else {
            return Ok(false);
        };
        if !self.is_current(&certificate)? || !self.would_rebuild_alike(&certificate.provenance) {
            return Ok(false);
        }
        self.repair(name.as_str().as_ref())?.inspect(Incident::log);
        Ok(self.certificate_in_service(name)?.is_some())
    }

    /// The number of this original's version, if a newer one has taken its place and nobody has
    /// taken it out.
    pub fn replaced_version(&self, name: &SkillName, original: Digest) -> Result<Option<u32>> {
        if self.vault.layout().is_unused(name)? {
            return Ok(None);
        }
        let lock = self.vault.lock()?;
        let history = Version::history(&lock.store()?, lock.ledger(), name).unwrap_or_default();
        let last = history.iter().rfind(|it| it.kept.certificate.provenance.original == original);
        let is_in_service =
            |it: &Version| it.in_service && it.kept.certificate.provenance.original == original;
        let is_replaced = |it: &&Version| matches!(it.ending, None | Some(Ending::Unlisted));
        let has_successor =
            history.iter().any(|it| it.in_service) && !history.iter().any(is_in_service);
        Ok(last.filter(|it| has_successor && is_replaced(it)).map(|it| it.kept.number))
    }

    /// For one skill or plugin that has been taken out of its source.
    pub fn certify_listed(&self, unit: Arrival, origin: DropOrigin) -> Result<Report> {
        let mut progress = Progress::of_a_listed_skill();
        let mut reports = Vec::new();
        self.certify_from(unit, origin, &mut progress, |report| {
            reports.push(report);
            Ok(())
        })?;
        reports.pop().context("it got no verdict")
    }

    /// A code fits a later version for as long as an approval would carry over to it.
    pub fn coded_findings(&self, case: &Case) -> Result<Vec<CodedFinding>> {
        let Report { name, origin, findings, .. } = &case.report;
        let stopping: Vec<Evidence> = findings.iter().filter(|it| it.stops()).cloned().collect();
        let skill = self.inspect_restored(self.restore(case)?, Scope::OneUnit)?;
        let (files, whole) = skill.original().zip(skill.digest()).context("it has no files")?;
        let likenesses =
            Likeness::of_each(&skill, files, &stopping, &Evidence::at_the_cap(findings))?;
        let address = origin.as_ref().map(|it| it.address().to_lowercase());
        let coded = |(evidence, likeness): (Evidence, Option<Likeness>)| {
            let likeness = likeness.unwrap_or_else(|| Likeness::of(&evidence, whole));
            let bound = serde_json::to_vec(&(name, &address, likeness, evidence.severity))?;
            Ok(CodedFinding { code: format!("{}:{}", evidence.rule, Digest::of(&bound)), evidence })
        };
        stopping.into_iter().zip(likenesses).map(coded).collect()
    }

    /// Withdraws every approval of the skill, since one builds on another and carries over.
    pub fn withdraw_approvals(&self, name: &SkillName, reason: &str) -> Result<()> {
        let lock = self.vault.lock()?;
        let mut listed = lock.ledger().listed(name)?.unwrap_or_default();
        let versions = lock.store()?.versions(name)?.into_iter();
        let serving = lock.ledger().serving(name)?.map(|it| it.certificate);
        let certificates = versions.map(|it| it.certificate).chain(serving);
        let mut originals = std::mem::take(&mut listed.approved_originals);
        originals.extend(certificates.map(|it| it.provenance.original));

        let mut rulings = Vec::new();
        for original in originals {
            if let Some(Ruling::Approved(approval)) = lock.ledger().ruling_on(original)? {
                // Not deleted, or a backup would bring it back.
                let empty =
                    Approval { findings: Vec::new(), decided: Decided::now(reason), ..approval };
                rulings.push((original, Ruling::Approved(empty)));
            }
        }
        let updates = rulings.iter().map(|(original, ruling)| Update::Rule(*original, ruling));
        let updates = Vec::from_iter(updates.chain([Update::Listed(name, Some(&listed))]));
        let entry = Entry::new(Event::Unapproved).named(name).by_operator(reason);
        lock.record_with(Some(entry), &updates)
    }

    /// Inspects a skill in service again, and revokes it if it now fails.
    pub fn recheck_skill(&self, name: &SkillName) -> Result<Option<Incident>> {
        let mut incident = None;
        self.recheck(RecheckScope::Named(std::slice::from_ref(name)), |it| {
            incident = Some(it);
            Ok(())
        })?;
        Ok(incident)
    }

    /// Forgets the skill, and takes it out if it came from where the list had it from. Says
    /// whether it did.
    pub fn unlist(&self, name: &SkillName, reason: &str) -> Result<bool> {
        let origins = self.listed(name)?.origins;
        let serving = self.certificate_in_service(name)?;
        let is_the_lists =
            serving.is_some_and(|it| origins.contains(&it.provenance.origin.address()));
        if is_the_lists {
            self.take_out(name, Ending::Unlisted, reason)?;
        }
        self.vault.lock()?.record_with(None, &[Update::Listed(name, None)])?;
        Ok(is_the_lists)
    }
}
