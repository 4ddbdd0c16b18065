//! Noticing that `state/` is older than the volume that it signed, as after a restore by hand.
//!
//! To go on would put back what was removed since, and sign with a key that may be revoked.

use anyhow::Result;

use super::ledger::Fact;
use super::store::kept_files;
use super::volume::{self, INDEX_FILE};
use super::{Layout, Ledger};
use crate::audit::{Index, Problem, PublicKey};

#[derive(Debug, thiserror::Error)]
#[error(
    "{0}. The vault has stopped, so that it undoes no removal or revocation. Run `vault-skills \
     restore FILE` if you have a backup, or else `vault-skills recover`, to bring it forward"
)]
pub struct Behind(String);

impl Layout {
    /// Fails with `Behind`. It needs no lock.
    pub fn require_current(&self) -> Result<()> {
        // Before the ledger is read, since a writer commits there first.
        let on_volume = self.index_file();
        let has_history = on_volume.as_ref().is_some_and(|file| Index::open(file).is_ok())
            || self.store_file().exists()
            || kept_files::folder(self).exists();
        match self.started_ledger()? {
            Some(ledger) => self.compare(&ledger, on_volume).map(drop),
            None if has_history => {
                Err(Behind("the ledger is missing or empty, but the vault is not new".into())
                    .into())
            }
            None => Ok(()),
        }
    }

    pub(super) fn require_current_in(&self, ledger: &Ledger) -> Result<()> {
        self.current_index_in(ledger).map(drop)
    }

    /// The ledger's index, unless that is behind.
    pub(super) fn current_index_in(&self, ledger: &Ledger) -> Result<Option<Index>> {
        self.compare(ledger, self.index_file())
    }

    fn compare(&self, ledger: &Ledger, on_volume: Option<Vec<u8>>) -> Result<Option<Index>> {
        let own = ledger.index()?;
        let serial = own.as_ref().map_or(0, |index| index.serial);
        if on_volume != ledger.fact(Fact::Index)?
            && let Some(theirs) = on_volume.and_then(|file| Index::open(&file).ok())
            && theirs.serial > serial
            && is_signed_for(&theirs, &self.anchors(Some(ledger)))
        {
            let theirs = theirs.serial;
            let cause = format!(
                "the ledger is older than the certified volume: it is at serial {serial}, and the \
                 volume at {theirs}"
            );
            return Err(Behind(cause).into());
        }
        let seen = own.as_ref().map_or(0, |index| index.checkpoint.ledger.sequence);
        let end = ledger.last_sequence()?;
        if end < seen {
            let cause = format!("the ledger ends at entry {end}, and once had entry {seen}");
            return Err(Behind(cause).into());
        }
        Ok(own)
    }

    pub(super) fn index_file(&self) -> Option<Vec<u8>> {
        volume::read_file(&self.certified().join(INDEX_FILE)).ok().flatten()
    }

    pub(super) fn started_ledger(&self) -> Result<Option<Ledger>> {
        let Some(ledger) = self.ledger_file().exists().then(|| self.ledger()).transpose()? else {
            return Ok(None);
        };
        Ok(ledger.is_started()?.then_some(ledger))
    }

    /// The public keys that are known to be this vault's, from places that only it can write.
    pub(super) fn anchors(&self, ledger: Option<&Ledger>) -> Vec<PublicKey> {
        let files = [self.public_key()].into_iter().chain(self.public_key_copy.clone());
        let in_ledger = ledger.and_then(|it| Some(it.keys().ok()?.current().clone()));
        files.filter_map(|file| PublicKey::read(&file).ok()).chain(in_ledger).collect()
    }
}

/// Whether one of `anchors` signed it, or a key that one of them handed over to.
pub(super) fn is_signed_for(index: &Index, anchors: &[PublicKey]) -> bool {
    let leads_to_it = |anchor| {
        matches!(index.checkpoint.keys.accept(anchor), Ok(()) | Err(Problem::RevokedAnchor))
    };
    anchors.iter().any(leads_to_it)
}
