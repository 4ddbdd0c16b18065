//! What a signature says: these bytes passed this policy.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::statement;
use crate::scanner::policy::review::Attestation;
use crate::skill::{
    Capability, Carrier, Digest, Escaped, ListedAct, Origin, Publisher, RebuildLevel, RuleId,
    SafePath, SkillName,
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
    /// It is a whole plugin, and the marketplace lists it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub plugin: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub publisher: Option<Publisher>,
    pub rules: Digest,
    pub policy: Digest,
    pub sandboxed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<Attestation>,
    pub rebuild: Rebuild,
    pub capabilities: BTreeSet<Capability>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub acts: BTreeSet<ListedAct>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval: Option<Approved>,
    /// The rules whose findings an exception in the policy waived.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub excepted: BTreeSet<RuleId>,
}

/// The reason is in the ledger under `id`. It may quote the skill, so the agent must not read it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approved {
    pub id: Digest,
    pub time: Timestamp,
    pub forced: bool,
    /// Those whose findings it waived.
    pub rules: BTreeSet<RuleId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rebuild {
    #[serde(flatten)]
    pub level: RebuildLevel,
    /// Counts alone: the agent can read a certificate, and must not find removed text in it.
    pub removed: BTreeMap<Carrier, usize>,
}

impl Certificate {
    /// The statement that is signed.
    pub fn payload(&self) -> serde_json::Result<Vec<u8>> {
        statement::write((self.name.as_str(), self.digest), PREDICATE_TYPE, self)
    }
}
