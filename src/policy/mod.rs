//! Findings to verdict. Nothing else decides.

mod redaction;
mod report;
mod triage;

use serde::{Deserialize, Serialize};

pub use self::redaction::Secrets;
pub use self::report::{Evidence, Report};
pub use self::triage::Triage;
use crate::skill::{Digest, Finding, Limits, Severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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
        match self {
            Self::Passed => "passed",
            Self::Certified => "certified",
            Self::Deferred => "deferred",
            Self::Held => "held",
            Self::Blocked => "blocked",
        }
    }

    pub fn is_success(self) -> bool {
        self <= Self::Certified
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Policy {
    hold_at: Severity,
    block_at: Severity,
    pub limits: Limits,
}

impl Policy {
    pub fn new(limits: Limits) -> Self {
        Self { hold_at: Severity::High, block_at: Severity::Critical, limits }
    }

    /// The worst finding decides. Lesser ones never add up, since that would punish a skill
    /// for being long and well documented.
    pub fn judge(&self, findings: &[Finding]) -> Verdict {
        match findings.iter().map(Finding::severity).max() {
            Some(worst) if worst >= self.block_at => Verdict::Blocked,
            Some(worst) if worst >= self.hold_at => Verdict::Held,
            _ => Verdict::Passed,
        }
    }

    /// Names this policy in a certificate.
    pub fn digest(&self) -> serde_json::Result<Digest> {
        Ok(Digest::of(&serde_json::to_vec(self)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skill::Catalogue;

    fn verdict(rules: &[&str]) -> Verdict {
        let findings: Vec<_> = rules.iter().map(|rule| Finding::new(rule)).collect();
        Policy::new(Limits::default()).judge(&findings)
    }

    #[test]
    fn the_worst_finding_decides() {
        assert_eq!(verdict(&[]), Verdict::Passed);
        assert_eq!(verdict(&["worker.failed"; 500]), Verdict::Held);
        assert_eq!(verdict(&["worker.failed", "package.traversal"]), Verdict::Blocked);
        assert_eq!(verdict(&["no.such-rule"]), Verdict::Blocked);
    }

    #[test]
    fn no_unfinished_check_passes() {
        for rule in Catalogue::builtin().rules().iter().filter(|rule| rule.unfinished) {
            assert!(!rule.quotable && !verdict(&[&rule.id]).is_success(), "{}", rule.id);
        }
    }
}
