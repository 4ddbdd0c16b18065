//! Carrying a plan out. Each step can be done again, so a second run finishes one that was cut off.

use std::os::unix::fs::MetadataExt;

use anyhow::Result;

use super::journal::{Journal, Purpose};
use super::moves::StandIn;
use super::plan::Plan;
use super::protect::Stopped;
use crate::agents::items::kind_of_folder;
use crate::agents::{Agent, Item, Judge, Place, Repointing, Surroundings};
use crate::firewall::vault::{Layout, VaultReader};
use crate::firewall::{Firewall, Progress};
use crate::scanner::policy::{Report, Verdict};
use crate::skill::{Digest, SkillName};

/// What became of one thing.
pub enum Step<'a> {
    /// The agent now has the certified copy, or nothing while there is none.
    Replaced(&'a Item, Box<Report>),
    /// It is scanned where it lies, for this reason.
    LeftInPlace(&'a Item, String),
    /// With the name of the agent that would have loaded it.
    Stopped(&'static str, Stopped),
    /// The agent is not protected as the plan said.
    Failed(anyhow::Error),
}

impl Plan {
    /// `open` opens the vault, and `judge` reads it as it is by then.
    pub fn apply<'j>(
        &self,
        here: &Surroundings,
        vault: &Layout,
        open: impl FnOnce() -> Result<Firewall>,
        judge: impl Fn() -> Judge<'j>,
        mut report: impl FnMut(Step) -> Result<()>,
    ) -> Result<()> {
        let mut journal = Journal::open_or_begin(vault)?;
        let firewall = open()?;
        // First, so that from here on nothing is loaded unchecked.
        for agent in self.agents.iter().map(|it| it.agent) {
            let purpose = Purpose::Hook { agent: agent.name.into(), program: self.program.clone() };
            let is_outdated = |it: &Purpose| {
                matches!(it, Purpose::Hook { agent: name, .. } if name == agent.name)
                    && *it != purpose
            };
            journal.take_back(|made| is_outdated(&made.purpose))?;
            for edits in [self.hooks(agent, here, vault), self.aliases(agent, here, vault)] {
                let made = edits.and_then(|edits| {
                    edits.iter().try_for_each(|it| journal.make(it, &purpose).map(drop))
                });
                made.err().map(|error| report(Step::Failed(error))).transpose()?;
            }
        }

        journal.refresh(&judge())?;
        journal.give_back_what_was_edited()?;
        self.end_exchanges(&mut journal)?;
        // What has just been given back is installed again.
        let agents = Vec::from_iter(self.agents.iter().map(|it| it.agent));
        let to_certify = Self::new(&agents, here, vault, &judge())?.to_certify;
        for (agent, item) in
            to_certify.iter().filter(|(_, item)| item.path.exists() && !is_linked(item, vault))
        {
            let adoption = Adoption { agent, item, here, vault, firewall: &firewall };
            report(adoption.run(&mut journal, &judge).unwrap_or_else(Step::Failed))?;
        }
        let judge = judge();
        for agent in self.agents.iter().map(|it| it.agent) {
            let stopped = journal.protect(agent, here, &judge, true)?;
            stopped.into_iter().try_for_each(|it| report(Step::Stopped(agent.name, it)))?;
        }
        Ok(())
    }

    /// So that a plugin which was updated or uninstalled since is seen as it now is. One whose
    /// certified copy the user has switched off is left so.
    fn end_exchanges(&self, journal: &mut Journal) -> Result<()> {
        let edits = journal.record.edits.iter();
        let turned_off: Vec<Purpose> = edits
            .filter(|made| made.edit.was_turned_off())
            .map(|made| made.purpose.clone())
            .collect();
        let is_chosen = |owner: &str| {
            self.agents.iter().any(|it| owner.split(' ').next() == Some(it.agent.name))
        };
        journal.take_back(|made| {
            matches!(&made.purpose, Purpose::Exchange(owner) if is_chosen(owner))
                && !turned_off.contains(&made.purpose)
        })
    }
}

/// By the user's own hand, since the journal has no such link.
fn is_linked(item: &Item, vault: &Layout) -> bool {
    let volume = vault.certified().canonicalize();
    item.path.canonicalize().is_ok_and(|real| volume.is_ok_and(|volume| real.starts_with(volume)))
}

/// Certifying one installed skill or plugin, and pointing its agent at the result.
struct Adoption<'a> {
    agent: &'a Agent,
    item: &'a Item,
    here: &'a Surroundings,
    vault: &'a Layout,
    firewall: &'a Firewall,
}

impl<'a> Adoption<'a> {
    fn run<'j>(&self, journal: &mut Journal, judge: impl Fn() -> Judge<'j>) -> Result<Step<'a>> {
        let Self { agent, item, here, vault, firewall } = *self;
        let left = |why: &str| Ok(Step::LeftInPlace(item, why.into()));
        let arrival = firewall.scanner().read(&item.path);
        let Ok(snapshot) = &arrival.snapshot else { return left("it cannot be copied") };
        let digest = snapshot.digest();
        let outline = firewall.scanner().outline(snapshot.clone())?.unwrap_or_default();
        let mut neighbours =
            outline.neighbours.iter().map(|it| item.path.with_file_name(it.as_str()));
        if item.place == Place::Home
            && neighbours.any(|it| it.exists() && kind_of_folder(&it).is_none())
        {
            return left("it uses files that lie beside it");
        }
        let Ok([name]) = <[SkillName; 1]>::try_from(Vec::from_iter(outline.packages.into_keys()))
        else {
            return left("it is not one skill or plugin");
        };
        let certified = vault.certified().join(name.as_str());
        if self.is_taken(&name, digest, journal)? {
            return left(&format!("another skill in the vault is called {name}"));
        }
        let repointing = (agent.repoint_plugin)(here, item, &name, &vault.certified());
        let repointing = repointing.filter(|_| item.place == Place::Installed);
        if item.place == Place::Installed && repointing.is_none() {
            return left("it is not switched on for all of your projects");
        }

        let is_moved = !matches!(repointing, Some(Repointing::Settings(_)));
        if is_moved && item.path.symlink_metadata()?.dev() != journal.folder.metadata()?.dev() {
            return left("the vault is on another file system");
        }

        journal.record.owners.entry(name).or_insert(self.owner());
        journal.record.certified.insert(digest);
        journal.save()?;
        let mut reports = Vec::new();
        firewall.certify(arrival, &mut Progress::default(), |report| {
            reports.push(report);
            Ok(())
        })?;
        journal.record.certified.extend(reports.iter().filter_map(|report| report.digest));
        let Some(report) = reports.pop().filter(|it| it.verdict != Verdict::Deferred) else {
            return left("the model is not ready");
        };
        match repointing {
            None => journal.move_aside(&item.path, StandIn::Link(certified), &judge())?,
            Some(_) if report.package.is_none() => {
                return left("it is a lone skill in a plugin's wrapping");
            }
            Some(Repointing::Copy { off }) => {
                journal.move_aside(&item.path, StandIn::Copy { of: certified, off }, &judge())?
            }
            Some(Repointing::Settings(edits)) => {
                edits.iter().try_for_each(|it| {
                    journal.make(it, &Purpose::Exchange(self.owner())).map(drop)
                })?;
            }
        }
        Ok(Step::Replaced(item, Box::new(report)))
    }

    /// A plugin's next version lies in another folder.
    fn owner(&self) -> String {
        match self.item.place {
            Place::Installed => format!("{} {}", self.agent.name, self.item.name),
            _ => self.item.path.display().to_string(),
        }
    }

    /// Other bytes under a name are an update only if they lie where that skill did.
    fn is_taken(&self, name: &SkillName, digest: Digest, journal: &Journal) -> Result<bool> {
        let serving = VaultReader::open(self.vault)?.ledger()?.serving(name)?;
        let in_service = serving.map(|it| it.certificate.provenance.original);
        Ok(match journal.record.owners.get(name) {
            _ if in_service == Some(digest) => false,
            Some(owner) if *owner == self.owner() => false,
            // A second copy of a skill that was stopped shares its fate.
            Some(_) => in_service.is_some() || !journal.record.certified.contains(&digest),
            None => in_service.is_some(),
        })
    }
}
