//! Platt scaling: from the trees' log-odds to a chance that holds for authors they never saw.

use serde::{Deserialize, Serialize};

const STEPS: usize = 200;
/// Keeps a step finite when every score is the same.
const RIDGE: f64 = 1e-6;
/// A full Newton step overshoots where the classes barely overlap.
const MAX_STEP: f64 = 0.5;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Calibration {
    slope: f64,
    offset: f64,
}

impl Calibration {
    /// `scored` are out-of-fold log-odds, each with whether the skill is malicious.
    pub fn fit(scored: &[(f64, bool)]) -> Self {
        let count = |label| scored.iter().filter(|&&(_, it)| it == label).count() as f64;
        // Platt's targets stop short of 0 and 1, so a handful of examples cannot give certainty.
        let high = 1.0 - 1.0 / (count(true) + 2.0);
        let low = 1.0 / (count(false) + 2.0);
        let mut this = Self { slope: 0.0, offset: 0.0 };
        for _ in 0..STEPS {
            let mut gradient = [0.0; 2];
            let mut curve = [RIDGE, 0.0, RIDGE];
            for &(score, malicious) in scored {
                let chance = this.chance(score);
                let error = chance - if malicious { high } else { low };
                let spread = chance * (1.0 - chance);
                gradient = [gradient[0] + error * score, gradient[1] + error];
                curve[0] += spread * score * score;
                curve[1] += spread * score;
                curve[2] += spread;
            }
            let determinant = curve[0] * curve[2] - curve[1] * curve[1];
            let slope = (curve[2] * gradient[0] - curve[1] * gradient[1]) / determinant;
            let offset = (curve[0] * gradient[1] - curve[1] * gradient[0]) / determinant;
            let scale = (MAX_STEP / slope.abs().max(offset.abs())).min(1.0);
            this = Self { slope: this.slope - scale * slope, offset: this.offset - scale * offset };
        }
        this
    }

    pub fn chance(self, log_odds: f64) -> f64 {
        1.0 / (1.0 + (-self.slope * log_odds - self.offset).exp())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group(score: f64, malicious: usize, all: usize) -> impl Iterator<Item = (f64, bool)> {
        (0..all).map(move |index| (score, index < malicious))
    }

    #[test]
    fn the_chance_is_the_share_that_was_seen() {
        let scored: Vec<_> = group(-9.0, 100, 1000).chain(group(1.0, 700, 1000)).collect();
        let fitted = Calibration::fit(&scored);
        assert!((fitted.chance(-9.0) - 0.1).abs() < 0.01, "{fitted:?}");
        assert!((fitted.chance(1.0) - 0.7).abs() < 0.01, "{fitted:?}");
    }

    #[test]
    fn a_few_clean_examples_are_not_certainty() {
        let scored: Vec<_> = group(-9.0, 0, 1000).chain(group(9.0, 8, 8)).collect();
        assert!((Calibration::fit(&scored).chance(9.0) - 0.9).abs() < 0.01);
    }

    #[test]
    fn scores_that_say_nothing_give_the_base_rate() {
        let scored: Vec<_> = group(2.0, 200, 1000).collect();
        assert!((Calibration::fit(&scored).chance(2.0) - 0.2).abs() < 0.01);
    }
}
