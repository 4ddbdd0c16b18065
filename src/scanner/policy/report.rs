//! A verdict with its reasons, as it is printed and stored.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::review::Review;
use super::{HOLD_AT, Triage, Verdict, Waiver};
use crate::skill::{
    Act, Capability, Digest, Escaped, Finding, MAX_FINDINGS_OF_A_RULE_IN_A_FILE, Origin,
    PackageInfo, Publisher, RebuildLevel, Removal, RuleId, Rules, Seen, Severity, SkillName, Span,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The drop's name or path. A skill in a collection reads `drop.zip!/folder`.
    pub source: Escaped,
    /// Absent where the package could not be opened.
    pub name: Option<SkillName>,
    /// Absent for a skill.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub package: Option<PackageInfo>,
    /// Of the original. Absent where it could not be read.
    pub digest: Option<Digest>,
    /// Absent where its record is damaged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// The digest of the drop that the skill was a member of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collection: Option<Digest>,
    /// The trusted publisher whose signature covers the original.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub publisher: Option<Publisher>,
    pub verdict: Verdict,
    /// The worst first.
    pub findings: Vec<Evidence>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub acts: Vec<Act>,
    pub capabilities: Vec<Capability>,
    pub triage: Triage,
    /// Absent where no reviewer is configured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<Review>,
    pub removals: Vec<Removal>,
    /// Only for a skill that has just been rebuilt at the model level.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rebuild: Option<RebuildLevel>,
    /// Why a deferred skill waits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiting_for: Option<Escaped>,
    /// These bytes were in service already, so nothing was done.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unchanged: bool,
    /// Only for a skill that has just been put in service.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub publication: Option<Publication>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Publication {
    /// Its number in the skill's history.
    pub version: u32,
    /// Absent if no skill of that name was in service.
    pub replaces: Option<Replaced>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replaced {
    pub version: u32,
    pub origin: Origin,
}

impl Report {
    /// What to call the skill, opened or not.
    pub fn label(&self) -> &str {
        self.name.as_ref().map_or(self.source.as_str(), SkillName::as_str)
    }

    /// Whether a worker ran out of time, or was killed from outside.
    pub fn ran_short(&self) -> bool {
        self.findings.iter().any(|evidence| evidence.ran_short)
    }

    /// Whether it is new or replaces a version, and from where.
    pub fn describe_publication(&self) -> Option<String> {
        let Publication { version, replaces } = self.publication.as_ref()?;
        let origin = self.origin.as_ref()?;
        Some(match replaces {
            None => format!("new in service: version {version} ({origin})"),
            Some(old) => {
                format!(
                    "version {version} ({origin}) replaces version {} ({})",
                    old.version, old.origin
                )
            }
        })
    }

    /// The rules that stopped the skill, the worst first and each once.
    pub fn reasons(&self) -> Vec<RuleId> {
        let mut rules = Vec::new();
        for evidence in self.findings.iter().filter(|evidence| evidence.stops()) {
            if !rules.contains(&evidence.rule) {
                rules.push(evidence.rule.clone());
            }
        }
        rules
    }
}

/// A finding with its rule's wording, so that a stored report outlives the rule.
/// `stored_evidence.rs` wraps the derived serde functions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Evidence {
    pub rule: RuleId,
    pub severity: Severity,
    pub technique: Escaped,
    pub title: Escaped,
    pub file: Escaped,
    #[serde(flatten)]
    pub span: Option<Span>,
    pub seen: Seen,
    pub excerpt: Escaped,
    pub detail: Escaped,
    /// What the skill does here, as a sentence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub act: Option<Escaped>,
    pub advice: Escaped,
    pub unfinished: bool,
    /// The work ended here, so nothing can waive it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fatal: bool,
    #[serde(skip)]
    pub ran_short: bool,
    /// The rule's own severity, where the policy gives it another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_severity: Option<Severity>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waived: Option<Waiver>,
}

impl Evidence {
    /// The files and rules that stop a skill in so many places that `all` may not list each one.
    pub fn at_the_cap(all: &[Self]) -> BTreeSet<(Escaped, RuleId)> {
        let mut counts = BTreeMap::new();
        for Self { rule, file, .. } in all.iter().filter(|it| it.stops() && !it.file.is_empty()) {
            *counts.entry((file, rule)).or_insert(0) += 1;
        }
        counts.retain(|_, count| *count >= MAX_FINDINGS_OF_A_RULE_IN_A_FILE);
        counts.into_keys().map(|(file, rule)| (file.clone(), rule.clone())).collect()
    }

    /// Adds the sentence of the act that raised this finding, if one did.
    pub fn explain_by(&mut self, acts: &BTreeSet<Act>) {
        let line = self.span.filter(|_| self.seen == Seen::Original).map(|span| span.line);
        let is_mine = |act: &&Act| {
            Some(act.line) == line && act.file == self.file && act.rule.as_ref() == Some(&self.rule)
        };
        self.act = acts.iter().find(is_mine).map(|act| act.to_string().into());
    }

    pub fn stops(&self) -> bool {
        self.has_weight() && self.waived.is_none()
    }

    /// It stops the skill, unless it is waived.
    pub fn has_weight(&self) -> bool {
        self.severity >= HOLD_AT || self.fatal
    }

    pub(super) fn new(finding: &Finding, rules: &Rules) -> Self {
        let rule = rules.get(&finding.rule);
        let wording = |text: Option<&String>| Escaped::new(text.map_or("", |text| text.trim()));
        Self {
            rule: finding.rule.clone(),
            seen: finding.seen,
            severity: rules.severity_of(finding),
            technique: wording(rule.map(|rule| &rule.technique)),
            title: wording(rule.map(|rule| &rule.title)),
            file: finding.file.clone(),
            span: finding.span,
            excerpt: finding.excerpt.clone(),
            detail: finding.detail.clone(),
            act: None,
            advice: wording(rule.map(|rule| &rule.advice)),
            unfinished: rule.is_none_or(|rule| rule.unfinished),
            fatal: finding.fatal,
            ran_short: finding.ran_short,
            default_severity: None,
            waived: None,
        }
    }
}
