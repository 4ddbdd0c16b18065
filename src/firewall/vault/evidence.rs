//! Quarantining what is about to be taken out of the certified volume.

use super::Lock;
use crate::scanner::policy::Report;
use crate::skill::{Escaped, Snapshot};

impl Lock<'_> {
    /// Gives the case's id. A full quarantine is no reason to leave a skill in service, so a
    /// failure is only logged.
    pub fn set_aside(&self, report: &Report, original: Option<&Snapshot>) -> Option<Escaped> {
        let failed = |error: &anyhow::Error| {
            let error = Escaped::from(format!("{error:#}"));
            tracing::error!(skill = %report.label(), "cannot write to quarantine: {error}");
        };
        self.layout().quarantine().admit(report, original).inspect_err(failed).ok()
    }
}
