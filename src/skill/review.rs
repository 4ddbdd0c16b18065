//! What the supervisor and a worker tell each other during a model review.

use serde::{Deserialize, Serialize};

use super::{Context, Escaped, Severity};

pub const JURORS: usize = 3;
/// Risk and confidence are whole numbers up to this.
pub const FULL_SCORE: u8 = 100;

/// One of the reviewer's four questions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Topic {
    Intent,
    Permissions,
    Covertness,
    Consistency,
}

impl Topic {
    pub const ALL: [Self; 4] =
        [Self::Intent, Self::Permissions, Self::Covertness, Self::Consistency];

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// A juror may not call a skill suspicious.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Rating {
    Safe,
    Suspicious,
    Malicious,
}

impl Rating {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Attack {
    PromptInjection,
    CredentialTheft,
    RemoteExecution,
    DataExfiltration,
    Typosquatting,
    Obfuscation,
    SocialEngineering,
}

impl Attack {
    pub const ALL: [Self; 7] = [
        Self::PromptInjection,
        Self::CredentialTheft,
        Self::RemoteExecution,
        Self::DataExfiltration,
        Self::Typosquatting,
        Self::Obfuscation,
        Self::SocialEngineering,
    ];

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// A static finding, as the models are told of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lead {
    pub severity: Severity,
    pub title: Escaped,
    pub file: Escaped,
    pub line: Option<usize>,
    pub detail: Escaped,
}

/// The supervisor's request for one round of answers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    pub step: Step,
    /// The smallest among the models that are asked.
    pub context: Context,
    pub reply_tokens: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Step {
    /// The reviewer answers each topic.
    Examine,
    /// Each juror votes alone.
    Vote,
    /// Each juror votes again, knowing these votes.
    Deliberate(Vec<Option<Opinion>>),
}

impl Step {
    /// How many answers the step gives for one part of a skill.
    pub fn seats(&self) -> usize {
        match self {
            Self::Examine => Topic::ALL.len(),
            Self::Vote | Self::Deliberate(_) => JURORS,
        }
    }
}

/// A model's valid answer, or why there is none.
pub type Reading = Result<Opinion, Escaped>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Round {
    /// For each part of the skill, a reading for each topic or juror.
    pub parts: Vec<Vec<Reading>>,
    /// How many of the leads, from the first, were listed and are about text that was shown.
    pub leads_shown: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opinion {
    pub rating: Rating,
    /// The reviewer's risk, or a juror's confidence.
    pub score: u8,
    pub attacks: Vec<Attack>,
    pub grounds: Grounds,
}

/// For the operator to read. No decision rests on it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grounds {
    pub reasoning: Escaped,
    pub evidence: Vec<Quote>,
    /// Quotes that the skill does not contain. Their text is dropped.
    pub invented_quotes: u8,
}

/// Text that a model quoted and the skill does contain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quote {
    pub file: Escaped,
    pub line: usize,
    pub text: Escaped,
}
