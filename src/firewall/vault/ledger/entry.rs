//! What one line of the ledger says.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::Operator;
use crate::audit::PublicKey;
use crate::scanner::policy::{Report, Verdict};
use crate::skill::{Digest, Escaped, Origin, RuleId, SkillName};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Event {
    Certified,
    Deferred,
    Held,
    Blocked,
    Approved,
    /// A list no longer has an approval that it had given.
    Unapproved,
    Rejected,
    Retried,
    Pruned,
    Exported,
    Removed,
    RolledBack,
    Revoked,
    Rechecked,
    Tampered,
    Repaired,
    PolicyLoaded,
    PolicyRefused,
    /// The next key is named, and takes over once the vault is given its private half.
    KeyAnnounced,
    KeyRotated,
    KeyRevoked,
    /// The certificates in service were signed again with the current key.
    Resigned,
    /// An index was signed for a registry, and is there.
    Pushed,
    BackedUp,
    Restored,
    /// The ledger was brought up to the volume. With a name, it took that skill over.
    Recovered,
    /// Written by a later release.
    #[serde(other)]
    Unknown,
}

impl Event {
    /// Those that this release writes.
    pub fn known() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied().filter(|&event| event != Self::Unknown)
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// Of its writing, so that entries are in order of time.
    pub time: Timestamp,
    pub event: Event,
    /// Only where the event is a verdict.
    pub verdict: Option<Verdict>,
    pub source: Escaped,
    pub name: Option<SkillName>,
    pub original: Option<Digest>,
    /// The digest of what was published or withdrawn.
    pub rebuilt: Option<Digest>,
    /// The id that the quarantine knows it by.
    pub quarantine: Option<Escaped>,
    /// The rules that stopped it.
    pub reasons: Vec<RuleId>,
    /// In the operator's words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Escaped>,
    #[serde(flatten)]
    pub by: Operator,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<Escaped>,
    /// The id of the certificate that was published or withdrawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificate: Option<Digest>,
    /// Of the index that was signed with this entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub serial: Option<u64>,
    /// Where the daemon gave the verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receipt: Option<Receipt>,
}

/// Ties a verdict to one arrival in `inbound/`, so that a restart does not give it again.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Receipt {
    /// Differs for the same bytes dropped a second time.
    pub arrival: Digest,
    /// The skill's place in the drop, from 1.
    pub position: usize,
}

impl Entry {
    pub fn new(event: Event) -> Self {
        Self {
            time: Timestamp::now(),
            event,
            verdict: None,
            source: Escaped::default(),
            name: None,
            original: None,
            rebuilt: None,
            quarantine: None,
            reasons: Vec::new(),
            reason: None,
            by: Operator::default(),
            origin: None,
            detail: None,
            certificate: None,
            serial: None,
            receipt: None,
        }
    }

    /// The report's verdict. Only the daemon has a receipt, so without one a command asked for it.
    pub fn on(report: &Report, receipt: Option<Receipt>) -> Self {
        let event = match report.verdict {
            Verdict::Passed => Event::Rechecked,
            Verdict::Certified => Event::Certified,
            Verdict::Deferred => Event::Deferred,
            Verdict::Held => Event::Held,
            Verdict::Blocked => Event::Blocked,
        };
        let entry = Self { verdict: Some(report.verdict), receipt, ..Self::about(event, report) };
        if receipt.is_some() { entry } else { entry.by_operator("") }
    }

    /// Another event about the skill in the report.
    pub fn about(event: Event, report: &Report) -> Self {
        Self {
            source: report.source.clone(),
            name: report.name.clone(),
            original: report.digest,
            origin: report.origin.clone(),
            reasons: report.reasons(),
            ..Self::new(event)
        }
    }

    pub(in crate::firewall::vault) const IN_PLACE: &str = "where an agent would load it";

    pub fn is_about_files_in_place(&self) -> bool {
        self.detail.as_ref().is_some_and(|detail| detail.as_str() == Self::IN_PLACE)
    }

    pub fn named(self, name: &SkillName) -> Self {
        Self { name: Some(name.clone()), ..self }
    }

    pub fn detail(self, detail: impl Into<Escaped>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    /// Done by whoever is behind this process. An empty reason is left out.
    pub fn by_operator(self, reason: &str) -> Self {
        let reason = (!reason.is_empty()).then(|| reason.into());
        Self { by: Operator::of_this_process(), reason, ..self }
    }

    /// The vault signs with `key`, which no earlier key handed over to.
    pub(in crate::firewall::vault) fn began_again(key: &PublicKey) -> Self {
        let detail = format!("every key before {}, which began again without a handover", key.id());
        Self::new(Event::KeyRevoked).detail(detail)
    }
}
