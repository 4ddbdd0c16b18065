//! Carrying a plan out. Each step can be done again, so a second run finishes one that was cut off.

use std::collections::HashMap;

use anyhow::Result;

use super::journal::{Journal, Purpose};
use super::moves::StandIn;
use super::plan::Plan;
use super::protect::Stopped;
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
    Stopped(Stopped),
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
        let mut names = HashMap::new();
        for (agent, item) in
            self.to_certify.iter().filter(|(_, item)| item.path.exists() && !is_linked(item, vault))
        {
            let adoption = Adoption { agent, item, here, vault, firewall: &firewall };
            report(adoption.run(&mut journal, &mut names, &judge).unwrap_or_else(Step::Failed))?;
        }
        let judge = judge();
        for agent in self.agents.iter().map(|it| it.agent) {
            let stopped = journal.protect(agent, here, &judge, true)?;
            stopped.into_iter().try_for_each(|it| report(Step::Stopped(it)))?;
        }
        Ok(())
    }
}

/// As after an earlier run. If the copy in the vault was edited, that is no update of the skill.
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
    /// `names` has what this run has sent to the vault so far.
    fn run<'j>(
        &self,
        journal: &mut Journal,
        names: &mut HashMap<SkillName, Digest>,
        judge: impl Fn() -> Judge<'j>,
    ) -> Result<Step<'a>> {
        let Self { agent, item, here, vault, firewall } = *self;
        let left = |why: &str| Ok(Step::LeftInPlace(item, why.into()));
        let drop = firewall.scanner().read(&item.path);
        let Ok(snapshot) = &drop.snapshot else { return left("it cannot be copied") };
        let digest = snapshot.digest();
        let outline = firewall.scanner().outline(snapshot.clone())?.unwrap_or_default();
        let Ok([name]) = <[SkillName; 1]>::try_from(Vec::from_iter(outline.packages.into_keys()))
        else {
            return left("it is not one skill or plugin");
        };
        let certified = vault.certified().join(name.as_str());
        if self.is_taken(&name, digest, journal, names)? {
            return left(&format!("another skill in the vault is called {name}"));
        }
        let repointing = (agent.repoint_plugin)(here, item, &name, &vault.certified());
        if item.place == Place::Installed && repointing.is_none() {
            return left("it is not switched on for all of your projects");
        }

        names.insert(name, digest);
        journal.record.certified.push(digest);
        journal.save()?;
        let mut reports = Vec::new();
        firewall.certify(drop, &mut Progress::default(), |report| {
            reports.push(report);
            Ok(())
        })?;
        journal.record.certified.extend(reports.iter().filter_map(|report| report.digest));
        let Some(report) = reports.pop().filter(|it| it.verdict != Verdict::Deferred) else {
            return left("the model is not ready");
        };
        match repointing.filter(|_| item.place == Place::Installed) {
            None => journal.move_aside(&item.path, StandIn::Link(certified), &judge())?,
            Some(_) if report.package.is_none() => {
                return left("it is a lone skill in a plugin's wrapping");
            }
            Some(Repointing::Copy { off }) => {
                journal.move_aside(&item.path, StandIn::Copy { of: certified, off }, &judge())?
            }
            Some(Repointing::Settings(edits)) => {
                edits.iter().try_for_each(|it| {
                    journal.make(it, &Purpose::Repointing).map(std::mem::drop)
                })?;
            }
        }
        Ok(Step::Replaced(item, Box::new(report)))
    }

    /// Other bytes under a name are an update only if they lie where that skill did.
    fn is_taken(
        &self,
        name: &SkillName,
        digest: Digest,
        journal: &Journal,
        names: &HashMap<SkillName, Digest>,
    ) -> Result<bool> {
        if let Some(earlier) = names.get(name) {
            return Ok(*earlier != digest);
        }
        let certified = self.vault.certified().join(name.as_str());
        let serving = VaultReader::open(self.vault)?.ledger()?.serving(name)?;
        if serving.as_ref().is_some_and(|it| it.certificate.provenance.original == digest) {
            return Ok(false);
        }
        let mut users = journal.record.moves.iter().filter(|moved| match &moved.stand_in {
            StandIn::Link(target) | StandIn::Copy { of: target, .. } => *target == certified,
            StandIn::Nothing(_) => false,
        });
        // A plugin's next version lies beside the last.
        let place = |path: &'_ std::path::Path| match self.item.place {
            Place::Installed => path.parent().map(std::path::Path::to_owned),
            _ => Some(path.to_owned()),
        };
        let is_used = serving.is_some() || users.clone().next().is_some();
        let was_sent = journal.record.certified.contains(&digest) && serving.is_none();
        Ok(is_used && !was_sent && !users.any(|moved| place(&moved.from) == place(&self.item.path)))
    }
}
