//! What a signature says: these bytes passed this policy. `docs/formats.md` gives the format.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{PrivateKey, envelope, statement};
use crate::policy::review::Attestation;
use crate::skill::{
    CERTIFICATE_FILE, Capability, Carrier, Digest, Escaped, File, Origin, Publisher, Rewording,
    SafePath, SkillName, Tree,
};

pub const ISSUER: &str = concat!("vault-skills ", env!("CARGO_PKG_VERSION"));
pub(super) const PREDICATE_TYPE: &str = "urn:vault-skills:certificate:v1";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Certificate {
    pub name: SkillName,
    /// Of the rebuilt skill: every path, run bit and byte.
    pub digest: Digest,
    /// Finer than a second, since it alone tells two publications of the same bytes apart.
    pub issued: Timestamp,
    pub issuer: Escaped,
    /// It is valid only while the volume's index lists it, so deleting the index hides nothing.
    #[serde(default)]
    pub indexed: bool,
    pub files: BTreeMap<SafePath, FileRecord>,
    #[serde(flatten)]
    pub provenance: Provenance,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileRecord {
    pub sha256: Digest,
    pub executable: bool,
    /// False for a file that was checked and passed on as it was.
    pub rebuilt: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Provenance {
    pub original: Digest,
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub publisher: Option<Publisher>,
    pub rules: Digest,
    pub policy: Digest,
    pub sandboxed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<Attestation>,
    pub rebuild: Rebuild,
    pub capabilities: BTreeSet<Capability>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval: Option<Approved>,
    /// The rules whose findings an exception in the policy waived.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub excepted: BTreeSet<Escaped>,
}

/// The reason is in the ledger under `id`. It may quote the skill, so the agent must not read it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approved {
    pub id: Digest,
    pub time: Timestamp,
    pub forced: bool,
    /// Those whose findings it waived.
    pub rules: BTreeSet<Escaped>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rebuild {
    #[serde(flatten)]
    pub level: Level,
    /// Counts alone: the agent can read a certificate, and must not find removed text in it.
    pub removed: BTreeMap<Carrier, usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "level", rename_all = "lowercase")]
pub enum Level {
    Structural,
    Model {
        model: Escaped,
        sentences: Rewording,
        #[serde(default)]
        strict: bool,
    },
}

impl std::fmt::Display for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Structural => f.write_str("structural"),
            Self::Model { model, sentences: Rewording { reworded, kept, .. }, strict } => {
                let strict = if *strict { " (strict)" } else { "" };
                write!(f, "model {model}{strict}: {reworded} sentences reworded, {kept} kept")
            }
        }
    }
}

/// A skill with its certificate in it: the only thing that a vault will publish.
pub struct Signed {
    tree: Tree,
    certificate: Certificate,
}

impl Signed {
    pub fn new(
        name: SkillName,
        mut tree: Tree,
        not_rebuilt: &BTreeSet<SafePath>,
        provenance: Provenance,
        key: &PrivateKey,
    ) -> Result<Self> {
        let record = |(path, file): (&SafePath, &File)| {
            let (sha256, rebuilt) = (Digest::of(&file.bytes), !not_rebuilt.contains(path));
            (path.clone(), FileRecord { sha256, executable: file.executable, rebuilt })
        };
        let certificate = Certificate {
            name,
            digest: tree.digest(),
            issued: Timestamp::now(),
            issuer: ISSUER.into(),
            indexed: true,
            files: tree.files().iter().map(record).collect(),
            provenance,
        };
        let subject = (certificate.name.as_str(), certificate.digest);
        let payload = statement::write(subject, PREDICATE_TYPE, &certificate)?;
        let bytes = envelope::seal(&payload, key)?;
        tree.insert(SafePath::new(CERTIFICATE_FILE)?, File { bytes, executable: false })?;
        Ok(Self { tree, certificate })
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    pub fn certificate(&self) -> &Certificate {
        &self.certificate
    }
}
