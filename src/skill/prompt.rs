//! Model calls, which a worker asks for and the supervisor makes.

use serde::{Deserialize, Serialize};

use super::Escaped;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Prompt {
    pub system: String,
    pub user: String,
    pub max_tokens: u32,
    /// Ends the reply at its first line break. Small models follow an answer with remarks on it.
    pub one_line: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    /// A complete reply, as untrusted as the skill.
    Text(String),
    /// The server answered, but with nothing to use: cut short, or refused for this prompt.
    Unusable(Escaped),
}

/// What the model level did to a skill's sentences.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rewording {
    pub reworded: u32,
    /// Left in their structural form.
    pub kept: u32,
}
