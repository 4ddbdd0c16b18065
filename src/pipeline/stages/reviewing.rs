//! Where model review stands in the way of a skill: after inspection, before the rebuild.

use anyhow::{Context, Result, ensure};

use super::Inspected;
use crate::attest::Certificate;
use crate::policy::review::Outcome;
use crate::policy::{Evidence, Report, Verdict, Waiver, WaiverKind};
use crate::review::{self, Conclusion};
use crate::sandbox::{Job, Task};

impl Inspected<'_> {
    /// Puts the skill before the panel, if there is one. Call it once the operator's rulings are
    /// known, since a skill that is still blocked costs no call.
    pub fn review(&mut self) -> Result<()> {
        let Some(panel) = self.pipeline.panel.as_ref().filter(|_| self.review.is_none()) else {
            return Ok(());
        };
        let inspected = self.report();
        if let Some(review) = panel.excuse(&inspected) {
            self.review = Some(review);
            return Ok(());
        }
        // Where the operator has waived the fast path's word, the models are asked after all.
        if let Some(review) = panel.cut_short(&inspected)
            && let Some(finding) = review::finding(review.outcome)
            && self.weigh(&finding).stops()
        {
            self.add(finding);
            self.review = Some(review);
            return Ok(());
        }
        let skill = self.original().context("a skill with a name has bytes")?;
        let job = Job { task: Task::Review, ..self.job };
        let Conclusion { review, cleared } = self
            .pipeline
            .review(panel, &job, &inspected, skill)
            .context("cannot start a worker")?;
        self.clear(&cleared);
        self.reply.findings.extend(review::finding(review.outcome));
        self.review = Some(review);
        Ok(())
    }

    /// Whether `review` would do more than excuse it.
    pub fn is_up_for_review(&self) -> bool {
        self.pipeline.panel.as_ref().is_some_and(|panel| panel.excuse(&self.report()).is_none())
    }

    /// For a second inspection of the original of `certificate`: what was cleared stays so.
    pub(super) fn heed_review(&mut self, certificate: &Certificate) {
        let Some(review) = &certificate.provenance.review else { return };
        let mut findings = self.report().findings;
        findings.retain(|it| review.cleared.contains(&it.rule) && review::may_clear(it));
        self.clear(&findings);
    }

    fn clear(&mut self, findings: &[Evidence]) {
        let reason = "the models saw this finding, and found the skill safe".into();
        self.judge.waive(findings, &Waiver { by: WaiverKind::Review, reason });
    }

    pub(super) fn awaits_review(&self) -> Result<bool> {
        let is_skipped = self.pipeline.panel.is_some() && self.review.is_none();
        ensure!(!is_skipped, "a skill is never rebuilt before its review");
        Ok(self.review.as_ref().is_some_and(|review| review.outcome == Outcome::Deferred))
    }

    pub(super) fn with_review(&self, mut report: Report) -> Report {
        let Some(review) = self.review.clone() else { return report };
        if review.outcome == Outcome::Deferred && report.verdict != Verdict::Blocked {
            (report.verdict, report.waiting_for) = (Verdict::Deferred, review.fault.clone());
        }
        Report { review: Some(review::advise(review, &report)), ..report }
    }
}
