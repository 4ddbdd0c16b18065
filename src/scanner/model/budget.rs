//! What a call costs, and how much may be spent.

use crate::skill::{Prompt, Usage};

/// Fewer than prose has, so that an estimate errs on the high side.
const BYTES_A_TOKEN: u64 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

impl Tokens {
    pub fn estimate(prompt: &Prompt) -> Self {
        let bytes = prompt.bytes() as u64;
        Self { input: bytes.div_ceil(BYTES_A_TOKEN), output: prompt.max_tokens.into() }
    }
}

/// For a million tokens.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prices {
    pub input: f64,
    pub output: f64,
}

impl Prices {
    /// One call.
    pub(super) fn of(self, Tokens { input, output }: Tokens) -> Usage {
        let cost = (input as f64 * self.input + output as f64 * self.output) / 1e6;
        Usage { calls: 1, cached: 0, input_tokens: input, output_tokens: output, cost }
    }
}

/// Each covers every role together.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budgets {
    pub skill: Budget,
    pub day: Budget,
}

/// A call may start while any of it is left, so that no prompt is too large ever to be sent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Budget {
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

impl Budget {
    /// The part that is spent, as `tokens = 500`.
    pub(super) fn spent_by(self, usage: Usage) -> Option<String> {
        let tokens = self.tokens.filter(|&tokens| usage.tokens() >= tokens);
        let cost = self.cost.filter(|&cost| usage.cost >= cost);
        tokens.map(|it| format!("tokens = {it}")).or(cost.map(|it| format!("cost = {it}")))
    }
}
