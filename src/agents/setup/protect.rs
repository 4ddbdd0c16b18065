//! Keeping an agent from listing what is stopped: it is switched off in the agent's settings, or
//! moved aside. Either lasts until it is approved, changed or gone.

use std::path::PathBuf;

use anyhow::Result;

use super::journal::{Journal, Purpose};
use super::moves::StandIn;
use super::verdicts::{Remembered, Verdicts};
use crate::agents::{Agent, Checked, Item, Judge, Place, Surroundings, SwitchOff};
use crate::firewall::vault::Vault;
use crate::scanner::policy::Verdict;
use crate::skill::RuleId;

/// An item that was stopped and, until now, in the agent's reach.
pub struct Stopped {
    pub item: Item,
    pub verdict: Verdict,
    pub rules: Vec<RuleId>,
    pub fate: Fate,
}

pub enum Fate {
    SwitchedOff {
        files: Vec<PathBuf>,
        needs_restart: bool,
    },
    MovedAside,
    /// The agent has no setting for it, and it is not the user's own to move.
    StillThere,
}

/// Without `setup`, nothing is changed, and all that is stopped is still there.
pub fn before_start(agent: &Agent, here: &Surroundings, judge: &Judge) -> Result<Vec<Stopped>> {
    match judge.vault.as_ref().map(Journal::open).transpose()?.flatten() {
        Some(mut journal) => journal.protect(agent, here, judge, false),
        None => {
            let stopped = Verdicts::open(None, judge)?.stopped(agent.items(here)?, judge)?;
            Ok(stopped
                .into_iter()
                .map(|(item, known)| Stopped::new(item, known, Fate::StillThere))
                .collect())
        }
    }
}

impl Stopped {
    fn new(item: Item, Remembered { verdict, rules, .. }: Remembered, fate: Fate) -> Self {
        Self { item, verdict, rules, fate }
    }
}

impl Journal {
    /// Only `setup` itself `prefers_moving`: a hook should not take away a skill that the user is writing.
    pub fn protect(
        &mut self,
        agent: &Agent,
        here: &Surroundings,
        judge: &Judge,
        prefers_moving: bool,
    ) -> Result<Vec<Stopped>> {
        self.refresh(judge)?;
        let mut verdicts = Verdicts::open(Some(&self.folder), judge)?;
        self.switch_on_again(agent, judge, &mut verdicts)?;

        let mut newly = Vec::new();
        for (item, known) in verdicts.stopped(agent.items(here)?, judge)? {
            // It was a link to one that has just been moved.
            if !item.path.exists() {
                continue;
            }
            let move_aside = |journal: &mut Self| {
                let stand_in = StandIn::Nothing(known.digests.clone());
                item.place == Place::Home && journal.move_aside(&item.path, stand_in, judge).is_ok()
            };
            let fate = if prefers_moving && move_aside(self) {
                Fate::MovedAside
            } else {
                let switched = self.switch_off(agent, here, &item, judge);
                match switched
                    .inspect_err(|error| tracing::debug!("cannot switch it off: {error:#}"))
                {
                    Ok(Fate::SwitchedOff { files, .. }) if files.is_empty() => continue,
                    Ok(fate @ Fate::SwitchedOff { .. }) => fate,
                    _ if move_aside(self) => Fate::MovedAside,
                    _ => Fate::StillThere,
                }
            };
            newly.push(Stopped::new(item, known, fate));
        }
        Ok(newly)
    }

    /// With no files, if it was off already.
    fn switch_off(
        &mut self,
        agent: &Agent,
        here: &Surroundings,
        item: &Item,
        judge: &Judge,
    ) -> Result<Fate> {
        let Some(SwitchOff { edits, needs_restart }) = (agent.switch_off)(here, item, judge)?
        else {
            return Ok(Fate::StillThere);
        };
        let purpose = Purpose::Off { agent: agent.name.into(), item: item.clone() };
        let mut files = Vec::new();
        for edit in edits {
            if self.make(&edit, &purpose)? {
                files.push(edit.file);
            }
        }
        Ok(Fate::SwitchedOff { files, needs_restart })
    }

    fn switch_on_again(
        &mut self,
        agent: &Agent,
        judge: &Judge,
        verdicts: &mut Verdicts,
    ) -> Result<()> {
        let item_of = |purpose: &Purpose| match purpose {
            Purpose::Off { agent: name, item } if name == agent.name => Some(item.clone()),
            _ => None,
        };
        let off = self.record.edits.iter().filter_map(|made| item_of(&made.purpose));
        let still = verdicts.stopped(off.filter(|item| item.path.exists()).collect(), judge)?;
        let has_passed = |item: Item| still.iter().all(|(stopped, _)| *stopped != item);
        // A file that no longer parses must not stop every prompt, and its skill only stays off.
        let taken_back = self.take_back(|made| item_of(&made.purpose).is_some_and(has_passed));
        taken_back.unwrap_or_else(|error| tracing::debug!("cannot switch it on again: {error:#}"));
        Ok(())
    }
}

/// Gives each stopped part a case in the quarantine. False, and nothing is done, without `setup`.
pub fn open_cases(checked: &Checked, judge: &Judge) -> Result<bool> {
    let Some(layout) = judge.vault.as_ref().filter(|it| Journal::exists(it)) else {
        return Ok(false);
    };
    for part in checked.parts().iter().filter(|part| !part.report.verdict.is_success()) {
        Vault::open(layout.clone())?.hold_in_place(&part.report, part.original.as_ref())?;
    }
    Ok(true)
}
