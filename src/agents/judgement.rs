//! A scan, cut down to what holds nothing of the skill's: no name, path, excerpt or cause.

use super::Checked;
use crate::scanner::policy::{Evidence, FailOn, Report};
use crate::skill::{Digest, Escaped, RuleId};

/// OpenClaw turns a warning of over 4,000 characters into a block.
const MAX_RULES: usize = 10;
const MAX_TITLE_CHARS: usize = 150;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum GateVerdict {
    #[default]
    Passed,
    Held,
    /// Blocked, or not checked to the end.
    Failed,
}

struct Reason {
    outcome: GateVerdict,
    rule: RuleId,
    /// The rule's own words.
    title: Escaped,
}

#[derive(Default)]
pub struct Judgement {
    /// The rules that stop it, the worst first.
    reasons: Vec<Reason>,
    pub outcome: GateVerdict,
    digests: Vec<String>,
}

impl Judgement {
    pub fn of(checked: &Checked) -> Self {
        let mut judgement = Self::default();
        if let Checked::Uncertified(_) = checked {
            judgement.outcome = GateVerdict::Failed;
        }
        checked.reports().for_each(|report| judgement.add(report));
        judgement.reasons.sort_by_key(|it| (std::cmp::Reverse(it.outcome), it.rule.clone()));
        judgement
    }

    fn add(&mut self, report: &Report) {
        self.digests.extend(report.digest.map(String::from));
        for finding in report.findings.iter().filter(|finding| FailOn::Held.fails(finding)) {
            let outcome = if FailOn::Blocked.fails(finding) {
                GateVerdict::Failed
            } else {
                GateVerdict::Held
            };
            self.outcome = self.outcome.max(outcome);
            if self.reasons.iter().all(|known| known.rule != finding.rule) {
                let Evidence { rule, title, .. } = finding.clone();
                self.reasons.push(Reason { outcome, rule, title });
            }
        }
    }

    /// How much each rule weighs, its id and its title.
    pub fn reasons(&self) -> impl Iterator<Item = (GateVerdict, &str, String)> {
        self.reasons.iter().take(MAX_RULES).map(|Reason { outcome, rule, title }| {
            (*outcome, rule.as_str(), title.as_str().chars().take(MAX_TITLE_CHARS).collect())
        })
    }

    /// Of all that was read.
    pub fn digest(&self) -> Digest {
        Digest::of_parts(&self.digests)
    }
}
