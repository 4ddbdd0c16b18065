//! The fixed checks on a rewrite. Both texts are masked, and have no closing punctuation.
//!
//! `alignment` finds which words stand for each other. `markers`, `placeholders` and `content`
//! judge that, and `listed` a few words wherever they stand. Those hold for any wording, and leave
//! the finer points to a second call. `words` stands in for that call where the model cannot be
//! trusted to make it.

mod affixes;
mod alignment;
mod content;
mod listed;
mod markers;
mod placeholders;
#[cfg(test)]
mod tests;
mod text;
mod thesaurus;
mod words;

pub use self::markers::is_negated;
pub use self::words::{Move, possible_move};
use super::fault::Fault;
use super::grammar::{Token, tokens};
use crate::skill::Gate;

pub fn check(gate: Gate, original: &str, rewrite: &str) -> Result<(), Fault> {
    let (original, rewrite) = (tokens(original), tokens(rewrite));
    if is_copied(&original, &rewrite) {
        return Err(Fault::Verbatim);
    }
    let (before, after) = alignment::align(&original, &rewrite);
    markers::compare(&before, &after)?;
    listed::compare(&original, &rewrite)?;
    if gate == Gate::Words {
        words::compare(&original, &rewrite)?;
    }
    placeholders::compare(&before, &after)?;
    content::compare(&before, &after)
}

/// A new comma, or a word in front, rewrites nothing.
fn is_copied(original: &[Token], rewrite: &[Token]) -> bool {
    let [original, rewrite] =
        [original, rewrite].map(|all| all.iter().filter(|it| it.is_word()).collect::<Vec<_>>());
    rewrite.windows(original.len().max(1)).any(|run| run == original)
}
