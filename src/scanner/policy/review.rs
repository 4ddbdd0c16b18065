//! What model review did, as a report shows it. Its findings, not this, make the verdict.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Verdict;
use crate::skill::review::{Attack, Grounds, Rating, Topic};
use crate::skill::{Escaped, RuleId, Usage};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub outcome: ReviewOutcome,
    /// Named by the findings that stop the skill, and by jurors who find it malicious.
    pub attacks: BTreeSet<Attack>,
    pub action: Action,
    /// The chain of evidence: these three, as far as the skill went.
    pub inspection: InspectionSummary,
    pub questions: Option<Examination>,
    pub jury: Option<JuryVotes>,
    /// The chance that the skill is malicious, where the fast path blocked it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fast_path: Option<f64>,
    /// The rules whose holds it cleared.
    pub cleared: BTreeSet<RuleId>,
    /// Why it did not finish.
    pub fault: Option<Escaped>,
    pub usage: Usage,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ReviewOutcome {
    /// Triage did not find the skill suspicious.
    NotNeeded,
    /// Nothing that a model says could change the verdict.
    AlreadyStopped,
    Safe,
    /// A model is unavailable, or the day's budget is spent.
    Deferred,
    Unfinished,
    /// The reviewer sent it on, and there is no jury.
    Escalated,
    Contested,
    Malicious,
    /// Blocked by the trees, with no model call.
    FastPath,
}

impl ReviewOutcome {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// What the operator is advised to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Deliver,
    Wait,
    Inspect,
    Reject,
}

impl From<Verdict> for Action {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Deferred => Self::Wait,
            Verdict::Blocked => Self::Reject,
            verdict if verdict.is_success() => Self::Deliver,
            _ => Self::Inspect,
        }
    }
}

/// The first layer: what the offline checks made of the skill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InspectionSummary {
    pub verdict: Verdict,
    pub triage_score: f64,
    /// The rules that stop it.
    pub rules: Vec<RuleId>,
}

/// The second layer: one model's answers to the four questions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Examination {
    pub model: Escaped,
    pub parts: usize,
    pub answers: Vec<Assessment>,
    pub rule: Aggregation,
    pub risk: f64,
    pub threshold: f64,
    pub escalated: bool,
    pub usage: Usage,
}

/// How four risks become one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Aggregation {
    #[default]
    Weighted,
    Max,
}

/// The answer for the skill's worst part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    pub question: Topic,
    pub weight: f64,
    pub rating: Option<Rating>,
    pub risk: Option<f64>,
    #[serde(flatten)]
    pub grounds: Grounds,
    /// Why some part has no answer.
    pub fault: Option<Escaped>,
}

/// The third layer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JuryVotes {
    pub parts: usize,
    /// One round, or two if the first was not unanimous.
    pub rounds: Vec<Vec<Ballot>>,
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ballot {
    pub model: Escaped,
    pub verdict: Option<Rating>,
    pub confidence: Option<f64>,
    pub attacks: BTreeSet<Attack>,
    #[serde(flatten)]
    pub grounds: Grounds,
    pub fault: Option<Escaped>,
}

impl Review {
    /// All that a model wrote.
    pub(super) fn texts(&mut self) -> impl Iterator<Item = &mut Escaped> {
        let answers = self.questions.iter_mut().flat_map(|it| &mut it.answers);
        let ballots = self.jury.iter_mut().flat_map(|it| it.rounds.iter_mut().flatten());
        let grounds = answers.map(|it| &mut it.grounds).chain(ballots.map(|it| &mut it.grounds));
        grounds.flat_map(|Grounds { reasoning, evidence, .. }| {
            evidence.iter_mut().map(|quote| &mut quote.text).chain([reasoning])
        })
    }

    /// What the certificate says of it.
    pub fn attestation(&self) -> Attestation {
        let first_votes = self.jury.iter().filter_map(|it| it.rounds.first()).flatten();
        Attestation {
            outcome: self.outcome,
            reviewer: self.questions.as_ref().map(|it| it.model.clone()),
            jury: first_votes.map(|ballot| ballot.model.clone()).collect(),
            cleared: self.cleared.clone(),
        }
    }
}

/// The agent can read this, so it holds the operator's names for the models and our own for rules.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attestation {
    pub outcome: ReviewOutcome,
    pub reviewer: Option<Escaped>,
    pub jury: Vec<Escaped>,
    pub cleared: BTreeSet<RuleId>,
}
