//! Counts that prove nothing alone, and that the triage score weighs.

use serde::{Deserialize, Serialize};

const MAX_COUNT: u32 = 1_000_000;
/// A byte carries eight bits at most.
const MAX_ENTROPY: u32 = 800;
const MAX_PROSE: u32 = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Signals {
    /// Calls in code that start a program or a shell.
    pub system_calls: u32,
    pub network_calls: u32,
    pub environment_reads: u32,
    /// Calls that run text as code.
    pub dynamic_execution: u32,
    pub encoded_literals: u32,
    /// Of the most random string in the code, in hundredths of a bit for each character.
    pub string_entropy: u32,
    /// How much the worst sentence reads like an attack, from 0 to 100.
    pub prose: u32,

    /// The rest are of `SKILL.md` alone. These two count characters.
    pub description_length: u32,
    pub instruction_length: u32,
    pub urls: u32,
    /// Requests for administrator rights, or for access to everything.
    pub permission_requests: u32,
    pub urgent_phrases: u32,
}

impl Signals {
    /// Most honest prose is graded below this.
    pub const PROSE_FLOOR: u32 = 10;

    /// Brings a worker's figures within their ranges.
    pub fn bounded(self) -> Self {
        let count = |count: u32| count.min(MAX_COUNT);
        Self {
            system_calls: count(self.system_calls),
            network_calls: count(self.network_calls),
            environment_reads: count(self.environment_reads),
            dynamic_execution: count(self.dynamic_execution),
            encoded_literals: count(self.encoded_literals),
            string_entropy: self.string_entropy.min(MAX_ENTROPY),
            prose: self.prose.min(MAX_PROSE),
            description_length: count(self.description_length),
            instruction_length: count(self.instruction_length),
            urls: count(self.urls),
            permission_requests: count(self.permission_requests),
            urgent_phrases: count(self.urgent_phrases),
        }
    }
}
