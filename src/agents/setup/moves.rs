//! Moving an installed skill aside, to `setup/originals/`, and what takes its place.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::edit::Edit;
use super::journal::{Journal, Purpose};
use super::written_since;
use crate::agents::Judge;
use crate::audit::volume;
use crate::durable;
use crate::firewall::vault::VaultReader;
use crate::scanner::policy::Ruling;
use crate::skill::{Digest, Limits, Snapshot};

/// In the vault, for originals whose place another version has taken.
pub const REPLACED: &str = "replaced";

#[derive(Clone, Serialize, Deserialize)]
pub struct Move {
    pub from: PathBuf,
    kept: PathBuf,
    pub stand_in: StandIn,
    /// Until then it is finished at each chance. Afterwards, a link that is gone was the user's doing.
    is_done: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StandIn {
    /// It leads nowhere while the skill is not in service, so an approval or a removal shows at once.
    Link(PathBuf),
    Copy {
        of: PathBuf,
        off: Edit,
    },
    /// The original comes back once all of these are approved.
    Nothing(Vec<Option<Digest>>),
}

impl Journal {
    pub fn move_aside(&mut self, from: &Path, stand_in: StandIn, judge: &Judge) -> Result<()> {
        let originals = self.folder.join("originals");
        fs::create_dir_all(&originals)?;
        let is_free =
            |path: &PathBuf| self.record.moves.iter().all(|it| it.kept != *path) && !is_there(path);
        let kept = (0_u32..)
            .map(|number| originals.join(number.to_string()))
            .find(is_free)
            .unwrap_or_default();
        self.record.moves.push(Move { from: from.into(), kept, stand_in, is_done: false });
        self.save()?;
        self.finish(self.record.moves.len() - 1, judge)
    }

    fn finish(&mut self, place: usize, judge: &Judge) -> Result<()> {
        let Move { from, kept, stand_in, .. } = self.record.moves[place].clone();
        if !is_there(&kept)
            && let Err(error) = fs::rename(&from, &kept)
        {
            self.record.moves.remove(place);
            self.save()?;
            return Err(error)
                .with_context(|| format!("cannot move {} into the vault", from.display()));
        }
        match &stand_in {
            StandIn::Link(target) if !is_there(&from) => symlink(target, &from)?,
            StandIn::Copy { of, off } => self.copy_again(&from, of, off, judge)?,
            _ => {}
        }
        self.record.moves[place].is_done = true;
        self.save()
    }

    /// Finishes what was cut off, and follows the vault's decisions where no link does.
    pub fn refresh(&mut self, judge: &Judge) -> Result<()> {
        for place in (0..self.record.moves.len()).rev() {
            let moved = self.record.moves[place].clone();
            match &moved.stand_in {
                _ if !moved.is_done => self.finish(place, judge)?,
                StandIn::Copy { of, off } => self.copy_again(&moved.from, of, off, judge)?,
                StandIn::Nothing(digests)
                    if !is_there(&moved.from) && are_approved(digests, judge)? =>
                {
                    self.move_back(place)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn move_back(&mut self, place: usize) -> Result<Option<PathBuf>> {
        let replaced =
            self.record.moves[place].put_back(self.folder.parent().unwrap_or(&self.folder))?;
        self.record.moves.remove(place);
        self.save().map(|()| replaced)
    }

    /// Gives back each skill whose certified copy was edited, so that it can be certified as it now is.
    pub fn give_back_what_was_edited(&mut self) -> Result<()> {
        for place in (0..self.record.moves.len()).rev() {
            if self.record.moves[place]
                .copy_in_use()
                .is_some_and(|it| !written_since::in_copy(it).is_empty())
            {
                self.move_back(place)?;
            }
        }
        Ok(())
    }

    /// A folder with no certificate there is one that the agent has installed since, and stays.
    fn copy_again(&mut self, place: &Path, of: &Path, off: &Edit, judge: &Judge) -> Result<()> {
        let is_uninstalled =
            !place.parent().is_some_and(Path::exists) || off.present_value()?.is_null();
        if is_uninstalled
            || judge.certificate(place).is_ok()
            || (is_there(place) && !is_a_copy(place))
        {
            return Ok(());
        }
        if judge.certificate(of).is_err() {
            self.make(off, &Purpose::Repointing)?;
            return Ok(is_there(place).then(|| durable::remove(place)).transpose().map(drop)?);
        }
        let copy = Snapshot::read(of, &Limits::default().for_published())
            .map_err(|it| anyhow::anyhow!(it.detail))?;
        durable::Swap::new(place, &copy.into_tree()?)
            .with_context(|| format!("cannot write {}", place.display()))?;
        self.take_back(|made| made.edit == *off && made.purpose == Purpose::Repointing)
    }
}

impl Move {
    /// What was written into the certified copy comes back with it. If something else has been
    /// installed in its place, that stays, and this gives the place where the original now is.
    fn put_back(&self, vault: &Path) -> Result<Option<PathBuf>> {
        let Self { from, kept, .. } = self;
        if !is_there(kept) {
            return Ok(None);
        }
        if let Some(copy) = self.copy_in_use() {
            written_since::carry_back(copy, kept)?;
            durable::remove(from)?;
        }
        let replaced = is_there(from).then(|| {
            let name = from.file_name().unwrap_or_default();
            let places =
                (1_u32..).map(|number| vault.join(REPLACED).join(number.to_string()).join(name));
            places.into_iter().find(|it| !is_there(it)).unwrap_or_default()
        });
        let to = replaced.as_ref().unwrap_or(from);
        fs::create_dir_all(to.parent().unwrap_or(to))?;
        fs::rename(kept, to).with_context(|| format!("cannot move {} back", from.display()))?;
        Ok(replaced)
    }

    /// The certified copy, while the agent still gets that.
    fn copy_in_use(&self) -> Option<&Path> {
        match &self.stand_in {
            StandIn::Link(target) => {
                fs::read_link(&self.from).is_ok_and(|it| it == *target).then_some(target)
            }
            StandIn::Copy { .. } => is_a_copy(&self.from).then_some(&self.from),
            StandIn::Nothing(_) => None,
        }
    }
}

fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn is_a_copy(folder: &Path) -> bool {
    volume::sealed_in(folder).is_some()
}

fn are_approved(digests: &[Option<Digest>], judge: &Judge) -> Result<bool> {
    let Some(vault) = judge.vault.as_ref().map(VaultReader::open).transpose()? else {
        return Ok(false);
    };
    for digest in digests {
        let ruling = digest.map(|it| vault.ruling_on_bytes(it)).transpose()?.flatten();
        if !matches!(ruling, Some(Ruling::Approved(_))) {
            return Ok(false);
        }
    }
    Ok(true)
}
