//! What the operator does to a published skill.

use anyhow::{Context, Result, ensure};

use super::recheck::published;
use crate::firewall::Firewall;
use crate::firewall::vault::{Ending, Entry, Event, Kept, Update, Version};
use crate::scanner::Judged;
use crate::skill::SkillName;

impl Firewall {
    /// Takes the skill out of service and frees its name, which a revoked skill still holds.
    pub fn remove(&self, name: &SkillName, reason: &str) -> Result<()> {
        let lock = self.vault.lock()?;
        let history = lock.layout().versions().of(name)?;
        let kept = match lock.ledger().serving(name)? {
            Some(_) => self.kept_in_service(&lock, name)?.map(|(kept, _)| kept),
            None => {
                let revoked = lock.ledger().last_revoked(&history)?.cloned();
                Some(revoked.with_context(|| format!("no skill called {name} is in service"))?)
            }
        };
        let mut entry = Entry::new(Event::Removed).named(name).by_operator(reason);
        if let Some(kept) = &kept {
            entry.original = Some(kept.certificate.provenance.original);
            entry.rebuilt = Some(kept.certificate.digest);
        }
        let ending = kept.as_ref().map(|kept| Update::End(kept, Ending::Removed));
        lock.withdraw(name.as_str(), entry, ending.as_slice())
    }

    /// Puts an earlier version back in service byte for byte, and gives its number. One that
    /// does not pass today is stopped.
    pub fn roll_back(
        &self,
        name: &SkillName,
        number: Option<u32>,
        reason: &str,
    ) -> Result<Judged<u32>> {
        let target = {
            let lock = self.vault.lock()?;
            self.kept_in_service(&lock, name)?;
            choose(&Version::history(lock.layout(), lock.ledger(), name)?, number)?.clone()
        };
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
        let nested = &target.nested_names;
        let provenance = &target.certificate.provenance;
        let source = (&provenance.origin, provenance.plugin);
        let faults = self.clashes(&lock, name, nested, source, current.as_ref())?;
        if !skill.passes_with(&faults) {
            return Ok(skill.report_with(&faults).into());
        }
        // Going forward again is no judgement on the version that is left.
        let left = current.as_ref().filter(|current| current.number > target.number);
        let mut updates = vec![Update::Revive(&target)];
        updates.extend(left.map(|left| Update::End(left, Ending::RolledBack)));
        let entry = Entry::new(Event::RolledBack).named(name).by_operator(reason);
        lock.republish(&folder, entry.detail(format!("to version {}", target.number)), &updates)?;
        Ok(Judged::Passed(target.number))
    }
}

/// Without a number: the newest before the one in service that was neither revoked nor rolled back.
fn choose(history: &[Version], number: Option<u32>) -> Result<&Kept> {
    let Some(number) = number else {
        let current = history.iter().find(|it| it.in_service).map(|it| it.kept.certificate.digest);
        let earlier = history.iter().take_while(|it| !it.in_service);
        let other = earlier.filter(|it| Some(it.kept.certificate.digest) != current);
        let sound = other.filter(|it| matches!(it.ending, None | Some(Ending::Removed))).last();
        let none =
            "there is no earlier version to go back to; `skills history` lists them, for --to";
        return Ok(&sound.context(none)?.kept);
    };
    let found = Version::numbered(history, number)?;
    ensure!(!found.in_service, "version {number} is in service already");
    Ok(&found.kept)
}
