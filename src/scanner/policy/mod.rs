//! Findings to verdict. Nothing else decides.

mod approval;
mod exception;
mod fail_on;
mod file;
mod judge;
mod lists;
mod redaction;
mod report;
pub mod review;
mod signatures;
mod source;
mod stored_evidence;
mod triage;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::approval::{Approval, Decided, Rejection, Ruling};
pub use self::fail_on::FailOn;
pub use self::file::PolicyFile;
pub use self::judge::{Judge, Waiver, WaiverKind};
pub use self::lists::{OriginPattern, Pattern};
pub use self::redaction::Secrets;
pub use self::report::{Evidence, Publication, Replaced, Report};
pub use self::source::PolicySource;
pub use self::triage::Triage;
use crate::skill::{Digest, Limits, RuleId, Rules, Severity};

const HOLD_AT: Severity = Severity::High;
const BLOCK_AT: Severity = Severity::Critical;

/// Raised on bytes that the operator has rejected.
pub const REJECTED: &RuleId = rule!("quarantine.rejected");

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    /// Nothing found stops it, and nothing was signed.
    Passed,
    Certified,
    Deferred,
    Held,
    Blocked,
}

impl Verdict {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// The worst finding decides. Lesser ones never add up, since that would punish a skill
    /// for being long and well documented.
    pub fn of(findings: &[Evidence]) -> Self {
        match findings.iter().filter(|it| it.stops()).map(|it| it.severity).max() {
            Some(worst) if worst >= BLOCK_AT => Self::Blocked,
            Some(_) => Self::Held,
            None => Self::Passed,
        }
    }

    pub fn is_success(self) -> bool {
        self <= Self::Certified
    }
}

/// All that a skill is judged by.
#[derive(Clone, Serialize)]
pub struct Policy {
    /// They have a digest of their own.
    #[serde(skip)]
    pub rules: Arc<Rules>,
    hold_at: Severity,
    block_at: Severity,
    limits: Limits,
    #[serde(skip_serializing_if = "PolicyFile::is_empty")]
    pub file: PolicyFile,
}

impl Policy {
    pub fn new(rules: Arc<Rules>, limits: Limits, file: PolicyFile) -> Self {
        Self { rules, hold_at: HOLD_AT, block_at: BLOCK_AT, limits, file }
    }

    /// Names this policy in a certificate.
    pub fn digest(&self) -> serde_json::Result<Digest> {
        Ok(Digest::of(&serde_json::to_vec(self)?))
    }
}

#[cfg(test)]
mod tests;
