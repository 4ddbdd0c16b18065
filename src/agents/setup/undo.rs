//! Taking back all that `setup` and the hooks have changed.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::journal::Journal;
use super::moves::REPLACED;
use crate::durable;
use crate::firewall::vault::{DaemonState, Layout, VaultReader};

pub struct Undoing {
    journal: Journal,
    vault: Layout,
}

pub struct Undone {
    /// What could not be put back. It stays in the journal, for another try.
    pub failures: Vec<anyhow::Error>,
    /// Where each original now is whose place a newer version has taken.
    pub replaced: Vec<PathBuf>,
    pub kept_the_vault: bool,
}

impl Undoing {
    /// `None` if there is nothing to undo.
    pub fn plan(vault: &Layout) -> Result<Option<Self>> {
        Ok(Journal::open(vault)?.map(|journal| Self { journal, vault: vault.clone() }))
    }

    pub fn places(&self) -> Vec<&PathBuf> {
        BTreeSet::from_iter(self.journal.record.moves.iter().map(|moved| &moved.from))
            .into_iter()
            .collect()
    }

    pub fn files(&self) -> Vec<&PathBuf> {
        let mut files: Vec<_> =
            self.journal.record.edits.iter().map(|made| &made.edit.file).collect();
        files.sort();
        files.dedup();
        files
    }

    /// Only a vault that `setup` made, and that has been used for nothing else.
    pub fn deletes_the_vault(&self) -> Result<bool> {
        let record = &self.journal.record;
        if !record.made_vault || !self.vault.ledger_file().exists() {
            return Ok(record.made_vault);
        }
        let mut verdicts = VaultReader::open(&self.vault)?.ledger()?.entries()?;
        verdicts.retain(|(_, entry)| entry.verdict.is_some() && !entry.is_about_files_in_place());
        let is_ours = |digest| record.certified.contains(&digest);
        let is_empty =
            fs::read_dir(self.vault.inbound()).map_or(true, |mut it| it.next().is_none());
        let is_unwatched = DaemonState::of(&self.vault)? == DaemonState::Absent;
        Ok(is_empty
            && is_unwatched
            && verdicts.iter().all(|(_, entry)| entry.original.is_some_and(is_ours)))
    }

    pub fn apply(mut self) -> Result<Undone> {
        let (mut failures, mut replaced) = (Vec::new(), Vec::new());
        for place in (0..self.journal.record.moves.len()).rev() {
            match self.journal.move_back(place) {
                Ok(old) => replaced.extend(old),
                Err(error) => failures.push(error),
            }
        }
        for file in self.files().into_iter().cloned().collect::<Vec<_>>() {
            failures.extend(self.journal.take_back(|made| made.edit.file == file).err());
        }
        if !failures.is_empty() {
            return Ok(Undone { failures, replaced, kept_the_vault: true });
        }
        let deletes_the_vault =
            self.deletes_the_vault()? && !self.vault.root().join(REPLACED).exists();
        let folder = if deletes_the_vault { self.vault.root() } else { &self.journal.folder };
        durable::remove(folder).with_context(|| format!("cannot delete {}", folder.display()))?;
        for folder in self.journal.record.made_folders.iter().rev() {
            let _unless_it_is_in_use = fs::remove_dir(folder);
        }
        Ok(Undone { failures, replaced, kept_the_vault: !deletes_the_vault })
    }
}
