//! Applies one policy to one skill: the only place where a finding is weighed or waived.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::approval::FindingKey;
use super::{Approval, Evidence, Policy, Secrets};
use crate::skill::{Digest, Escaped, Finding, Origin, Severity};

/// Why a finding does not stop its skill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiver {
    pub by: WaiverKind,
    pub reason: Escaped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WaiverKind {
    Exception,
    Approval,
    Review,
}

impl fmt::Display for Waiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let by = match self.by {
            WaiverKind::Exception => "an exception",
            WaiverKind::Approval => "an approval",
            WaiverKind::Review => "model review",
        };
        write!(f, "waived by {by}: {}", self.reason)
    }
}

pub struct Judge {
    policy: Policy,
    /// Those of the policy's exceptions that are about this skill, by their place in it.
    exceptions: Vec<usize>,
    approval: Option<Approval>,
    /// Single findings that may pass, each up to the severity at which it was seen.
    granted: HashMap<FindingKey, (Severity, Waiver)>,
}

impl Judge {
    pub fn new(policy: Policy, origin: &Origin, original: Option<Digest>) -> Self {
        let all = policy.file.exceptions.iter().enumerate();
        let about = all.filter(|(_, exception)| exception.is_about(origin, original));
        let exceptions = about.map(|(index, _)| index).collect();
        Self { policy, exceptions, approval: None, granted: HashMap::new() }
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    pub fn approval(&self) -> Option<&Approval> {
        self.approval.as_ref()
    }

    pub fn apply_approval(&mut self, approval: Approval) {
        let waiver = Waiver { by: WaiverKind::Approval, reason: approval.decided.reason.clone() };
        self.waive(&approval.findings, &waiver);
        self.approval = Some(approval);
    }

    /// Lets these very findings pass, as a report shows them.
    pub fn waive(&mut self, findings: &[Evidence], waiver: &Waiver) {
        let grant = |it: &Evidence| (FindingKey::of(it), (it.severity, waiver.clone()));
        self.granted.extend(findings.iter().map(grant));
    }

    /// The worst first, and those that stop the skill before those that are waived.
    pub fn list(&self, findings: &[Finding], secrets: &Secrets) -> Vec<Evidence> {
        let mut list: Vec<_> = findings.iter().map(|it| self.weigh(it, secrets)).collect();
        list.sort_by_cached_key(|it| {
            (!it.stops(), Reverse(it.severity), it.file.clone(), it.span, it.rule.clone())
        });
        // Repeats use up the cap too, so folding them would hide that it was reached.
        let full = Evidence::at_the_cap(&list);
        list.dedup_by(|it, last| it == last && !full.contains(&(it.file.clone(), it.rule.clone())));
        list
    }

    /// `secrets` are those that reports star out, since an approval is of what was shown.
    pub fn weigh(&self, finding: &Finding, secrets: &Secrets) -> Evidence {
        let mut evidence = Evidence::new(finding, &self.policy.rules);
        let Some(rule) = self.policy.rules.get(&finding.rule) else { return evidence };
        let is_quoted = finding.mention && rule.quotable;
        if let Some(&severity) =
            self.policy.file.severity.get(rule.id.as_str()).filter(|_| !is_quoted)
            && severity != evidence.severity
            && (severity > evidence.severity || !finding.fatal)
        {
            evidence.default_severity = Some(std::mem::replace(&mut evidence.severity, severity));
        }
        if evidence.stops() && !finding.fatal {
            let mut exceptions = self.exceptions.iter().map(|&at| &self.policy.file.exceptions[at]);
            let excepted = || {
                let exception = exceptions.find(|it| it.covers(rule, evidence.severity))?;
                let reason = format!("{} (until {})", exception.reason, exception.expires).into();
                Some(Waiver { by: WaiverKind::Exception, reason })
            };
            evidence.waived = self.granted(&evidence, secrets).or_else(excepted);
        }
        evidence
    }

    fn granted(&self, evidence: &Evidence, secrets: &Secrets) -> Option<Waiver> {
        if self.granted.is_empty() {
            return None;
        }
        let mut shown = evidence.clone();
        for text in [&mut shown.excerpt, &mut shown.detail] {
            *text = secrets.conceal(text.as_str()).into();
        }
        let (seen_as, waiver) = self.granted.get(&FindingKey::of(&shown))?;
        (evidence.severity <= *seen_as).then(|| waiver.clone())
    }
}
