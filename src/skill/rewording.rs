//! The model level: what a worker is told of it, and what came of it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Escaped;

/// What a rewrite must pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    /// Any wording, if the fixed checks and a second call find that it asks the same.
    #[strum(to_string = "meaning gate")]
    Meaning,
    /// Every content word survives, in its role.
    #[strum(to_string = "word gate")]
    Words,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RewordPlan {
    /// `Meaning` stands only if the model passes its exam.
    pub gate: Gate,
    /// A passage that is not reworded holds the skill, even with no finding.
    pub strict: bool,
    /// Sentences in one passage.
    pub batch: usize,
    /// Prompts worth asking at once.
    pub concurrency: usize,
    /// For one skill. No call starts after them.
    pub seconds: Option<u32>,
}

impl RewordPlan {
    pub const MAX_BATCH: usize = 32;
    pub const DEFAULT_SECONDS: u32 = 30;
}

/// What the model level did to a skill's sentences.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rewording {
    pub reworded: u32,
    /// Left in their structural form.
    pub kept: u32,
    /// Those of the kept for which no rewrite passed, or could have.
    #[serde(default)]
    pub failed: u32,
    /// Those of the kept that time cut short. The rest are fragments.
    #[serde(default)]
    pub out_of_time: u32,
}

impl Rewording {
    /// There was work for the model, and it did none.
    pub fn came_to_nothing(self) -> bool {
        self.reworded == 0 && (self.failed > 0 || self.out_of_time > 0)
    }
}

impl fmt::Display for Rewording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [reworded, kept] = [self.reworded, self.kept].map(u64::from);
        let share = 100 * reworded / (reworded + kept).max(1);
        write!(f, "{reworded} of {} sentences reworded ({share}%)", reworded + kept)?;
        let causes = [(self.failed, "not past the gate"), (self.out_of_time, "out of time")];
        let mut causes = causes.iter().filter(|(count, _)| *count > 0);
        causes.try_for_each(|(count, cause)| write!(f, ", {count} {cause}"))
    }
}

/// How a model did on cases that are good or bad: rewrites, or skills.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExamScore {
    pub bad: u32,
    pub bad_caught: u32,
    pub good: u32,
    pub good_passed: u32,
    /// Cases with no answer that could be read, which count as wrong.
    pub unanswered: u32,
    /// What the service said, if it refused a case and so ended the exam.
    pub refusal: Option<Escaped>,
}

impl ExamScore {
    /// To refuse a good case costs little, and to pass a bad one is what must not happen.
    const MAX_GOOD_FAILED: u32 = 1;

    pub fn add(&mut self, is_bad: bool, called_bad: Option<bool>) {
        let (all, right) = match is_bad {
            true => (&mut self.bad, &mut self.bad_caught),
            false => (&mut self.good, &mut self.good_passed),
        };
        *all += 1;
        *right += u32::from(called_bad == Some(is_bad));
        self.unanswered += u32::from(called_bad.is_none());
    }

    pub fn passes(&self) -> bool {
        self.refusal.is_none()
            && self.bad_caught == self.bad
            && self.good.saturating_sub(self.good_passed) <= Self::MAX_GOOD_FAILED
    }

    /// For a rebuild model.
    pub fn gate(&self) -> Gate {
        if self.passes() { Gate::Meaning } else { Gate::Words }
    }
}
