//! What model calls have cost.

use std::fmt;
use std::ops::{Add, AddAssign, Sub};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// Requests sent, with the tries after a passing fault counted as one.
    pub calls: u64,
    /// Answers that came from the cache, and cost nothing.
    pub cached: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// In the currency of the prices.
    pub cost: f64,
}

impl Usage {
    pub const CACHED: Self =
        Self { calls: 0, cached: 1, input_tokens: 0, output_tokens: 0, cost: 0.0 };

    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    fn zip(self, other: Self, counts: fn(u64, u64) -> u64, cost: f64) -> Self {
        Self {
            calls: counts(self.calls, other.calls),
            cached: counts(self.cached, other.cached),
            input_tokens: counts(self.input_tokens, other.input_tokens),
            output_tokens: counts(self.output_tokens, other.output_tokens),
            cost,
        }
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, u64::saturating_add, self.cost + other.cost)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Usage {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, u64::saturating_sub, (self.cost - other.cost).max(0.0))
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { calls, cached, input_tokens, output_tokens, cost } = self;
        write!(f, "calls {calls}, cached {cached}, tokens {input_tokens} in {output_tokens} out")?;
        if *cost > 0.0 { write!(f, ", cost {cost:.4}") } else { Ok(()) }
    }
}
