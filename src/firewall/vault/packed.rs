//! A packed original, and what a tar cannot say about the drop that it was.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Layout, Vault, create_folder, durable, pack};
use crate::audit::Certificate;
use crate::scanner::policy::Report;
use crate::skill::{
    Digest, Entry, Escaped, Finding, Limits, MANIFEST_FILE, Origin, SkillName, Snapshot,
};

const VERSION: u32 = 1;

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
    /// Or the finding that its record is damaged.
    pub origin: Result<Origin, Finding>,
    pub collection: Option<Digest>,
    pub(super) skill: Option<SkillName>,
    /// Absent for what an earlier release packed.
    pub(super) wrapping: Option<Wrapping>,
}

/// `state/labels/<digest>.json`.
#[derive(Serialize, Deserialize)]
struct Label {
    skill: Option<SkillName>,
    source: Escaped,
    collection: Option<Digest>,
    drop: Wrapping,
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
            self.wrapping.clone().unwrap_or_else(|| self.likely_wrapping(&entries));
        Snapshot { name, is_folder, entries }
    }

    /// One that opens as the same skill. A folder's name matters only where it named the skill.
    fn likely_wrapping(&self, entries: &[Entry]) -> Wrapping {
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
    pub fn original_of(&self, certificate: &Certificate) -> Result<Packed> {
        let (digest, skill) = (certificate.provenance.original, Some(certificate.name.clone()));
        // The same bytes may have come again under another name.
        let label = read_record::<Label>(&self.label_file(digest))?.filter(|it| it.skill == skill);
        Ok(Packed {
            path: self.originals().join(format!("{digest}.tar.gz")),
            digest,
            source: label.as_ref().map_or(certificate.name.as_str().into(), |it| it.source.clone()),
            origin: Ok(certificate.provenance.origin.clone()),
            collection: label.as_ref().and_then(|label| label.collection),
            skill,
            wrapping: label.map(|label| label.drop),
        })
    }

    fn labels(&self) -> PathBuf {
        self.state().join("labels")
    }

    fn label_file(&self, original: Digest) -> PathBuf {
        self.labels().join(format!("{original}.json"))
    }
}

/// These files are named by content, so they need no vault lock, and one skill's packing does not
/// hold up another's publication. A shared lock on the folder keeps the sweep away meanwhile.
fn while_keeping(vault: &Vault) -> Result<fs::File> {
    vault.mounts.require()?;
    let folder = vault.layout().originals();
    let locked = fs::File::open(&folder).and_then(|file| file.lock_shared().map(|()| file));
    locked.with_context(|| format!("cannot open {}", folder.display()))
}

/// Removes what a crash left half written, unless a writer is at work.
pub(super) fn sweep_originals(layout: &Layout) -> Result<()> {
    let sweep = || -> std::io::Result<()> {
        let lock = fs::File::open(layout.originals())?;
        let folders = [layout.originals(), layout.labels()];
        match lock.try_lock() {
            Ok(()) => folders.iter().filter(|it| it.exists()).try_for_each(|it| durable::sweep(it)),
            Err(fs::TryLockError::WouldBlock) => Ok(()),
            Err(fs::TryLockError::Error(error)) => Err(error),
        }
    };
    sweep().with_context(|| format!("cannot tidy {}", layout.originals().display()))
}

impl Vault {
    /// Keeps the bytes of a drop that will not go to quarantine whole.
    pub fn keep_original(&self, original: &Snapshot) -> Result<()> {
        let folder = self.layout().originals();
        let path = folder.join(format!("{}.tar.gz", original.digest()));
        let _keeping = while_keeping(self)?;
        // Whoever wrote it may not have synced the folder yet.
        if path.exists() { durable::sync_folder(&folder) } else { pack::pack(original, &path) }
            .with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn label_original(&self, original: &Snapshot, report: &Report) -> Result<()> {
        let Some(digest) = report.digest else { return Ok(()) };
        let label = Label {
            skill: report.name.clone(),
            source: report.source.clone(),
            collection: report.collection,
            drop: Wrapping::of(original),
        };
        let _keeping = while_keeping(self)?;
        write_record(&self.layout().label_file(digest), &label)
    }
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    record: T,
}

pub fn write_record(path: &Path, record: &impl Serialize) -> Result<()> {
    let json = serde_json::to_vec_pretty(&Versioned { version: VERSION, record })?;
    create_folder(path.parent().unwrap_or(path), 0o700)
        .and_then(|()| durable::write_file(path, 0o600, |file| file.write_all(&json)))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn read_record<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let read = || {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes?,
        };
        let Versioned::<serde_json::Value> { version, record } = serde_json::from_slice(&bytes)?;
        ensure!(version <= VERSION, "its format {version} is from a newer release");
        Ok(Some(serde_json::from_value(record)?))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sample_label_opens() {
        let labels =
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/desk-v1/vault/state/labels");
        let path = fs::read_dir(labels).unwrap().next().unwrap().unwrap().path();
        let Label { source, drop, .. } = read_record(&path).unwrap().unwrap();
        assert_eq!(
            (source.as_str(), drop.name.as_str(), drop.is_folder),
            ("drops/dated", "dated", true)
        );
    }
}
