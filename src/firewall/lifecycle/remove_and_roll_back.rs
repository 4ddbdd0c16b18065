//! What the operator does to a published skill.

use anyhow::{Context, Result, bail, ensure};

use super::recheck::published;
use crate::firewall::Firewall;
use crate::firewall::vault::{Ending, Entry, Event, Kept, Update, Version};
use crate::scanner::Judged;
use crate::skill::SkillName;

impl Firewall {
    /// Takes the skill out of service, or a revoked one out of waiting. Its name stays out.
    pub fn remove(&self, name: &SkillName, reason: &str) -> Result<()> {
        self.take_out(name, Ending::Removed, reason)
    }

    pub(in crate::firewall) fn take_out(
        &self,
        name: &SkillName,
        ending: Ending,
        reason: &str,
    ) -> Result<()> {
        let lock = self.vault.lock()?;
        let store = lock.store()?;
        let history = store.versions(name)?;
        let kept = match lock.ledger().serving(name)? {
            Some(serving) => {
                self.kept_in_service(&lock, name)?;
                store.note(&serving.certificate)?
            }
            None => {
                let revoked = lock.ledger().last_revoked(&history)?.cloned();
                revoked.with_context(|| format!("no skill called {name} is in service"))?
            }
        };
        let entry = Entry {
            original: Some(kept.certificate.provenance.original),
            rebuilt: Some(kept.certificate.digest),
            ..Entry::new(Event::Removed).named(name).by_operator(reason)
        };
        lock.withdraw(name.as_str(), entry, &[Update::End(&kept, ending)])
    }

    /// Puts an earlier version back in service byte for byte, and gives its number. One that
    /// does not pass today is stopped.
    pub fn roll_back(
        &self,
        name: &SkillName,
        number: Option<u32>,
        reason: &str,
    ) -> Result<Judged<u32>> {
        self.put_back(name, number, Ending::RolledBack, reason)
    }

    /// `ending` is that of the version in service, if it is the newer.
    pub(super) fn put_back(
        &self,
        name: &SkillName,
        number: Option<u32>,
        ending: Ending,
        reason: &str,
    ) -> Result<Judged<u32>> {
        let target = {
            let lock = self.vault.lock()?;
            self.kept_in_service(&lock, name)?;
            choose(&Version::history(lock.store()?, lock.ledger(), name)?, number)?.clone()
        };
        let folder = self.vault.layout().store()?.require_folder(&target)?;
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
        let mut faults = self.clashes(&lock, name, nested, source, current.as_ref())?;
        faults.extend(self.rejection_since(&skill)?);

        if !skill.passes_with(&faults) {
            return Ok(skill.report_with(&faults).into());
        }
        if !lock.store()?.find(&target.certificate)?.is_some_and(|kept| kept.has_files) {
            bail!("version {} has just been pruned", target.number);
        }
        // Going forward again is no judgement on the version that is left.
        let left = current.as_ref().filter(|current| current.number > target.number);
        let mut updates = vec![Update::Revive(&target)];
        updates.extend(left.map(|left| Update::End(left, ending)));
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
        let sound = other
            .filter(|it| matches!(it.ending, None | Some(Ending::Removed | Ending::Unlisted)))
            .last();
        let none =
            "there is no earlier version to go back to; `skills history` lists them, for --to";
        return Ok(&sound.context(none)?.kept);
    };
    let found = Version::numbered(history, number)?;
    ensure!(!found.in_service, "version {number} is in service already");
    Ok(&found.kept)
}
