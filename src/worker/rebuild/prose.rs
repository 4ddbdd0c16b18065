//! Running text, with what must stay exact set apart from the words.

use serde::Serialize;

/// A paragraph, a heading or a table row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Prose(pub Vec<Inline>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Inline {
    /// Text as its author spelt it, escapes and entities included. Never holds a line break.
    Words(String),
    /// A code span, a whole link or image, a tag, or an emphasis mark.
    Literal(String),
    /// The end of a line, and the indent of the next one.
    Break { hard: bool, indent: usize },
}

impl Prose {
    pub fn to_markdown(&self) -> String {
        let mut text = String::new();
        for inline in &self.0 {
            match inline {
                Inline::Words(part) | Inline::Literal(part) => text.push_str(part),
                Inline::Break { hard, indent } => {
                    text.push_str(if *hard { "  \n" } else { "\n" });
                    text.push_str(&" ".repeat(*indent));
                }
            }
        }
        text
    }
}
