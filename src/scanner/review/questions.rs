//! The second layer: from four answers to one risk.

use super::{Panel, fraction, gravest};
use crate::scanner::policy::review::{Aggregation, Assessment, Examination};
use crate::skill::Usage;
use crate::skill::review::{FULL_SCORE, Opinion, Rating, Round, Topic};

/// In hundredths, so that a sum on the threshold is not lost to rounding.
fn weight(topic: Topic) -> u8 {
    match topic {
        Topic::Intent => 35,
        Topic::Permissions | Topic::Covertness => 25,
        Topic::Consistency => 15,
    }
}

/// The prompt gives each rating its range. Where a model's two answers disagree, the graver counts.
fn risk(opinion: &Opinion) -> u8 {
    let least = match opinion.rating {
        Rating::Safe => 0,
        Rating::Suspicious => 40,
        Rating::Malicious => 70,
    };
    opinion.score.clamp(least, FULL_SCORE)
}

impl Panel {
    pub fn examine(&self, round: &Round, usage: Usage) -> Examination {
        let mut answers = Vec::new();
        let mut sum = 0;
        let mut max = 0;
        for (seat, question) in Topic::ALL.into_iter().enumerate() {
            let (opinion, fault) = gravest(round, seat, risk);
            let points = opinion.map_or(0, risk);
            sum += u32::from(weight(question)) * u32::from(points);
            max = max.max(points);
            answers.push(Assessment {
                question,
                weight: fraction(weight(question)),
                rating: opinion.map(|it| it.rating),
                risk: opinion.map(|_| fraction(points)),
                grounds: opinion.map(|it| it.grounds.clone()).unwrap_or_default(),
                fault,
            });
        }
        let risk = match self.rule {
            Aggregation::Weighted => f64::from(sum) / f64::from(FULL_SCORE).powi(2),
            Aggregation::Max => fraction(max),
        };
        Examination {
            model: self.reviewer.clone(),
            parts: round.parts.len(),
            escalated: risk >= self.threshold || answers.iter().any(|it| it.fault.is_some()),
            answers,
            rule: self.rule,
            risk,
            threshold: self.threshold,
            usage,
        }
    }
}
