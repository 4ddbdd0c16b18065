//! Inspected, then rebuilt and inspected again, then signed.
//!
//! The fields are private and each type is made only from the one before, so no caller can
//! skip a stage or sign other bytes than those that were checked.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;

use anyhow::Result;

use super::Pipeline;
use super::reply::{Identity, Reply};
use crate::attest::{Level, PrivateKey, Provenance, Rebuild, Signed};
use crate::policy::{Evidence, Report, Triage, Verdict};
use crate::sandbox::Task;
use crate::skill::{
    Catalogue, Digest, Escaped, FileLines, Finding, Origin, SafePath, SkillName, Snapshot, Tree,
};

pub struct Inspected<'a> {
    pipeline: &'a Pipeline,
    source: Escaped,
    original: Option<(Snapshot, Digest)>,
    /// The author's suppressions were honoured, so this must go no further.
    own: bool,
    reply: Reply,
}

/// Rebuilt bytes that a fresh worker has passed.
pub struct Cleared<'a> {
    pipeline: &'a Pipeline,
    name: SkillName,
    original: Digest,
    tree: Tree,
    not_rebuilt: BTreeSet<SafePath>,
    level: Level,
    report: Report,
}

impl<'a> Inspected<'a> {
    /// Also returns the members, if the drop proves to be a collection.
    pub(super) fn new(
        pipeline: &'a Pipeline,
        source: Escaped,
        snapshot: Result<Snapshot, Finding>,
        own: bool,
    ) -> io::Result<(Self, Vec<Snapshot>)> {
        let mut this = Self { pipeline, source, original: None, own, reply: Reply::default() };
        match snapshot {
            Ok(snapshot) => {
                this.reply = Reply::of(pipeline, Task::Inspect { own }, &snapshot)?;
                let digest = snapshot.digest();
                this.original = Some((snapshot, digest));
            }
            Err(refusal) => this.add(refusal),
        }
        let members = std::mem::take(&mut this.reply.members);
        Ok((this, members))
    }

    /// Findings can be added, and never taken away.
    pub(super) fn add(&mut self, finding: Finding) {
        self.reply.findings.push(finding);
    }

    /// Holds a skill whose name an earlier one of its collection has taken.
    pub fn claim_name(&mut self, taken: &mut HashSet<SkillName>) {
        let passes = self.pipeline.policy.judge(&self.reply.findings).is_success();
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

    pub fn identity(&self) -> Option<&Identity> {
        self.reply.identity.as_ref()
    }

    pub fn lines(&self) -> &[FileLines] {
        &self.reply.lines
    }

    pub fn report(&self) -> Report {
        self.report_with(Vec::new())
    }

    /// The report, with what later stages found.
    pub(super) fn report_with(&self, later: Vec<Finding>) -> Report {
        self.reply.secrets.redact(self.draft(later))
    }

    /// A report that may still quote a credential.
    fn draft(&self, later: Vec<Finding>) -> Report {
        let findings = [self.reply.findings.clone(), later].concat();
        let signals = self.reply.signals.unwrap_or_default();
        Report {
            source: self.source.clone(),
            name: self.identity().map(|identity| identity.name.clone()),
            digest: self.original.as_ref().map(|&(_, digest)| digest),
            verdict: self.pipeline.policy.judge(&findings),
            findings: Evidence::list(&findings),
            capabilities: self.reply.capabilities.iter().cloned().collect(),
            triage: Triage::of(&findings, &self.reply.capabilities, signals),
            removals: Vec::new(),
            waiting_for: None,
        }
    }

    /// Rebuilds the skill if policy lets it, and inspects the result in a fresh worker.
    pub fn rebuild(&self) -> Result<Result<Cleared<'a>, Report>> {
        anyhow::ensure!(!self.own, "a skill that vouches for itself is never rebuilt");
        let pipeline = self.pipeline;
        let passes = |findings: &[Finding]| pipeline.policy.judge(findings).is_success();
        let (Some((original, digest)), Some(identity), true) =
            (&self.original, self.identity(), passes(&self.reply.findings))
        else {
            return Ok(Err(self.report()));
        };

        let task = Task::Rebuild { reword: pipeline.model.is_some() };
        let rebuilt = Reply::of(pipeline, task, original)?;
        if !passes(&rebuilt.findings) {
            return Ok(Err(self.report_with(rebuilt.findings)));
        }
        if let Some(cause) = rebuilt.unavailable {
            let waiting_for = Some(cause.to_string().into());
            return Ok(Err(Report { verdict: Verdict::Deferred, waiting_for, ..self.report() }));
        }

        let snapshot = rebuilt.tree.to_snapshot(identity.name.as_str());
        let second = Reply::of(pipeline, Task::Inspect { own: false }, &snapshot)?;
        let faults = self.faults_of_rebuild(&second, &rebuilt.tree);
        if !faults.is_empty() {
            let report = Report { removals: rebuilt.removals, ..self.draft(faults) };
            return Ok(Err(self.reply.secrets.redact(report)));
        }

        let level = pipeline.model.as_ref().map_or(Level::Structural, |client| Level::Model {
            model: client.model().into(),
            sentences: rebuilt.rewording.unwrap_or_default(),
        });
        Ok(Ok(Cleared {
            pipeline,
            name: identity.name.clone(),
            original: *digest,
            tree: rebuilt.tree,
            not_rebuilt: rebuilt.not_rebuilt,
            level,
            report: self.reply.secrets.redact(Report {
                capabilities: second.capabilities.into_iter().collect(),
                removals: rebuilt.removals,
                ..self.draft(rebuilt.findings)
            }),
        }))
    }

    /// What stops a rebuilt `tree`, given a fresh worker's inspection of it.
    pub(super) fn faults_of_rebuild(&self, inspection: &Reply, tree: &Tree) -> Vec<Finding> {
        let stops = |finding: &&Finding| {
            !self.pipeline.policy.judge(std::slice::from_ref(finding)).is_success()
        };
        let mut faults: Vec<Finding> = inspection
            .findings
            .iter()
            .filter(stops)
            .map(|finding| {
                let cause = format!("in the rebuilt skill {}", finding.detail);
                finding.clone().because(cause.trim_end())
            })
            .collect();
        let added = inspection.capabilities.difference(&self.reply.capabilities);
        faults.extend(added.map(|new| Finding::new("rebuild.new-capability").because(new)));

        let name = |reply: &Reply| reply.identity.as_ref().map(|identity| identity.name.clone());
        if faults.is_empty() && (name(inspection) != name(&self.reply) || !tree.has_manifest()) {
            faults.push(Finding::new("worker.failed").because("the rebuild is not the same skill"));
        }
        faults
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

    pub(super) fn sign(self, origin: Origin, key: &PrivateKey) -> Result<(Signed, Report)> {
        let mut removed = BTreeMap::new();
        for removal in &self.report.removals {
            *removed.entry(removal.carrier).or_default() += 1;
        }
        let provenance = Provenance {
            original: self.original,
            origin,
            rules: Catalogue::digest()?,
            policy: self.pipeline.policy.digest()?,
            sandboxed: self.pipeline.sandboxed,
            rebuild: Rebuild { level: self.level, removed },
            capabilities: self.report.capabilities.iter().cloned().collect(),
        };
        let signed = Signed::new(self.name, self.tree, &self.not_rebuilt, provenance, key)?;
        Ok((signed, Report { verdict: Verdict::Certified, ..self.report }))
    }
}
