//! One skill in the table, and how much of it is shown.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::source::{self, FileChange, SourceLine};
use crate::scanner::policy::review::Review;
use crate::scanner::policy::{Evidence, Report, Verdict};
use crate::scanner::{Scanner, ViewError};
use crate::skill::{Capability, Digest, Escaped, Removal, RuleId, Severity, Snapshot};

const MAX_FINDINGS: usize = 30;
const MAX_REMOVALS: usize = 30;
/// Of one kind.
const MAX_CAPABILITIES: usize = 40;
const DIFF_CONTEXT_LINES: usize = 3;

/// Where a skill stands, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SkillState {
    Tampered,
    Blocked,
    Held,
    Revoked,
    Deferred,
    Rejected,
    Certified,
    Passed,
}

impl SkillState {
    pub fn is_delivered(self) -> bool {
        self >= Self::Certified
    }
}

impl From<Verdict> for SkillState {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Passed => Self::Passed,
            Verdict::Certified => Self::Certified,
            Verdict::Deferred => Self::Deferred,
            Verdict::Held => Self::Held,
            Verdict::Blocked => Self::Blocked,
        }
    }
}

#[derive(Clone)]
pub struct Row {
    pub standing: SkillState,
    pub label: Escaped,
    pub source: Escaped,
    pub time: Option<Timestamp>,
    pub original: Option<Digest>,
    /// What the operator made of it.
    pub decision: Option<&'static str>,
    pub findings: Vec<Evidence>,
    pub capabilities: Vec<Capability>,
    pub removals: Vec<Removal>,
    review: Option<Review>,
    facts: Vec<(&'static str, Escaped)>,
    remarks: Vec<Escaped>,
    /// The lines around each finding, in the findings' order. Empty until the skill is opened.
    contexts: Vec<Vec<SourceLine>>,
    changes: Vec<FileChange>,
    more_changes: usize,
}

impl Row {
    pub fn new(standing: SkillState, label: &str, time: Option<Timestamp>) -> Self {
        Self {
            standing,
            label: label.into(),
            source: Escaped::default(),
            time,
            original: None,
            decision: None,
            findings: Vec::new(),
            capabilities: Vec::new(),
            removals: Vec::new(),
            review: None,
            facts: Vec::new(),
            remarks: Vec::new(),
            contexts: Vec::new(),
            changes: Vec::new(),
            more_changes: 0,
        }
    }

    pub fn of(report: Report, time: Option<Timestamp>) -> Self {
        let mut row = Self::new(report.verdict.into(), report.label(), time);
        let suspicious = if report.triage.suspicious { ", suspicious" } else { "" };
        row.fact("Triage score", format!("{:.2}{suspicious}", report.triage.score));
        Self {
            source: report.source,
            original: report.digest,
            findings: report.findings,
            capabilities: report.capabilities,
            removals: report.removals,
            review: report.review,
            ..row
        }
    }

    pub fn fact(&mut self, name: &'static str, value: impl ToString) {
        self.facts.push((name, value.to_string().into()));
    }

    pub fn remark(&mut self, text: impl ToString) {
        self.remarks.push(text.to_string().into());
    }

    /// The worst first, then what still awaits the operator, then the newest.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.standing, self.decision.is_some(), Reverse(self.time))
    }

    /// The rules that stopped it.
    pub fn causes(&self) -> BTreeSet<(&RuleId, Severity)> {
        let stops = |it: &&Evidence| !self.standing.is_delivered() && it.stops();
        self.findings.iter().filter(stops).map(|it| (&it.rule, it.severity)).collect()
    }

    pub fn place_findings(&mut self, original: &Snapshot, scanner: &Scanner) -> Result<()> {
        if self.findings.iter().any(|finding| finding.span.is_some()) {
            match scanner.text(original) {
                Ok(files) => {
                    let shown = self.findings.iter().take(MAX_FINDINGS);
                    self.contexts = shown.map(|it| source::around(it, &files)).collect();
                }
                Err(ViewError::Machine(error)) => return Err(error),
                Err(ViewError::Refused(refusal)) => {
                    self.remark(format!("Its text cannot be shown: {}", refusal.detail))
                }
            }
        }
        Ok(())
    }

    pub fn compare(
        &mut self,
        original: &Snapshot,
        rebuilt: &Snapshot,
        scanner: &Scanner,
    ) -> Result<()> {
        match scanner.diff(original, rebuilt, DIFF_CONTEXT_LINES) {
            Ok(files) if files.is_empty() => {
                self.fact("Changes", "none: the rebuild reads the same")
            }
            Ok(files) => {
                self.changes = source::side_by_side(&files);
                self.more_changes = files.len() - self.changes.len();
            }
            Err(ViewError::Machine(error)) => return Err(error),
            Err(ViewError::Refused(refusal)) => {
                self.remark(format!("Its rebuild cannot be shown: {}", refusal.detail))
            }
        }
        Ok(())
    }

    /// What the template reads. A `brief` row quotes nothing.
    pub fn view(&self, brief: bool) -> Value {
        let room = |most: usize| if brief { 0 } else { most };
        let mut severities = BTreeMap::<_, usize>::new();
        self.findings.iter().for_each(|it| *severities.entry(it.severity).or_default() += 1);
        let severities =
            severities.iter().rev().map(|(severity, n)| json!({"severity": severity, "count": n}));
        let reach = self.capabilities.chunk_by(|one, next| one.kind == next.kind).map(|of_kind| {
            // A stored report's capabilities have not been through their constructor.
            let shown = of_kind.iter().take(room(MAX_CAPABILITIES));
            let shown: Vec<_> = shown.map(|it| Escaped::new(it.value())).collect();
            json!({"kind": of_kind[0].kind.as_str(), "count": of_kind.len(), "shown": shown})
        });
        let findings = self.findings.iter().take(room(MAX_FINDINGS)).enumerate();
        let findings =
            findings.map(|(at, it)| finding(it, self.contexts.get(at).map_or(&[], |it| it)));
        let removals = self.removals.iter().take(room(MAX_REMOVALS)).map(|it| {
            let excerpt = source::quote(it.excerpt.as_str());
            json!({"carrier": it.carrier.describe(), "file": it.file, "excerpt": excerpt})
        });
        let changes = &self.changes[..room(self.changes.len())];
        let mut facts = self.facts.clone();
        facts.extend(self.original.map(|digest| ("Original", digest.to_string().into())));
        json!({
            "standing": self.standing,
            "label": self.label,
            "source": self.source,
            "time": self.time.map(|time| time.strftime("%F %R").to_string()),
            "decision": self.decision,
            "remarks": self.remarks,
            "severities": Vec::from_iter(severities),
            "rules": BTreeSet::from_iter(self.findings.iter().map(|it| &it.rule)),
            "findings": Vec::from_iter(findings),
            "more_findings": self.findings.len().saturating_sub(room(MAX_FINDINGS)),
            "review": self.review.as_ref().filter(|_| !brief),
            "changes": changes,
            "more_changes": self.more_changes + self.changes.len() - changes.len(),
            "removals": Vec::from_iter(removals),
            "more_removals": self.removals.len().saturating_sub(room(MAX_REMOVALS)),
            "reach": Vec::from_iter(reach),
            "facts": facts,
        })
    }
}

fn finding(evidence: &Evidence, context: &[SourceLine]) -> Value {
    let Evidence { rule, severity, technique, title, file, span, excerpt, detail, advice, .. } =
        evidence;
    let quoted = (!excerpt.is_empty()).then(|| source::quote(excerpt.as_str()));
    // What was decoded, or lies past a cut, is not to be seen in the lines around it.
    let in_view = context.iter().any(|line| line.shows(excerpt));
    let (lines, excerpt) = match quoted {
        Some(pieces) if context.is_empty() => {
            (json!([{"number": span.map(|it| it.line), "hit": true, "pieces": pieces}]), None)
        }
        quoted => (json!(context), quoted.filter(|_| !in_view)),
    };
    json!({
        "rule": rule, "severity": severity, "technique": technique, "title": title,
        "place": span.map_or(file.to_string(), |it| format!("{file}:{}:{}", it.line, it.column)),
        "waived": evidence.waived, "lines": lines, "excerpt": excerpt, "detail": detail, "advice": advice,
    })
}
