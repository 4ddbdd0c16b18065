//! A change to what is in service: its entries and a new index, in one transaction.
//!
//! The change takes effect at the ledger's commit. What the volume shows before it is undone after a
//! crash, and what it lacks after it is written again.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::ledger::Fact;
use super::volume::{INDEX_FILE, base_file};
use super::{Entry, Lock};
use crate::audit::{Index, Mark, marketplace};
use crate::durable;
use crate::skill::{Digest, Tree};

/// In a staging folder.
const PREPARED_INDEX: &str = "index";

/// An index that the ledger has, and the volume does not have yet.
#[must_use]
pub(super) struct Committed {
    /// While it exists, a verifier knows to wait.
    staging: TempDir,
    volume: PathBuf,
    new_marketplace: Option<Tree>,
    old_base: Option<Digest>,
    /// The commit took effect, but its last sync failed.
    unsynced: Option<rusqlite::Error>,
}

impl Lock<'_> {
    /// `change` edits the ledger's tables and the index. It is given the entry's sequence.
    pub(super) fn commit(
        &self,
        entry: Entry,
        change: impl FnOnce(&mut Index, i64) -> Result<()>,
    ) -> Result<Committed> {
        self.commit_all([(entry, change)].into_iter())
    }

    /// The same for several changes, which share one index. Its serial rises once for each.
    pub(super) fn commit_all(
        &self,
        changes: impl ExactSizeIterator<Item = (Entry, impl FnOnce(&mut Index, i64) -> Result<()>)>,
    ) -> Result<Committed> {
        let current = self.layout().current_index_in(&self.ledger)?;
        let transaction = self.ledger.begin()?;
        let mut index = match current {
            Some(index) => index,
            None => Index::empty(self.ledger.keys()?),
        };
        let old_base = index.base;
        let commit = || -> Result<Committed> {
            index.serial += changes.len() as u64;
            let mut head = self.ledger.head()?;
            for (entry, change) in changes {
                change(&mut index, head.sequence + 1)?;
                let entry = Entry { serial: Some(index.serial), ..entry };
                head = self.ledger.append(&entry, &self.key)?;
            }
            let committed = self.stage(&mut index, old_base, head)?;
            match transaction.commit() {
                Err(error) if self.ledger.last_sequence().ok() != Some(head.sequence) => {
                    Err(error).context("cannot write to the ledger")
                }
                outcome => Ok(Committed { unsynced: outcome.err(), ..committed }),
            }
        };
        let committed = commit();
        if let Some(base) = index.base.filter(|_| committed.is_err() && index.base != old_base) {
            // It would be taken for an intruder's.
            let _ = fs::remove_file(self.layout().certified().join(base_file(base)));
        }
        committed
    }

    /// Signs an empty index if there is none yet, so that a verifier can tell a new volume from one
    /// that is not mounted.
    pub(super) fn start_index(&self) -> Result<()> {
        if self.ledger.index()?.is_some() {
            return Ok(());
        }
        let transaction = self.ledger.begin()?;
        let mut index = Index::empty(self.ledger.keys()?);
        let committed = self.stage(&mut index, None, self.ledger.head()?)?;
        match transaction.commit() {
            Err(error) if !self.ledger.index().is_ok_and(|it| it.is_some()) => {
                Err(error).context("cannot write to the ledger")
            }
            outcome => Committed { unsynced: outcome.err(), ..committed }.install(),
        }
    }

    /// Signs the index and gives it to the ledger. The caller has begun a transaction.
    pub(super) fn stage(
        &self,
        index: &mut Index,
        old_base: Option<Digest>,
        head: Mark,
    ) -> Result<Committed> {
        let volume = self.layout().certified();
        let staging = self.staging()?;
        if index.is_long() {
            self.rebase(index, staging.path())?;
        }
        let file = self.key.seal(&index.advance(head, self.ledger.keys()?)?)?;
        self.ledger.set_fact(Fact::Index, Some(&file))?;
        // Written now, so that a full volume fails the change while it can still be undone.
        write_readable(&staging.path().join(PREPARED_INDEX), &file)
            .and_then(|file| file.sync_all())
            .context("cannot write the index")?;
        let is_stale = |plugins: &&_| marketplace::check(&volume, plugins).is_err();
        let new_marketplace = index.plugins.as_ref().filter(is_stale).map(marketplace::folder);
        let old_base = old_base.filter(|&old| Some(old) != index.base);
        Ok(Committed { staging, volume, new_marketplace, old_base, unsynced: None })
    }

    /// Writes all that is in service to a new base.
    pub(super) fn rebase(&self, index: &mut Index, staging: &Path) -> Result<()> {
        let volume = self.layout().certified();
        let base = index.rebase(self.ledger.in_service()?)?;
        let prepared = staging.join("base");
        write_readable(&prepared, &base)
            .and_then(|file| file.sync_all())
            .and_then(|()| put(&prepared, &volume.join(base_file(Digest::of(&base)))))
            .and_then(|()| durable::sync_folder(&volume))
            .context("cannot write the index's base")
    }

    pub(super) fn staging(&self) -> Result<TempDir> {
        // It may have gone since the lock was taken, and so seem to need a repair.
        self.vault.mounts.require()?;
        let volume = self.layout().certified();
        durable::staging_folder(&volume)
            .with_context(|| format!("cannot write in {}", volume.display()))
    }
}

impl Committed {
    /// The folder is not synced: if power fails, the ledger's copy is written again.
    pub(super) fn install(mut self) -> Result<()> {
        put(&self.staging.path().join(PREPARED_INDEX), &self.volume.join(INDEX_FILE))
            .and_then(|()| match &self.new_marketplace {
                Some(tree) => {
                    durable::Swap::new(&self.volume.join(marketplace::FOLDER), tree).map(drop)
                }
                None => Ok(()),
            })
            // The folder tells `recover` that the index is behind through no one's tampering.
            .inspect_err(|_| self.staging.disable_cleanup(true))
            .context("cannot write the index")?;
        if let Some(base) = self.old_base {
            // If it stays, the next `recover` removes it.
            let _ = fs::remove_file(self.volume.join(base_file(base)));
        }
        self.unsynced.map_or(Ok(()), Err).context("cannot sync the ledger")
    }
}

/// Writes a new file that the agent can read, whatever our umask.
pub(super) fn write_readable(path: &Path, bytes: &[u8]) -> io::Result<fs::File> {
    let mut file = fs::File::create_new(path)?;
    file.write_all(bytes)?;
    file.set_permissions(Permissions::from_mode(0o644))?;
    Ok(file)
}

fn put(prepared: &Path, target: &Path) -> io::Result<()> {
    // A folder planted under this name would otherwise stop every publication.
    if target.symlink_metadata().is_ok_and(|it| it.is_dir()) {
        durable::remove(target)?;
    }
    fs::rename(prepared, target)
}
