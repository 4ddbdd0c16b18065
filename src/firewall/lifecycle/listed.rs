//! What a list may do in the vault. `list/` decides when.

use anyhow::{Context, Result};
use serde::Serialize;

use super::likeness::Likeness;
use super::{Incident, RecheckScope};
use crate::audit::Certificate;
use crate::firewall::vault::{Case, Ending, Entry, Event, ListKey, Listed, Update, Version};
use crate::firewall::{Firewall, Progress};
use crate::scanner::policy::{Approval, Decided, Evidence, Report, Ruling};
use crate::scanner::{Arrival, DropOrigin, Judged};
use crate::skill::{Digest, Origin, Scope, SkillName};

/// A finding that stops a skill, and the code by which a list approves it.
#[derive(Clone, Serialize)]
pub struct CodedFinding {
    /// The rule, and a digest of the skill's name and origin, the finding and its passage.
    pub code: String,
    #[serde(skip)]
    pub evidence: Evidence,
}

impl Firewall {
    pub fn listed(&self, key: ListKey) -> Result<Listed> {
        Ok(self.vault.read(|ledger| ledger.listed(key))?.unwrap_or_default())
    }

    pub fn listed_by(&self, list: &str) -> Result<Vec<SkillName>> {
        self.vault.read(|ledger| ledger.listed_by(list))
    }

    pub fn change_listed(&self, key: ListKey, change: impl FnOnce(&mut Listed)) -> Result<()> {
        let lock = self.vault.lock()?;
        let before = lock.ledger().listed(key)?.unwrap_or_default();
        let mut after = before.clone();
        change(&mut after);
        if after == before {
            return Ok(());
        }
        lock.record_with(None, &[Update::Listed(key, Some(&after))])
    }

    pub fn names_in_service(&self) -> Result<Vec<SkillName>> {
        Ok(self.vault.read(|ledger| ledger.in_service())?.into_keys().collect())
    }

    pub fn certificate_in_service(&self, name: &SkillName) -> Result<Option<Certificate>> {
        Ok(self.vault.read(|ledger| ledger.serving(name))?.map(|it| it.certificate))
    }

    /// If the agent has the skill that was made of this original, on today's terms: its origin.
    pub fn serves(&self, name: &SkillName, original: Digest) -> Result<Option<Origin>> {
        let certificate = self.certificate_in_service(name)?;
        let Some(certificate) = certificate.filter(|it| it.provenance.original == original) else {
            return Ok(None);
        };
        if !self.is_current(&certificate)? || !self.would_rebuild_alike(&certificate.provenance) {
            return Ok(None);
        }
        self.repair(name.as_str().as_ref())?.inspect(Incident::log);
        Ok(self.certificate_in_service(name)?.map(|it| it.provenance.origin))
    }

    /// The number of this original's version, if a newer one has taken its place and nobody has
    /// taken it out.
    pub fn replaced_version(&self, name: &SkillName, original: Digest) -> Result<Option<u32>> {
        if self.vault.layout().is_unused(name)? {
            return Ok(None);
        }
        let lock = self.vault.lock()?;
        let history = Version::history(lock.store()?, lock.ledger(), name).unwrap_or_default();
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
    pub fn withdraw_approvals(&self, key: ListKey, reason: &str) -> Result<()> {
        let name = key.name;
        let lock = self.vault.lock()?;
        let mut listed = lock.ledger().listed(key)?.unwrap_or_default();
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
        let updates = Vec::from_iter(updates.chain([Update::Listed(key, Some(&listed))]));
        let entry = Entry::new(Event::Unapproved).named(name).by_operator(reason);
        lock.record_with(Some(entry), &updates)
    }

    /// Those of `names` that are in service under other rules or another policy than today's.
    pub fn stale_among(&self, names: Vec<SkillName>) -> Result<Vec<SkillName>> {
        let mut stale = Vec::new();
        for name in names {
            if let Some(certificate) = self.certificate_in_service(&name)?
                && !self.is_current(&certificate)?
            {
                stale.push(name);
            }
        }
        Ok(stale)
    }

    /// Inspects these skills in service again, and revokes those that now fail.
    pub fn recheck_skills(&self, names: &[SkillName]) -> Result<Vec<Incident>> {
        let mut incidents = Vec::new();
        if !names.is_empty() {
            self.recheck(RecheckScope::Named(names), |it| {
                incidents.push(it);
                Ok(())
            })?;
        }
        Ok(incidents)
    }

    /// Puts back the version that a lock has. That is no judgement on the one which it replaces.
    pub fn return_to_locked(&self, name: &SkillName, number: u32) -> Result<Judged<u32>> {
        self.put_back(name, Some(number), Ending::Unlisted, "the lock has it")
    }

    /// Forgets the skill, and takes it out if this list alone put it in. Says whether it did.
    pub fn unlist(&self, key: ListKey, reason: &str) -> Result<bool> {
        let serving = self.certificate_in_service(key.name)?.map(|it| it.provenance);
        let claim = serving.map(|it| Listed::claim_on(&it.origin, it.original)).unwrap_or_default();
        let is_its_own =
            self.vault.read(|ledger| ledger.claimants(key.name, &claim))? == [key.list];
        if is_its_own {
            self.take_out(key.name, Ending::Unlisted, reason)?;
        }
        self.vault.lock()?.record_with(None, &[Update::Listed(key, None)])?;
        Ok(is_its_own)
    }
}
