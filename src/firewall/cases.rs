//! Sending a quarantined skill through again, and rejecting one.

use anyhow::{Result, ensure};

use super::vault::{Case, Event};
use super::{Firewall, Progress, Restored};
use crate::scanner::Arrival;
use crate::scanner::policy::{Report, Verdict};
use crate::skill::Scope;

impl Firewall {
    pub fn restore(&self, case: &Case) -> Result<Restored> {
        self.vault.layout().packed(case)?.restore(&self.scanner)
    }

    /// Records the operator's request, and certifies the case under today's rules and policy.
    pub fn retry(&self, case: &Case, on_report: impl FnMut(Report) -> Result<()>) -> Result<()> {
        case.check_open()?;
        ensure!(!case.in_place, "it is checked again each time that an agent would load it");
        let original = self.restore(case)?;
        self.vault.lock()?.record(case.entry(Event::Retried, ""))?;
        self.certify_case(case, original, on_report)
    }

    /// Sends the case's original through every stage, as if it had just been dropped.
    pub fn certify_case(
        &self,
        case: &Case,
        Restored { snapshot, source, origin }: Restored,
        mut on_report: impl FnMut(Report) -> Result<()>,
    ) -> Result<()> {
        let mut was_split = true;
        let drop = Arrival { source, snapshot: Ok(snapshot) };
        self.certify_from(drop, origin, &mut Progress::default(), |report| {
            was_split &= report.digest != case.report.digest && report.verdict != Verdict::Deferred;
            on_report(report)
        })?;
        // It proved to be a collection, and each member now has a verdict of its own.
        if was_split { self.vault.release_case(&case.report) } else { Ok(()) }
    }

    /// Says whether the skill was in service.
    pub fn reject(&self, case: &Case, reason: &str) -> Result<bool> {
        // What cannot be opened is rejected all the same, by the digest of its wrapping alone.
        let skill =
            self.restore(case).and_then(|restored| self.inspect_restored(restored, Scope::OneUnit));
        let content = skill.ok().and_then(|skill| Some(skill.identity()?.content_digest));
        self.vault.reject(case, content, reason)
    }
}
