//! The operator's approval or rejection of one original.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Evidence, REJECTED, Report, WaiverKind};
use crate::skill::{Digest, Escaped, Finding, RuleId, Seen, SkillName, Span};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "ruling", rename_all = "lowercase")]
pub enum Ruling {
    Approved(Approval),
    Rejected(Rejection),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rejection {
    #[serde(flatten)]
    pub decided: Decided,
    /// The drop that the operator had before them. Its files are rejected in other wrappings too.
    pub original: Digest,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decided {
    pub time: Timestamp,
    pub reason: Escaped,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approval {
    /// Names it in the certificate and the ledger.
    pub id: Digest,
    #[serde(flatten)]
    pub decided: Decided,
    pub original: Digest,
    /// A skill that declares no name takes its folder's, which the digest leaves out.
    pub name: SkillName,
    pub forced: bool,
    /// As they were shown.
    pub findings: Vec<Evidence>,
    /// The earlier version that the operator approved, if the approval has carried over from one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub carried_from: Option<Digest>,
}

impl Ruling {
    pub fn approval(&self) -> Option<&Approval> {
        if let Self::Approved(approval) = self { Some(approval) } else { None }
    }

    pub fn time(&self) -> Timestamp {
        let (Self::Approved(Approval { decided, .. }) | Self::Rejected(Rejection { decided, .. })) =
            self;
        decided.time
    }
}

impl Rejection {
    pub fn finding(&self) -> Finding {
        let Decided { time, reason } = &self.decided;
        let colon = if reason.as_str().is_empty() { "" } else { ": " };
        Finding::new(REJECTED).because(format!("at {time:.0}{colon}{reason}")).fatal()
    }
}

impl Decided {
    pub fn now(reason: &str) -> Self {
        Self { time: Timestamp::now(), reason: reason.into() }
    }

    pub fn reason(text: &str) -> Result<String> {
        ensure!(text.contains(char::is_alphanumeric), "a reason needs words");
        Ok(text.trim().into())
    }
}

impl Approval {
    /// Covers what stops the skill in `report`, and keeps what an `earlier` approval covered: a
    /// report ends at the first stage that stops the skill, so it may not show that again.
    pub fn new(
        report: &Report,
        earlier: Option<Ruling>,
        decided: Decided,
        forced: bool,
    ) -> Result<Self> {
        if let Some(obstacle) = Self::obstacle(report) {
            bail!("it cannot be approved: {obstacle}");
        }
        let (original, name) = report.digest.zip(report.name.clone()).context("it is no skill")?;
        let shown = report.findings.iter().filter(|it| it.has_weight() && !it.fatal);
        let needs_it =
            |it: &&Evidence| it.waived.as_ref().is_none_or(|it| it.by == WaiverKind::Approval);
        let shown: Vec<_> =
            shown.filter(needs_it).map(|it| Evidence { waived: None, ..it.clone() }).collect();
        let (mut findings, forced) = match earlier {
            Some(Ruling::Approved(it)) if it.name == name => (it.findings, forced || it.forced),
            _ => (Vec::new(), forced),
        };
        let anew: HashSet<FindingKey> = shown.iter().map(FindingKey::of).collect();
        findings.retain(|it| !anew.contains(&FindingKey::of(it)));
        findings.extend(shown);
        let id = Digest::of(&serde_json::to_vec(&(&decided, original, &name, forced, &findings))?);
        Ok(Self { id, decided, original, name, forced, findings, carried_from: None })
    }

    /// Why no approval can let this skill through, and what can be done instead.
    pub fn obstacle(report: &Report) -> Option<String> {
        let stopping = || report.findings.iter().filter(|it| it.stops() && it.rule != *REJECTED);
        let unopened = || stopping().next().filter(|_| report.name.is_none());
        let Evidence { rule, unfinished, .. } = stopping().find(|it| it.fatal).or_else(unopened)?;
        Some(if *unfinished {
            format!("the work on it did not finish ({rule}); remove the cause, then retry it")
        } else {
            format!("the package is malformed ({rule}); it must be mended and dropped again")
        })
    }

    pub fn rules(&self) -> Vec<&RuleId> {
        self.findings.iter().map(|it| &it.rule).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

/// What makes a finding the same one, in the same bytes. Wording is left out where a place is
/// known, so that an approval outlives a release that only explains the finding better.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct FindingKey {
    rule: RuleId,
    file: Escaped,
    place: Place,
}

#[derive(PartialEq, Eq, Hash)]
enum Place {
    At(Span),
    Text(Escaped, Escaped),
    Anywhere,
}

impl FindingKey {
    pub(super) fn of(evidence: &Evidence) -> Self {
        let Evidence { rule, file, span, seen, excerpt, detail, .. } = evidence.clone();
        let place = match span {
            // A model never says the same thing twice.
            _ if rule == *rule!("rebuild.not-reworded") => Place::Anywhere,
            // A line of the rebuilt skill may move with the next release.
            Some(span) if seen != Seen::Rebuilt => Place::At(span),
            _ => Place::Text(excerpt, detail),
        };
        Self { rule, file, place }
    }
}
