//! Negations that are part of a word, as in "unfit" and "useless".

use super::super::grammar::{GRAMMAR, is_english, tokens};
use super::text::{Likeness, Text, Word, share_a_root};

#[derive(PartialEq, Eq)]
pub enum Negation {
    /// It needs a counterpart.
    Firm,
    /// It can be one.
    Loose,
}

/// Of the token `at`.
pub fn negation(text: &Text, at: usize, other: &Text) -> Option<Negation> {
    let word = text.word_at(at)?;
    let spelt = text.tokens[at].text.as_str();
    let plain = root(spelt, &GRAMMAR.negative_prefixes).or_else(|| without_less(spelt));
    let root = plain.or_else(|| root(spelt, &GRAMMAR.doubtful_prefixes))?;
    let is_kept = word.link.is_some_and(|it| it.by == Likeness::Stem);
    if (!is_kept && has_loose_form(other, root, word)) || (plain.is_some() && !word.is_anchor()) {
        return Some(Negation::Firm);
    }
    (plain.is_some() || spelt.ends_with("ble")).then_some(Negation::Loose)
}

fn root<'a>(word: &'a str, prefixes: &[String]) -> Option<&'a str> {
    prefixes.iter().filter_map(|it| word.strip_prefix(it)).find(|it| is_a_root(it))
}

fn without_less(word: &str) -> Option<&str> {
    word.strip_suffix("ly").unwrap_or(word).strip_suffix("less").filter(|it| is_a_root(it))
}

fn is_a_root(part: &str) -> bool {
    part.len() > 2 && is_english(part)
}

/// Whether `other` has a form of `root` that no word but `negated` accounts for.
fn has_loose_form(other: &Text, root: &str, negated: &Word) -> bool {
    let Some(root) = tokens(root).pop() else { return false };
    let own_id = negated.link.map(|it| it.id);
    let is_free = |it: &&Word| !it.is_anchor() || it.link.map(|it| it.id) == own_id;
    let mut stems = other.words.iter().filter(is_free).map(|it| &it.token.stem);
    stems.any(|stem| *stem == root.stem || share_a_root(stem, &root.stem))
}
