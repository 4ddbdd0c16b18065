//! Model review as a stage: after inspection, and again after a rebuild that reworded the skill.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::Inspection;
use crate::scanner::policy::review::{Review, ReviewOutcome};
use crate::scanner::policy::{Evidence, Report, Triage, Verdict, Waiver, WaiverKind};
use crate::scanner::review::{self, Conclusion};
use crate::scanner::tasks::InspectReply;
use crate::skill::{RuleId, Snapshot, Usage};

impl Inspection<'_> {
    /// Has models review the package, if any are configured and they have not yet.
    pub fn review(&mut self) -> Result<()> {
        let Some(panel) = self.scanner.panel.as_ref().filter(|_| self.review.is_none()) else {
            return Ok(());
        };
        let inspected = self.report();
        if let Some(review) = panel.without_models(&inspected) {
            self.review = Some(review);
            return Ok(());
        }
        // Where the operator has waived the fast path's finding, the models are asked after all.
        if let Some(review) = panel.by_fast_path(&inspected)
            && let Some(finding) = review::finding(review.outcome)
            && self.weigh(&finding).stops()
        {
            self.add(finding);
            self.review = Some(review);
            return Ok(());
        }
        let skill = self.original().context("a skill with a name has bytes")?;
        let rules = &self.judge.policy().rules;
        let Conclusion { review, cleared } =
            self.scanner.review(panel, rules, skill, self.mode, &inspected, Usage::default())?;
        self.clear(&cleared);
        self.reply.findings.extend(review::finding(review.outcome));
        self.review = Some(review);
        Ok(())
    }

    /// Has models review a reworded skill, if they reviewed its original or it has become
    /// suspicious. It can stop the skill, but clears nothing. `found` is its inspection.
    pub(super) fn review_reworded(
        &self,
        reworded: &Snapshot,
        found: &InspectReply,
        spent: Usage,
    ) -> Result<Option<Review>> {
        let (Some(panel), Some(first)) = (&self.scanner.panel, &self.review) else {
            return Ok(None);
        };
        let rules = &self.judge.policy().rules;
        let triage =
            Triage::of(&found.findings, rules, &found.acts, &found.capabilities, found.signals);
        if first.questions.is_none() && !triage.suspicious {
            return Ok(None);
        }
        let findings = self.judge.list(&found.findings, &self.reply.secrets);
        let acts = found.acts.iter().cloned().collect();
        let inspected =
            self.reply.secrets.redact(Report { findings, acts, triage, ..self.report() });
        let second =
            self.scanner.review(panel, rules, reworded, self.mode, &inspected, spent)?.review;
        let Review { inspection, cleared, usage, .. } = first.clone();
        Ok(Some(Review { inspection, cleared, usage: usage + second.usage, ..second }))
    }

    /// Whether `review` would do more than note that none is needed.
    pub fn needs_review(&self) -> bool {
        let panel = self.scanner.panel.as_ref();
        panel.is_some_and(|panel| panel.without_models(&self.report()).is_none())
    }

    /// For another inspection of a certified original: what its review cleared stays so.
    pub(super) fn clear_again(&mut self, cleared: &BTreeSet<RuleId>) {
        let mut findings = self.report().findings;
        findings.retain(|it| cleared.contains(&it.rule) && review::may_clear(it));
        self.clear(&findings);
    }

    fn clear(&mut self, findings: &[Evidence]) {
        let reason = "the models saw this finding, and found the skill safe".into();
        self.judge.waive(findings, &Waiver { by: WaiverKind::Review, reason });
    }

    pub(super) fn review_is_deferred(&self) -> bool {
        self.review.as_ref().is_some_and(|review| review.outcome == ReviewOutcome::Deferred)
    }

    pub(super) fn with_review(&self, report: Report) -> Report {
        with_review(self.review.clone(), report)
    }
}

pub(super) fn with_review(review: Option<Review>, mut report: Report) -> Report {
    let Some(review) = review else { return report };
    if review.outcome == ReviewOutcome::Deferred && report.verdict != Verdict::Blocked {
        report.verdict = Verdict::Deferred;
        report.waiting_for = review.fault.clone();
    }
    Report { review: Some(review::advise(review, &report)), ..report }
}
