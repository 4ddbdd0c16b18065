//! What the policy and the operator's rulings make of one skill's findings.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Inspected;
use crate::policy::{
    Approval, Evidence, Policy, REJECTED, Rejection, Report, Ruling, Triage, Verdict,
};
use crate::sandbox::Brief;
use crate::skill::{Digest, Finding, Origin, SafePath};
use crate::vault::Vault;

const DELIVERED_AS_IT_IS: &[&str] = &[
    "rebuild.not-equivalent",
    "verifier.executable",
    "verifier.unknown-format",
    "carrier.hook",
    "carrier.server",
    "carrier.command-dispatch",
    "carrier.load-time-command",
];

/// Where a skill came from. The members of a collection share its origin.
#[derive(Clone)]
pub struct Whence {
    /// Or the finding that holds the skill because the record is damaged.
    pub origin: Result<Origin, Finding>,
    pub collection: Option<Digest>,
}

impl From<Origin> for Whence {
    fn from(origin: Origin) -> Self {
        Self { origin: Ok(origin), collection: None }
    }
}

impl Whence {
    pub(super) fn origin(&self) -> &Origin {
        self.origin.as_ref().unwrap_or(&Origin::Local)
    }
}

pub(super) fn brief(policy: &Policy) -> Brief {
    Brief { own_hosts: policy.file.own_hosts.clone(), wanted: Vec::new() }
}

impl Inspected<'_> {
    pub fn origin(&self) -> &Origin {
        self.whence.origin()
    }

    pub fn approval(&self) -> Option<&Approval> {
        self.judge.approval()
    }

    pub fn passes(&self) -> bool {
        self.passes_with(&[])
    }

    /// Whether nothing stops the skill, with what later stages found.
    pub fn passes_with(&self, later: &[Finding]) -> bool {
        !self.reply.findings.iter().chain(later).any(|finding| self.weigh(finding).stops())
    }

    pub fn report(&self) -> Report {
        self.report_with(Vec::new())
    }

    /// The report, with what later stages found.
    pub(in crate::pipeline) fn report_with(&self, later: Vec<Finding>) -> Report {
        self.reply.secrets.redact(self.draft(&later))
    }

    /// Applies the operator's word on these bytes, if there is one. Only a vault keeps those.
    pub(in crate::pipeline) fn heed_ruling(&mut self, vault: &Vault) -> Result<()> {
        let Some(digest) = self.digest() else { return Ok(()) };
        let (rulings, identity) = (vault.layout().rulings(), self.identity());
        let ruling = match (rulings.on(digest)?, identity) {
            // The same files in another wrapping stay rejected. An approval never carries over,
            // since this digest is only a worker's word.
            (None, Some(identity)) => {
                rulings.on(identity.content_digest)?.filter(|it| matches!(it, Ruling::Rejected(_)))
            }
            (ruling, _) => ruling,
        };
        match ruling {
            Some(Ruling::Approved(approval))
                if approval.original == digest
                    && identity.is_some_and(|identity| identity.name == approval.name) =>
            {
                self.judge.heed(approval);
            }
            // To refuse a copy of a certified skill is no judgement on that skill.
            Some(Ruling::Rejected(Rejection { original: Some(copy), .. }))
                if copy != digest && self.is_in_good_standing(vault)? => {}
            Some(Ruling::Rejected(Rejection { decided, .. })) => {
                let cause = format!("at {:.0}: {}", decided.time, decided.reason);
                self.add(Finding::new(REJECTED).because(cause).fatal());
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether the vault has certified this very original, and has not taken it out.
    fn is_in_good_standing(&self, vault: &Vault) -> Result<bool> {
        let Some(identity) = self.identity() else { return Ok(false) };
        let versions = vault.layout().versions();
        let history = versions.of(&identity.name)?;
        match history.iter().rfind(|it| Some(it.certificate.provenance.original) == self.digest()) {
            Some(kept) => Ok(versions.ending(kept)?.is_none()),
            None => Ok(false),
        }
    }

    /// Raises what the policy has against the skill's origin and capabilities.
    pub(super) fn apply_policy(&mut self) {
        let file = &self.judge.policy().file;
        let origin = match &self.whence.origin {
            Ok(origin) => file.check_origin(origin),
            Err(damage) => Some(damage.clone().fatal()),
        };
        let reach = self.reply.capabilities.iter().filter_map(|it| file.check_capability(it));
        self.reply.findings.extend(origin.into_iter().chain(reach));
        self.reply.findings.extend(self.whence.origin().suspicion());
    }

    pub(super) fn brief_for_rebuild(&self) -> Brief {
        let is_wanted = |it: &&Finding| it.rule.starts_with("carrier.") && !self.weigh(it).stops();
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
        let approved = self.approval().map_or(&[][..], |approval| &approval.findings);
        // The operator has agreed already that this file is delivered as it is.
        let is_agreed = |fault: &Finding| {
            let mut about = approved.iter().filter(|it| it.file == fault.file);
            about.any(|it| DELIVERED_AS_IT_IS.contains(&it.rule.as_str()))
        };
        faults.retain(|fault| !is_agreed(fault));
        faults
    }

    pub(super) fn weigh(&self, finding: &Finding) -> Evidence {
        self.judge.weigh(finding, &self.reply.secrets)
    }

    /// A report that may still quote a credential.
    pub(super) fn draft(&self, later: &[Finding]) -> Report {
        let findings = [&self.reply.findings, later].concat();
        let evidence = self.judge.list(&findings, &self.reply.secrets);
        let signals = self.reply.signals.unwrap_or_default();
        self.with_review(Report {
            source: self.source.clone(),
            name: self.identity().map(|identity| identity.name.clone()),
            package: self.reply.package.clone(),
            digest: self.digest(),
            origin: self.whence.origin.clone().ok(),
            collection: self.whence.collection,
            publisher: self.publisher.clone(),
            verdict: Verdict::of(&evidence),
            findings: evidence,
            capabilities: self.reply.capabilities.iter().cloned().collect(),
            triage: Triage::of(&findings, &self.reply.capabilities, signals),
            removals: Vec::new(),
            review: None,
            waiting_for: None,
            unchanged: false,
        })
    }
}
