//! A skill at each stage, as the vault compares it with what it already holds.

use std::cmp::Reverse;

use super::{Cleared, Inspected};
use crate::pipeline::lifecycle::Candidate;
use crate::policy::{Report, Verdict};
use crate::skill::Finding;

impl Inspected<'_> {
    /// For a skill that was stopped on the way. Its original shows all that a rebuild could.
    pub(in crate::pipeline) fn candidate<'a>(&'a self, report: &'a Report) -> Candidate<'a> {
        Candidate { report, origin: self.origin(), traits: &self.reply.traits, rebuilt: None }
    }

    /// Adds findings to the report of a stopped skill.
    pub(in crate::pipeline) fn amend(&self, mut report: Report, more: &[Finding]) -> Report {
        report.findings.extend(more.iter().map(|finding| self.weigh(finding)));
        report.findings.sort_by_key(|it| (!it.stops(), Reverse(it.severity)));
        let verdict = report.verdict.max(Verdict::of(&report.findings));
        self.reply.secrets.redact(Report { verdict, ..report })
    }
}

impl Cleared<'_> {
    pub(in crate::pipeline) fn candidate(&self) -> Candidate<'_> {
        let Self { report, origin, traits, tree, .. } = self;
        Candidate { report, origin, traits, rebuilt: Some(tree.digest()) }
    }
}
