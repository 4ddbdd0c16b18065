//! The operator's word on one original.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Evidence, IN_REBUILT};
use crate::skill::{Digest, Escaped, SkillName, Span};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "ruling", rename_all = "lowercase")]
pub enum Ruling {
    Approved(Approval),
    Rejected(Decided),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decided {
    pub time: Timestamp,
    pub reason: Escaped,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approval {
    /// Names it in the certificate and the ledger.
    pub id: Digest,
    #[serde(flatten)]
    pub decided: Decided,
    pub original: Digest,
    /// A skill that declares no name takes its folder's, which the digest leaves out.
    pub name: SkillName,
    pub forced: bool,
    /// As they were shown.
    pub findings: Vec<Evidence>,
}

/// What makes a finding the same one, in the same bytes. Wording is left out where a place is
/// known, so that an approval outlives a release that only explains the finding better.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Mark {
    rule: Escaped,
    file: Escaped,
    place: Place,
}

#[derive(PartialEq, Eq, Hash)]
enum Place {
    At(Span),
    Text(Escaped, Escaped),
    Anywhere,
}

impl Mark {
    pub(super) fn of(evidence: &Evidence) -> Self {
        let Evidence { rule, file, span, excerpt, detail, .. } = evidence.clone();
        let place = match span {
            // A model never says the same thing twice.
            _ if rule.as_str() == "rebuild.not-reworded" => Place::Anywhere,
            Some(span) if !detail.as_str().starts_with(IN_REBUILT) => Place::At(span),
            _ => Place::Text(excerpt, detail),
        };
        Self { rule, file, place }
    }
}
