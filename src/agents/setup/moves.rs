//! Moving an installed skill aside, to `setup/originals/`, and what takes its place.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::edit::Edit;
use super::journal::{Journal, Purpose};
use crate::agents::Judge;
use crate::audit::volume;
use crate::firewall::vault::{VaultReader, durable};
use crate::scanner::policy::Ruling;
use crate::skill::{Digest, Limits, Snapshot};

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
                    moved.put_back()?;
                    self.record.moves.remove(place);
                    self.save()?;
                }
                _ => {}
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
    /// Fails if something else has been installed in its place, and then keeps the original.
    pub fn put_back(&self) -> Result<()> {
        let Self { from, kept, stand_in, .. } = self;
        if !is_there(kept) {
            return Ok(());
        }
        let is_ours = match stand_in {
            StandIn::Link(target) => fs::read_link(from).is_ok_and(|it| it == *target),
            StandIn::Copy { .. } => is_a_copy(from),
            StandIn::Nothing(_) => false,
        };
        if is_ours {
            durable::remove(from)?;
        } else if is_there(from) {
            bail!(
                "{} has been replaced since; what was there first is at {}",
                from.display(),
                kept.display()
            );
        }
        fs::create_dir_all(from.parent().unwrap_or(from))?;
        fs::rename(kept, from).with_context(|| format!("cannot move {} back", from.display()))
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
