//! From a reviewed skill to rebuilt bytes that have passed an inspection of their own.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Deref;

use anyhow::Result;

use super::reviewing::with_review;
use super::{Inspection, Traits};
use crate::sandbox::tasks::Rebuild;
use crate::scanner::policy::{Approval, Report, Verdict};
use crate::scanner::review;
use crate::scanner::tasks::RebuildReply;
use crate::skill::{
    Digest, Finding, Origin, RebuildLevel, SafePath, Severity, SkillName, Tree, is_a_plugin,
};

/// An inspected skill whose model review, if it needs one, is over.
pub struct Reviewed<'a>(pub(super) Inspection<'a>);

/// What came of a step that can stop a skill.
pub enum Judged<T> {
    Passed(T),
    Stopped(Box<Report>),
}

impl<T> From<Report> for Judged<T> {
    fn from(stopped: Report) -> Self {
        Self::Stopped(Box::new(stopped))
    }
}

impl Judged<Cleared> {
    pub fn report(&self) -> &Report {
        match self {
            Self::Passed(cleared) => cleared.report(),
            Self::Stopped(report) => report,
        }
    }
}

/// Rebuilt bytes that a fresh worker has passed: the only thing that can be signed.
pub struct Cleared {
    name: SkillName,
    tree: Tree,
    record: Box<ClearanceRecord>,
    /// What was found after the first inspection, none of which stops it.
    later: Vec<Finding>,
}

/// How a skill came to be cleared, for its certificate.
pub struct ClearanceRecord {
    pub original: Digest,
    pub origin: Origin,
    pub rules: Digest,
    pub policy: Digest,
    pub sandboxed: bool,
    pub approval: Option<Approval>,
    pub level: RebuildLevel,
    pub not_rebuilt: BTreeSet<SafePath>,
    /// Those of the rebuilt bytes.
    pub traits: Traits,
    pub report: Report,
}

impl Reviewed<'_> {
    /// Rebuilds the skill if policy lets it, and inspects the result in a fresh worker.
    pub fn rebuild(&self) -> Result<Judged<Cleared>> {
        let (Some((original, digest)), Some(identity), true) =
            (&self.original, self.identity(), self.passes() && !self.review_is_deferred())
        else {
            return Ok(self.report().into());
        };
        let scanner = self.scanner;
        let policy = self.judge.policy();

        let skill = Cow::Borrowed(original);
        let counts =
            |it: &&Finding| scanner.reword.is_some() && self.weigh(it).severity > Severity::Note;
        let found = self.reply.findings.iter().filter(counts).cloned().collect();
        let task =
            Rebuild { skill, brief: self.brief_for_rebuild(), reword: scanner.reword, found };
        let spent = self.review.as_ref().map(|review| review.usage).unwrap_or_default();
        let mut rebuilt = RebuildReply::of(scanner, &policy.rules, task, &identity.name, spent)?;
        if !self.passes_with(&rebuilt.findings) {
            return Ok(self.report_with(&rebuilt.findings).into());
        }
        if let Some(cause) = rebuilt.unavailable {
            let waiting_for = Some(cause.to_string().into());
            return Ok(Report { verdict: Verdict::Deferred, waiting_for, ..self.report() }.into());
        }

        let second = rebuilt.tree.lend(identity.name.as_str(), |it| self.inspect_rebuilt(it))?;
        let mut later = rebuilt.findings;
        let has_manifest = match &self.reply.package {
            Some(_) => is_a_plugin(rebuilt.tree.files().keys()),
            None => rebuilt.tree.has_manifest(),
        };
        later.extend(self.new_in_rebuild(&second, has_manifest));
        let level = scanner.rebuild_level(rebuilt.rewording, rebuilt.gate);
        later.extend(self.check_rebuild(level.is_by_model(), &rebuilt.not_rebuilt));
        // What the models judged was not this text.
        let mut last_review = None;
        if rebuilt.rewording.reworded > 0 && self.passes_with(&later) {
            let review = |it: &_| self.review_reworded(it, &second, rebuilt.spent);
            last_review = rebuilt.tree.lend(identity.name.as_str(), review)?;
            let finding = last_review.as_ref().and_then(|it| review::finding(it.outcome));
            later.extend(finding.filter(|it| !self.reply.findings.contains(it)));
        }
        let rebuild = scanner.reword.map(|_| level.clone());
        let report =
            Report { removals: rebuilt.removals, rebuild, ..self.unredacted_report(&later) };
        let report = with_review(last_review, report);
        if !report.verdict.is_success() {
            return Ok(self.reply.secrets.redact(report).into());
        }

        let acts = second.acts.into_iter().collect();
        let capabilities = second.capabilities.into_iter().collect();
        let record = Box::new(ClearanceRecord {
            original: *digest,
            origin: self.origin().clone(),
            rules: policy.rules.digest()?,
            policy: policy.digest()?,
            sandboxed: scanner.sandboxed,
            approval: self.judge.approval().cloned(),
            level,
            not_rebuilt: rebuilt.not_rebuilt,
            traits: second.traits,
            report: self.reply.secrets.redact(Report { acts, capabilities, ..report }),
        });
        Ok(Judged::Passed(Cleared {
            name: identity.name.clone(),
            tree: rebuilt.tree,
            record,
            later,
        }))
    }

    /// Judges a cleared skill again, with what was found `since`.
    pub fn reconsider(&self, mut cleared: Cleared, since: Vec<Finding>) -> Judged<Cleared> {
        cleared.later.extend(since);
        let Report { verdict, findings, .. } = self.report_with(&cleared.later);
        let report = Report { verdict, findings, ..cleared.record.report };
        cleared.record.report = with_review(report.review.clone(), report);
        if verdict.is_success() { Judged::Passed(cleared) } else { cleared.record.report.into() }
    }

    /// Adds findings to the report of a stopped skill.
    pub fn amend(&self, mut report: Report, more: &[Finding]) -> Report {
        report.findings.extend(more.iter().map(|finding| self.weigh(finding)));
        report.findings.sort_by_key(|it| (!it.stops(), Reverse(it.severity)));
        let verdict = report.verdict.max(Verdict::of(&report.findings));
        self.reply.secrets.redact(Report { verdict, ..report })
    }

    /// Those of the original, which shows all that a rebuild of it could.
    pub fn traits(&self) -> &Traits {
        &self.reply.traits
    }
}

impl<'a> Deref for Reviewed<'a> {
    type Target = Inspection<'a>;

    fn deref(&self) -> &Inspection<'a> {
        &self.0
    }
}

impl Cleared {
    pub fn name(&self) -> &SkillName {
        &self.name
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    pub fn record(&self) -> &ClearanceRecord {
        &self.record
    }

    pub fn report(&self) -> &Report {
        &self.record.report
    }

    pub fn into_parts(self) -> (SkillName, Tree, ClearanceRecord) {
        (self.name, self.tree, *self.record)
    }
}
