//! What the policy and an approval make of one skill's findings.

use std::collections::BTreeSet;

use super::Inspection;
use crate::sandbox::tasks::Brief;
use crate::scanner::policy::{Evidence, Policy, Report, Triage, Verdict};
use crate::scanner::tasks::InspectReply;
use crate::skill::{Digest, Finding, Origin, RuleId, SafePath};

/// To approve one of these is to agree that the file is delivered without a rebuild.
const DELIVERED_AS_IT_IS: &[&RuleId] = &[
    rule!("rebuild.not-equivalent"),
    rule!("verifier.executable"),
    rule!("verifier.unknown-format"),
    rule!("carrier.hook"),
    rule!("carrier.server"),
    rule!("carrier.command-dispatch"),
    rule!("carrier.load-time-command"),
];

/// Where a skill came from. The members of a collection share its origin.
#[derive(Clone)]
pub struct DropOrigin {
    pub origin: RecordedOrigin,
    pub collection: Option<Digest>,
}

#[derive(Clone)]
pub enum RecordedOrigin {
    Known(Origin),
    /// The record cannot be read, and this finding holds the skill.
    Damaged(Finding),
}

impl From<Origin> for DropOrigin {
    fn from(origin: Origin) -> Self {
        Self { origin: RecordedOrigin::Known(origin), collection: None }
    }
}

impl DropOrigin {
    pub(super) fn origin(&self) -> &Origin {
        self.known().unwrap_or(&Origin::Local)
    }

    fn known(&self) -> Option<&Origin> {
        match &self.origin {
            RecordedOrigin::Known(origin) => Some(origin),
            RecordedOrigin::Damaged(_) => None,
        }
    }
}

pub(super) fn brief(policy: &Policy) -> Brief {
    Brief {
        own_hosts: policy.file.own_hosts.clone(),
        standings: policy.file.standing.clone(),
        wanted: Vec::new(),
    }
}

impl Inspection<'_> {
    pub fn origin(&self) -> &Origin {
        self.drop_origin.origin()
    }

    pub fn passes(&self) -> bool {
        self.passes_with(&[])
    }

    /// Whether nothing stops the skill, with what later stages found.
    pub fn passes_with(&self, later: &[Finding]) -> bool {
        !self.reply.findings.iter().chain(later).any(|finding| self.weigh(finding).stops())
    }

    pub fn report(&self) -> Report {
        self.report_with(&[])
    }

    /// The report, with what later stages found.
    pub fn report_with(&self, later: &[Finding]) -> Report {
        self.reply.secrets.redact(self.unredacted_report(later))
    }

    /// Raises what the policy has against the skill's origin and capabilities.
    pub(super) fn apply_policy(&mut self) {
        let file = &self.judge.policy().file;
        let origin = match &self.drop_origin.origin {
            RecordedOrigin::Known(origin) => file.check_origin(origin),
            RecordedOrigin::Damaged(damage) => Some(damage.clone().fatal()),
        };
        let reach = self.reply.capabilities.iter().filter_map(|it| file.check_capability(it));
        self.reply.findings.extend(origin.into_iter().chain(reach));
        self.reply.findings.extend(self.drop_origin.origin().suspicion());
    }

    pub(super) fn brief_for_rebuild(&self) -> Brief {
        let is_wanted = |it: &&Finding| it.rule.category() == "carrier" && !self.weigh(it).stops();
        let wanted = self.reply.findings.iter().filter(is_wanted).cloned().collect();
        Brief { wanted, ..brief(self.judge.policy()) }
    }

    /// What the policy has against a rebuild.
    pub(super) fn check_rebuild(
        &self,
        by_model: bool,
        not_rebuilt: &BTreeSet<SafePath>,
    ) -> Vec<Finding> {
        let mut faults = self.judge.policy().file.check_rebuild(by_model, not_rebuilt);
        let approved = self.judge.approval().map_or(&[][..], |approval| &approval.findings);
        // The operator has agreed already that this file is delivered as it is.
        let is_agreed = |fault: &Finding| {
            let mut about = approved.iter().filter(|it| it.file == fault.file);
            about.any(|it| DELIVERED_AS_IT_IS.contains(&&it.rule))
        };
        faults.retain(|fault| !is_agreed(fault));
        faults
    }

    pub(super) fn weigh(&self, finding: &Finding) -> Evidence {
        self.judge.weigh(finding, &self.reply.secrets)
    }

    /// A report that may still quote a credential.
    pub(super) fn unredacted_report(&self, later: &[Finding]) -> Report {
        let findings = [&self.reply.findings, later].concat();
        let InspectReply { acts, capabilities, signals, .. } = &self.reply;
        let mut evidence = self.judge.list(&findings, &self.reply.secrets);
        evidence.iter_mut().for_each(|it| it.explain_by(acts));
        self.with_review(Report {
            source: self.source.clone(),
            name: self.identity().map(|identity| identity.name.clone()),
            package: self.reply.package.clone(),
            digest: self.digest(),
            origin: self.drop_origin.known().cloned(),
            collection: self.drop_origin.collection,
            publisher: self.publisher.clone(),
            verdict: Verdict::of(&evidence),
            findings: evidence,
            acts: acts.iter().cloned().collect(),
            capabilities: capabilities.iter().cloned().collect(),
            triage: Triage::of(&findings, &self.judge.policy().rules, acts, capabilities, *signals),
            removals: Vec::new(),
            rebuild: None,
            review: None,
            waiting_for: None,
            unchanged: false,
            publication: None,
        })
    }
}
