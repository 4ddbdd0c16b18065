//! From a kept original back to the drop that it was.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::vault::Packed;
use super::{Firewall, shown};
use crate::durable;
use crate::scanner::{Arrival, DropOrigin, Inspected, Scanner};
use crate::skill::{Digest, Escaped, Scope, Snapshot};

/// Bytes that are known to have the digest that was recorded for them.
pub struct Restored {
    pub snapshot: Snapshot,
    pub(super) source: Escaped,
    pub(super) origin: DropOrigin,
}

impl Packed {
    pub fn restore(&self, scanner: &Scanner) -> Result<Restored> {
        let stored = self.stored_in.as_ref().map(|vault| vault.store()?.original(self.digest));
        let original = match stored.transpose()? {
            Some(Some(original)) => original,
            in_store => {
                let has_an_archive = in_store.is_none() || self.archive.exists();
                ensure!(has_an_archive, "its original is lost, damaged or pruned");
                unpack(&self.archive, self.digest, scanner)?
            }
        };
        Ok(Restored {
            snapshot: self.wrap(original.entries),
            source: self.source.clone(),
            origin: DropOrigin { origin: self.origin.clone(), collection: self.collection },
        })
    }
}

/// By a worker, into a folder with no name.
fn unpack(archive: &Path, digest: Digest, scanner: &Scanner) -> Result<Snapshot> {
    let unpack = || {
        let entries = scanner.unpack_original(Packed::read(archive, scanner.limits())?)?;
        let original = Snapshot { name: Escaped::default(), is_folder: true, entries };
        ensure!(original.digest() == digest, "it does not hold the recorded bytes");
        Ok(original)
    };
    unpack().with_context(|| format!("cannot restore {}", archive.display()))
}

impl Firewall {
    /// Moves the originals that 0.1.0 kept as archives into the store. Each is deleted only once the
    /// store has it, and one that does not open stays.
    pub(super) fn import_packed_originals(&self) -> Result<()> {
        let folder = self.vault.layout().packed_originals();
        for file in fs::read_dir(&folder).into_iter().flatten() {
            let path = file?.path();
            let stem = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".tar.gz"));
            let Some(digest) = stem.and_then(|it| it.to_owned().try_into().ok()) else { continue };
            let lock = self.vault.lock()?;
            match unpack(&path, digest, &self.scanner) {
                Ok(original) => lock.store()?.keep_original(&original)?,
                // Another process was quicker.
                Err(_) if !path.exists() => continue,
                Err(error) => {
                    tracing::warn!("{}", shown(&error));
                    continue;
                }
            }
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        let _unless_one_stays =
            durable::remove_leftovers(&folder).and_then(|()| fs::remove_dir(&folder));
        Ok(())
    }

    /// Inspects one skill as if it were dropped, with its origin and ruling, and writes nothing.
    pub(super) fn inspect_restored(
        &self,
        restored: Restored,
        scope: Scope,
    ) -> Result<Inspected<'_>> {
        let Restored { snapshot, source, origin } = restored;
        let drop = Arrival { source, snapshot: Ok(snapshot) };
        let mut skill = self.scanner.inspect_one(drop, origin, scope)?;
        self.apply_ruling(&mut skill)?;
        Ok(skill)
    }
}
