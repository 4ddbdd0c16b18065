//! Where an original is kept, and what its files cannot say about the drop that it was.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

use super::{Label, Layout};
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
    /// The vault whose store should have it. A case has only its archive.
    pub(in crate::firewall) stored_in: Option<Layout>,
    pub archive: PathBuf,
    pub digest: Digest,
    pub source: Escaped,
    pub origin: RecordedOrigin,
    pub collection: Option<Digest>,
    pub(super) skill: Option<SkillName>,
    /// Absent after the ledger was lost. Also, 0.1.0 kept one label for the same bytes under two names.
    pub(super) wrapping: Option<Wrapping>,
}

impl Packed {
    /// An archive as it lies, for a worker to open.
    pub fn read(archive: &Path, limits: &Limits) -> Result<Snapshot> {
        // Headers come on top of what the limit counted, and not all bytes compress.
        let limits = Limits { drop_bytes: limits.drop_bytes.saturating_mul(2), ..*limits };
        Snapshot::read(archive, &limits).map_err(|fault| anyhow!(fault.detail))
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
            stored_in: Some(self.clone()),
            archive: self.packed_originals().join(format!("{digest}.tar.gz")),
            digest,
            source: label.as_ref().map_or(certificate.name.as_str().into(), |it| it.source.clone()),
            origin: RecordedOrigin::Known(certificate.provenance.origin.clone()),
            collection: label.as_ref().and_then(|label| label.collection),
            skill: Some(certificate.name.clone()),
            wrapping: label.map(|label| label.drop),
        }
    }
}
