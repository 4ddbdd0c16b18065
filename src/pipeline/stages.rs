//! Inspected, then rebuilt and inspected again, then signed.
//!
//! The fields are private and each type is made only from the one before, so no caller can
//! skip a stage or sign other bytes than those that were checked.

mod comparing;
mod judging;
mod publisher;
mod reviewing;
mod second_look;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;

use anyhow::Result;

pub(super) use self::judging::Whence;
use self::judging::brief;
use super::lifecycle::Traits;
use super::reply::{Identity, Reply};
use super::{Arrival, Pipeline};
use crate::attest::{Approved, Level, PrivateKey, Provenance, Rebuild, Signed};
use crate::policy::review::Review;
use crate::policy::{Approval, Judge, Report, Verdict, WaiverKind};
use crate::sandbox::{Job, Task};
use crate::skill::{
    Catalogue, Delivery, Digest, Escaped, FileLines, Finding, Origin, Publisher, SafePath,
    SkillName, Snapshot, Tree,
};

pub struct Inspected<'a> {
    pipeline: &'a Pipeline,
    source: Escaped,
    original: Option<(Snapshot, Digest)>,
    /// What it was inspected as.
    job: Job,
    whence: Whence,
    judge: Judge,
    publisher: Option<Publisher>,
    review: Option<Review>,
    reply: Reply,
}

/// Rebuilt bytes that a fresh worker has passed.
pub struct Cleared<'a> {
    pipeline: &'a Pipeline,
    name: SkillName,
    original: Digest,
    origin: Origin,
    policy: Digest,
    approval: Option<Approval>,
    /// What was found after the first inspection, none of which stops it.
    later: Vec<Finding>,
    tree: Tree,
    not_rebuilt: BTreeSet<SafePath>,
    level: Level,
    traits: Traits,
    report: Report,
}

impl<'a> Inspected<'a> {
    pub(super) fn new(
        pipeline: &'a Pipeline,
        job: Job,
        Arrival { source, snapshot }: Arrival,
        whence: Whence,
    ) -> io::Result<Self> {
        let policy = pipeline.policy();
        let (reply, original) = match snapshot {
            Ok(snapshot) => {
                let digest = snapshot.digest();
                (
                    Reply::briefed(pipeline, job, &brief(&policy), &snapshot)?,
                    Some((snapshot, digest)),
                )
            }
            Err(refusal) => {
                let mut reply = Reply::default();
                reply.findings.push(refusal.fatal());
                (reply, None)
            }
        };
        let digest = original.as_ref().map(|&(_, digest)| digest);
        let judge = Judge::new(policy, whence.origin(), digest);
        let mut this = Self {
            pipeline,
            source,
            original,
            job,
            whence,
            judge,
            publisher: None,
            review: None,
            reply,
        };
        this.apply_policy();
        this.check_publisher()?;
        Ok(this)
    }

    /// The members, if the drop is a collection, and the files that are in no package.
    pub(super) fn take_parts(&mut self) -> (Vec<Snapshot>, Option<Snapshot>) {
        (std::mem::take(&mut self.reply.members), self.reply.rest.take())
    }

    /// Findings can be added, and never taken away.
    pub(super) fn add(&mut self, finding: Finding) {
        self.reply.findings.push(finding);
    }

    /// Holds a skill whose name an earlier one of its collection has taken.
    pub fn claim_name(&mut self, taken: &mut HashSet<SkillName>) {
        let passes = self.passes();
        let name = self.identity().filter(|_| passes).map(|identity| identity.name.clone());
        if let Some(name) = name.and_then(|name| taken.replace(name)) {
            self.add(Finding::new("package.name-in-use").because(name));
        }
    }

    pub fn source(&self) -> &Escaped {
        &self.source
    }

    pub fn original(&self) -> Option<&Snapshot> {
        self.original.as_ref().map(|(snapshot, _)| snapshot)
    }

    pub fn digest(&self) -> Option<Digest> {
        self.original.as_ref().map(|&(_, digest)| digest)
    }

    pub fn identity(&self) -> Option<&Identity> {
        self.reply.identity.as_ref()
    }

    pub fn lines(&self) -> &[FileLines] {
        &self.reply.lines
    }

    /// Rebuilds the skill if policy lets it, and inspects the result in a fresh worker.
    pub fn rebuild(&self) -> Result<Result<Cleared<'a>, Report>> {
        let Job { task, delivery, .. } = self.job;
        let vouches = matches!(task, Task::Inspect { own: true });
        anyhow::ensure!(!vouches, "a skill that vouches for itself is never rebuilt");
        anyhow::ensure!(delivery == Delivery::Rebuilt, "what was only scanned is never rebuilt");
        let pipeline = self.pipeline;
        let (Some((original, digest)), Some(identity), true) =
            (&self.original, self.identity(), self.passes() && !self.awaits_review()?)
        else {
            return Ok(Err(self.report()));
        };

        let spent = self.review.as_ref().map(|review| review.usage).unwrap_or_default();
        let rebuilt = Reply::rebuilding(pipeline, &self.brief_for_rebuild(), original, spent)?;
        if !self.passes_with(&rebuilt.findings) {
            return Ok(Err(self.report_with(rebuilt.findings)));
        }
        if let Some(cause) = rebuilt.unavailable {
            let waiting_for = Some(cause.to_string().into());
            return Ok(Err(Report { verdict: Verdict::Deferred, waiting_for, ..self.report() }));
        }

        let snapshot = rebuilt.tree.to_snapshot(identity.name.as_str());
        let second = self.look_again(&snapshot)?;
        let mut later = rebuilt.findings;
        later.extend(self.news_in_rebuild(&second, rebuilt.tree.has_manifest()));
        later.extend(self.check_rebuild(pipeline.reword.is_some(), &rebuilt.not_rebuilt));
        let report = Report { removals: rebuilt.removals, ..self.draft(&later) };
        if !report.verdict.is_success() {
            return Ok(Err(self.reply.secrets.redact(report)));
        }

        let level = pipeline.level(rebuilt.rewording.unwrap_or_default());
        Ok(Ok(Cleared {
            pipeline,
            name: identity.name.clone(),
            original: *digest,
            origin: self.origin().clone(),
            policy: self.judge.policy().digest()?,
            approval: self.approval().cloned(),
            later,
            tree: rebuilt.tree,
            not_rebuilt: rebuilt.not_rebuilt,
            level,
            traits: second.traits,
            report: self.reply.secrets.redact(Report {
                capabilities: second.capabilities.into_iter().collect(),
                ..report
            }),
        }))
    }

    /// Judges a cleared skill again, with what was found `since`.
    pub(super) fn reconsider(
        &self,
        mut cleared: Cleared<'a>,
        since: Vec<Finding>,
    ) -> Result<Cleared<'a>, Box<Report>> {
        cleared.later.extend(since);
        let Report { verdict, findings, review, .. } = self.report_with(cleared.later.clone());
        cleared.report = Report { verdict, findings, review, ..cleared.report };
        if verdict.is_success() { Ok(cleared) } else { Err(Box::new(cleared.report)) }
    }
}

impl Cleared<'_> {
    pub fn name(&self) -> &SkillName {
        &self.name
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    pub fn not_rebuilt(&self) -> &BTreeSet<SafePath> {
        &self.not_rebuilt
    }

    pub fn level(&self) -> &Level {
        &self.level
    }

    pub fn report(&self) -> &Report {
        &self.report
    }

    pub(super) fn sign(self, key: &PrivateKey) -> Result<(Signed, Report)> {
        let mut removed = BTreeMap::new();
        for removal in &self.report.removals {
            *removed.entry(removal.carrier).or_default() += 1;
        }
        let waived = |by| -> BTreeSet<Escaped> {
            let findings = self.report.findings.iter();
            let waived = findings.filter(|it| it.waived.as_ref().is_some_and(|it| it.by == by));
            waived.map(|it| it.rule.clone()).collect()
        };
        let approval = self.approval.map(|Approval { id, decided, forced, .. }| Approved {
            id,
            time: decided.time,
            forced,
            rules: waived(WaiverKind::Approval),
        });
        let provenance = Provenance {
            original: self.original,
            origin: self.origin,
            publisher: self.report.publisher.clone(),
            rules: Catalogue::digest()?,
            policy: self.policy,
            sandboxed: self.pipeline.sandboxed,
            review: self.report.review.as_ref().map(Review::attestation),
            rebuild: Rebuild { level: self.level, removed },
            capabilities: self.report.capabilities.iter().cloned().collect(),
            approval,
            excepted: waived(WaiverKind::Exception),
        };
        let signed = Signed::new(self.name, self.tree, &self.not_rebuilt, provenance, key)?;
        Ok((signed, Report { verdict: Verdict::Certified, ..self.report }))
    }
}
