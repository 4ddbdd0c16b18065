//! Which findings fail a scan, a verification or a gate.

use super::{BLOCK_AT, Evidence, Report};
use crate::skill::{Rules, Stage};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum FailOn {
    /// Whatever the firewall would stop
    Held,
    /// Only what is blocked, or could not be checked
    Blocked,
}

impl FailOn {
    /// Under `--strict` a high finding blocks, so it fails whichever was chosen.
    pub fn unless_strict(self, strict: bool) -> Self {
        if strict { Self::Held } else { self }
    }

    pub fn fails(self, finding: &Evidence) -> bool {
        match self {
            Self::Held => finding.stops(),
            Self::Blocked => {
                let is_unchecked = finding.unfinished || finding.fatal;
                finding.stops() && (finding.severity >= BLOCK_AT || is_unchecked)
            }
        }
    }

    /// `accepted` says of each finding whether a baseline has it. A deferred review never passes.
    pub fn passes(self, report: &Report, accepted: &[bool]) -> bool {
        let fails = |(at, finding)| self.fails(finding) && accepted.get(at) != Some(&true);
        report.waiting_for.is_none() && !report.findings.iter().enumerate().any(fails)
    }

    /// For `verify`, which a line with no class fails whichever was chosen.
    pub fn fails_verification(self, finding: &Evidence, rules: &Rules) -> bool {
        let is_of_the_verifier =
            rules.get(&finding.rule).is_some_and(|it| it.stage == Stage::Verifier);
        self.fails(finding) || (finding.stops() && is_of_the_verifier)
    }
}
