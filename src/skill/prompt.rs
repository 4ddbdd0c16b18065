//! Model calls, which a worker asks for and the supervisor makes.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Escaped;

/// Each role has its own endpoint, model and key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    Rebuild,
    Reviewer,
    /// Numbered from zero.
    Juror(u8),
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rebuild => f.write_str("rebuild"),
            Self::Reviewer => f.write_str("reviewer"),
            Self::Juror(seat) => write!(f, "juror {}", u16::from(*seat) + 1),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub role: Role,
    pub prompt: Prompt,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prompt {
    pub system: String,
    /// Questions with their answers, sent as earlier turns. Small models follow those far better
    /// than the same text in `system`.
    pub examples: Vec<(String, String)>,
    pub user: String,
    pub max_tokens: u32,
    pub shape: Shape,
}

impl Prompt {
    pub fn texts(&self) -> impl Iterator<Item = &String> {
        let examples = self.examples.iter().flat_map(|(question, answer)| [question, answer]);
        [&self.system].into_iter().chain(examples).chain([&self.user])
    }

    /// Of all its messages. Each example also takes some of a chat template.
    pub fn bytes(&self) -> usize {
        self.texts().map(String::len).sum::<usize>() + 32 * self.examples.len()
    }
}

/// The form of the reply. Small models follow an answer with remarks on it, unless stopped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    /// Ends at the first line break.
    Line,
    /// Ends at the first blank line.
    Paragraph,
    /// One object with all these fields, in order. Not a JSON Schema, since some schemas crash
    /// a server. A server may also ignore it, so the reply still needs checking.
    Json(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub value: Value,
    /// Makes the field a list of such values.
    pub max_items: Option<u8>,
}

impl Field {
    pub fn one(name: &str, value: Value) -> Self {
        Self { name: name.into(), value, max_items: None }
    }

    pub fn list(name: &str, value: Value, max_items: u8) -> Self {
        Self { name: name.into(), value, max_items: Some(max_items) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Value {
    /// From zero up.
    Integer {
        max: u8,
    },
    Choice(Vec<String>),
    Text {
        max_chars: u16,
    },
}

impl Value {
    pub fn choice(options: impl IntoIterator<Item: Into<String>>) -> Self {
        Self::Choice(options.into_iter().map(Into::into).collect())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    /// A complete reply, as untrusted as the skill.
    Text(String),
    /// The model did not read the whole prompt. A shorter one may do.
    TooLong,
    /// The server answered, but with nothing to use, such as a reply that was cut short.
    Unusable(Escaped),
    /// The service will not answer this prompt, now or later. These are its own words.
    Refused(Escaped),
    /// The prompt was not sent, since the time for such questions is over.
    OutOfTime,
}

/// How much a model holds at once, the reply included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Context {
    pub tokens: u32,
}

impl Context {
    /// What a chat template adds around the messages.
    const TEMPLATE_TOKENS: u32 = 64;

    /// What a prompt that asks for `max_tokens` gets. Some servers read zero as no limit.
    pub fn reply_tokens(self, max_tokens: u32) -> u32 {
        max_tokens.min(self.tokens / 2).max(1)
    }

    /// The room for all messages, at two and a half bytes a token. Prose takes about four and
    /// code three; denser text overflows, and is answered with `TooLong`.
    pub fn prompt_bytes(self, max_tokens: u32) -> usize {
        let taken = self.reply_tokens(max_tokens) + Self::TEMPLATE_TOKENS;
        self.tokens.saturating_sub(taken) as usize * 5 / 2
    }
}
