//! Putting a source's skills in the list, the lock and the vault.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};

use super::file::Item;
use super::outcome::State;
use super::sync::Syncer;
use super::upstream::{Offer, Unit, is_local, unit_in};
use crate::audit::Provenance;
use crate::firewall::vault::Listed;
use crate::scanner::policy::Verdict;
use crate::skill::SkillName;
use crate::sources::{Failure, Pin};

pub struct Addition {
    /// As the user typed it, so a relative path starts at the working folder.
    pub source: String,
    /// If empty, all that the source has today.
    pub skills: Vec<SkillName>,
    pub alias: Option<SkillName>,
}

impl Syncer<'_> {
    pub fn add(&mut self, addition: &Addition) -> Result<()> {
        let source = &self.as_listed(addition.source.trim())?;
        let mut skills = addition.skills.clone();
        if skills.is_empty() {
            match self.upstream.offer(&self.list, source, Pin::default(), &[])? {
                Ok(offer) => skills = offer.skills,
                Err(failure) => return self.say_of_source(None, source, failed(&failure)),
            }
        }
        skills.sort();
        skills.dedup();
        let one_only = "--alias is for one skill; say which with --skill";
        ensure!(addition.alias.is_none() || skills.len() == 1, one_only);
        let item_for =
            |skill| self.list.item_for(addition.alias.as_ref().unwrap_or(skill), source, skill);
        let items: Vec<Item> = skills.iter().map(item_for).collect();

        let latest = self.upstream.offer(&self.list, source, Pin::default(), &items)?;
        let offer = match &latest {
            Ok(offer) => offer,
            Err(failure) => return self.say_of_source(None, source, failed(failure)),
        };
        for item in &items {
            if let Some(cause) = self.obstacle(item, offer, unit_in(&latest, item).ok())? {
                self.say(item, State::Failed { cause: cause.into() })?;
            } else if self.follow(item, &latest)? != Some(Verdict::Blocked) {
                self.list.put(item)?;
                self.lock.save(&self.list)?;
            }
        }
        if addition.skills.is_empty() && !offer.left_out.is_empty() {
            self.say_of_source(None, source, State::LeftOut { parts: offer.left_out.clone() })?;
        }
        Ok(())
    }

    fn obstacle(&self, item: &Item, offer: &Offer, unit: Option<Unit>) -> Result<Option<String>> {
        let Some(unit) = unit else {
            let others: Vec<&str> = offer.skills.iter().map(SkillName::as_str).collect();
            return Ok(Some(format!(
                "it has no skill called {}, but {}",
                item.skill,
                others.join(", ")
            )));
        };
        let address = offer.origin.address();
        let holder = match self.list.item(&item.name) {
            Some(listed) => {
                // Another version of the same skill takes its place.
                let locked = self.lock.skills.get(&item.name).filter(|_| !is_local(&item.source));
                let is_same_place = listed.source == item.source
                    || locked.is_some_and(|it| it.origin.eq_ignore_ascii_case(&address));
                (!is_same_place || listed.skill != item.skill).then_some(listed.source)
            }
            None => {
                let serving = self.firewall.certificate_in_service(&item.name)?;
                let ours = Listed::claim_on(&offer.origin, unit.digest);
                let is_another = |it: &Provenance| {
                    !Listed::claim_on(&it.origin, it.original).eq_ignore_ascii_case(&ours)
                };
                serving.map(|it| it.provenance).filter(is_another).map(|it| it.origin.address())
            }
        };
        Ok(holder.map(|it| format!("a skill from {it} has that name; keep both with --alias NAME")))
    }

    /// A path starts at the list's folder there. What exists on disk is taken for a path.
    fn as_listed(&self, typed: &str) -> Result<String> {
        let path = Path::new(typed);
        if !is_local(typed) && !path.exists() {
            return Ok(typed.into());
        }
        let (Ok(real), folder) = (path.canonicalize(), self.list.folder().canonicalize()?) else {
            bail!("there is no {typed}");
        };
        let listed = match real.strip_prefix(&folder) {
            Ok(below) => Path::new(".").join(below),
            Err(_) if path.is_absolute() => real,
            Err(_) => {
                let shared = folder.ancestors().find(|it| real.starts_with(it)).unwrap_or(&folder);
                let up = "../".repeat(folder.components().count() - shared.components().count());
                Path::new(&up).join(real.strip_prefix(shared)?)
            }
        };
        listed.into_os_string().into_string().map_err(|_| anyhow!("its path is not UTF-8"))
    }
}

/// What was never in the list has not gone.
fn failed(failure: &Failure) -> State {
    State::Failed { cause: failure.to_string().into() }
}
