//! What the operator does to a published skill.

use anyhow::{Context, Result, bail, ensure};

use super::recheck::published;
use crate::firewall::Firewall;
use crate::firewall::vault::{Ending, Entry, Event, Kept};
use crate::scanner::Judged;
use crate::skill::SkillName;

/// A version, and what became of it.
pub struct Standing {
    pub kept: Kept,
    pub in_service: bool,
    /// Absent for one that is in service, or that a newer one replaced.
    pub ending: Option<Ending>,
}

impl Firewall {
    /// Oldest first, and never empty.
    pub fn history(&self, name: &SkillName) -> Result<Vec<Standing>> {
        let (lock, versions) = (self.vault.lock()?, self.vault.layout().versions());
        self.kept_in_service(&lock, name)?;
        let serving = lock.ledger().serving(name)?;
        let standing = |kept: Kept| {
            let in_service = serving.as_ref().is_some_and(|it| kept.is_of(&it.certificate));
            Ok(Standing {
                ending: versions.ending(&kept)?.filter(|_| !in_service),
                in_service,
                kept,
            })
        };
        let history: Vec<_> =
            versions.of(name)?.into_iter().map(standing).collect::<Result<_>>()?;
        ensure!(!history.is_empty(), "the vault has kept no version of {name}");
        Ok(history)
    }

    /// Takes the skill out of service and frees its name, which a revoked skill still holds.
    pub fn remove(&self, name: &SkillName, reason: &str) -> Result<()> {
        let (lock, versions) = (self.vault.lock()?, self.vault.layout().versions());
        let history = versions.of(name)?;
        let kept = match lock.ledger().serving(name)? {
            Some(_) => self.kept_in_service(&lock, name)?.map(|(kept, _)| kept),
            None => {
                let revoked = versions.last_revoked(&history)?.cloned();
                Some(revoked.with_context(|| format!("no skill called {name} is in service"))?)
            }
        };
        let mut entry = Entry::new(Event::Removed).named(name).by_operator(reason);
        if let Some(kept) = kept {
            versions.end(&kept, Ending::Removed)?;
            entry.original = Some(kept.certificate.provenance.original);
            entry.rebuilt = Some(kept.certificate.digest);
        }
        lock.withdraw(name.as_str(), entry)
    }

    /// Puts an earlier version back in service byte for byte, and gives its number. One that
    /// does not pass today is stopped.
    pub fn roll_back(
        &self,
        name: &SkillName,
        number: Option<u32>,
        reason: &str,
    ) -> Result<Judged<u32>> {
        self.keep_earlier_skills()?;
        let target = choose(self.history(name)?, number)?;
        let versions = self.vault.layout().versions();
        let folder = versions.folder(&target)?;
        let folder =
            folder.with_context(|| format!("the copy of version {} is damaged", target.number))?;
        let mut skill = self.inspect_original(&target.certificate)?;
        let report = skill.recheck(published(folder.clone(), &target.certificate))?;
        if !report.verdict.is_success() {
            return Ok(report.into());
        }

        let lock = self.vault.lock()?;
        let current = self.kept_in_service(&lock, name)?.map(|(kept, _)| kept);
        let (nested, origin) = (&target.nested_names, &target.certificate.provenance.origin);
        let faults = self.clashes(&lock, name, nested, origin, current.as_ref())?;
        if !skill.passes_with(&faults) {
            return Ok(skill.report_with(&faults).into());
        }
        // Going forward again is no judgement on the version that is left.
        if let Some(current) = current.filter(|current| current.number > target.number) {
            versions.end(&current, Ending::RolledBack)?;
        }
        let entry = Entry::new(Event::RolledBack).named(name).by_operator(reason);
        lock.republish(&folder, entry.detail(format!("to version {}", target.number)))?;
        versions.revive(&target)?;
        Ok(Judged::Passed(target.number))
    }
}

/// Without a number: the newest before the one in service that was not found wanting.
fn choose(history: Vec<Standing>, number: Option<u32>) -> Result<Kept> {
    let Some(number) = number else {
        let current = history.iter().find(|it| it.in_service).map(|it| it.kept.certificate.digest);
        let earlier = history.into_iter().take_while(|it| !it.in_service);
        let other = earlier.filter(|it| Some(it.kept.certificate.digest) != current);
        let sound = other.filter(|it| matches!(it.ending, None | Some(Ending::Removed))).last();
        let none =
            "there is no earlier version to go back to; `skills history` lists them, for --to";
        return Ok(sound.context(none)?.kept);
    };
    match history.into_iter().find(|it| it.kept.number == number) {
        Some(found) if found.in_service => bail!("version {number} is in service already"),
        Some(found) => Ok(found.kept),
        None => bail!("there is no version {number}; `skills history` lists them"),
    }
}
