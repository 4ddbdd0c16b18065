//! A packed original, and what a tar cannot say about the drop that it was.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};

use super::{Label, Layout, Vault, durable, pack};
use crate::audit::Certificate;
use crate::scanner::RecordedOrigin;
use crate::skill::{Digest, Entry, Escaped, Limits, MANIFEST_FILE, SkillName, Snapshot};

/// What a drop's digest leaves out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wrapping {
    pub name: Escaped,
    pub is_folder: bool,
}

impl Wrapping {
    pub(super) fn of(original: &Snapshot) -> Self {
        Self { name: original.name.clone(), is_folder: original.is_folder }
    }
}

pub struct Packed {
    pub path: PathBuf,
    pub digest: Digest,
    pub source: Escaped,
    pub origin: RecordedOrigin,
    pub collection: Option<Digest>,
    pub(super) skill: Option<SkillName>,
    /// Absent after the ledger was lost. Also, 0.1.0 kept one label for the same bytes under two names.
    pub(super) wrapping: Option<Wrapping>,
}

impl Packed {
    /// The archive itself, for a worker to open.
    pub fn read(&self, limits: &Limits) -> Result<Snapshot> {
        // Headers come on top of what the limit counted, and not all bytes compress.
        let limits = Limits { drop_bytes: limits.drop_bytes.saturating_mul(2), ..*limits };
        Snapshot::read(&self.path, &limits).map_err(|fault| anyhow!(fault.detail))
    }

    pub fn wrap(&self, entries: Vec<Entry>) -> Snapshot {
        let Wrapping { name, is_folder } =
            self.wrapping.clone().unwrap_or_else(|| self.inferred_wrapping(&entries));
        Snapshot { name, is_folder, entries }
    }

    /// One that opens as the same skill. A folder's name matters only where it named the skill.
    fn inferred_wrapping(&self, entries: &[Entry]) -> Wrapping {
        if let [Entry { path, .. }] = entries
            && !path.contains(&b'/')
            && !path.eq_ignore_ascii_case(MANIFEST_FILE.as_bytes())
        {
            return Wrapping {
                name: String::from_utf8_lossy(path).as_ref().into(),
                is_folder: false,
            };
        }
        let name = self.skill.as_ref().map_or(self.source.as_str(), SkillName::as_str);
        Wrapping { name: name.into(), is_folder: true }
    }
}

impl Layout {
    pub fn original_of(&self, certificate: &Certificate, label: Option<Label>) -> Packed {
        let digest = certificate.provenance.original;
        Packed {
            path: self.originals().join(format!("{digest}.tar.gz")),
            digest,
            source: label.as_ref().map_or(certificate.name.as_str().into(), |it| it.source.clone()),
            origin: RecordedOrigin::Known(certificate.provenance.origin.clone()),
            collection: label.as_ref().and_then(|label| label.collection),
            skill: Some(certificate.name.clone()),
            wrapping: label.map(|label| label.drop),
        }
    }
}

/// These files are named by content, so they need no vault lock, and one skill's packing does not
/// hold up another's publication. A shared lock on the folder keeps their drafts from being removed.
fn lock_against_sweep(vault: &Vault) -> Result<fs::File> {
    vault.mounts.require()?;
    let folder = vault.layout().originals();
    let locked = fs::File::open(&folder).and_then(|file| file.lock_shared().map(|()| file));
    locked.with_context(|| format!("cannot open {}", folder.display()))
}

/// Removes what a crash left half written, unless a writer is at work.
pub(super) fn remove_unfinished_originals(layout: &Layout) -> Result<()> {
    let remove_leftovers = || -> std::io::Result<()> {
        let lock = fs::File::open(layout.originals())?;
        match lock.try_lock() {
            Ok(()) => durable::remove_leftovers(&layout.originals()),
            Err(fs::TryLockError::WouldBlock) => Ok(()),
            Err(fs::TryLockError::Error(error)) => Err(error),
        }
    };
    remove_leftovers().with_context(|| format!("cannot tidy {}", layout.originals().display()))
}

impl Vault {
    /// Keeps the bytes of a drop that will not go to quarantine whole.
    pub fn keep_original(&self, original: &Snapshot) -> Result<()> {
        let folder = self.layout().originals();
        let path = folder.join(format!("{}.tar.gz", original.digest()));
        let _lock = lock_against_sweep(self)?;
        // Whoever wrote it may not have synced the folder yet.
        if path.exists() { durable::sync_folder(&folder) } else { pack::pack(original, &path) }
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
