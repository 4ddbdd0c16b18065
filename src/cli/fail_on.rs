//! Which findings make `scan` and `verify` exit with 1.

use crate::policy::Evidence;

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
            Self::Blocked => finding.is_blocking_or_unfinished(),
        }
    }
}
