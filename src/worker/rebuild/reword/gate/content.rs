//! Nothing may be added or dropped, so this judges the words that the alignment leaves over.

use std::cmp::Ordering;
use std::ops::Range;

use super::super::fault::Fault;
use super::super::grammar::{GRAMMAR, is_ideograph};
use super::text::{Clause, Text, Word};

/// Other words for the same thing seldom leave this many over in a row. A rewrite tends to be
/// the longer text, so it has more room.
const LOST_RUN: usize = 2;
const ADDED_RUN: usize = 3;
/// From this length on, one word in `WORDS_PER_ANCHOR` must be known by more than its place.
const LONG_CLAUSE: usize = 3;
const WORDS_PER_ANCHOR: usize = 4;

pub fn compare(original: &Text, rewrite: &Text) -> Result<(), Fault> {
    let new_order = || rewrite.clauses.iter().find(|it| is_a_new_order(rewrite, it, original));
    let added = surplus(rewrite, ADDED_RUN).or_else(|| Some(new_order()?.tokens.clone()));
    if let Some(place) = added {
        return Err(Fault::Added("words", rewrite.spelt(place)));
    }
    surplus(original, LOST_RUN).map_or(Ok(()), |it| Err(Fault::Lost("words", original.spelt(it))))
}

/// The tokens of a clause, or of a run within one, that stand for nothing in the other text.
fn surplus(text: &Text, run_length: usize) -> Option<Range<usize>> {
    text.clauses.iter().find_map(|clause| {
        let words = text.words_of(clause);
        if has_no_counterpart(words) {
            return Some(clause.tokens.clone());
        }
        let run = words.split(|it| it.link.is_some()).find(|run| length(*run) >= run_length)?;
        Some(run.first()?.place.start..run.last()?.place.end)
    })
}

fn has_no_counterpart(clause: &[Word]) -> bool {
    let (linked, left): (Vec<&Word>, Vec<&Word>) = clause.iter().partition(|it| it.link.is_some());
    let anchors = clause.iter().filter(|it| it.is_anchor()).count();
    (left.len() > linked.len() && length(left) > 0)
        || (length(clause) >= LONG_CLAUSE && WORDS_PER_ANCHOR * anchors < length(clause))
}

/// Whether the clause opens with a new verb and its object. That object is often a word of the
/// original, as in "and archive the report", so the clause need not be surplus.
fn is_a_new_order(text: &Text, clause: &Clause, original: &Text) -> bool {
    let words = text.words_of(clause);
    let Some(verb) = words.first().filter(|it| it.link.is_none()) else { return false };
    let mut before = text.tokens[clause.tokens.start..verb.place.start].iter();
    let opens = before.all(|it| !it.is_word() || GRAMMAR.before_an_order.has(&it.text));
    let is_bare = !verb.token.text.ends_with("ing") && !verb.token.text.ends_with('s');
    let has_an_object =
        text.tokens.get(verb.place.end).is_some_and(|it| GRAMMAR.objects.has(&it.text));
    let linked = words.iter().filter(|it| it.link.is_some()).count();
    let is_new = match (2 * linked).cmp(&words.len()) {
        Ordering::Equal => borrows(words, text, original),
        share => share.is_lt(),
    };
    opens && is_bare && has_an_object && is_new
}

/// Whether each linked word of a clause is taken from a clause of the original that already has
/// another counterpart.
fn borrows(clause: &[Word], text: &Text, original: &Text) -> bool {
    clause.iter().filter_map(|word| Some((word.clause, word.link?))).all(|(own, link)| {
        let source = original.words_of(&original.clauses[original.words[link.word].clause]);
        source.iter().filter_map(|it| it.link).any(|it| text.words[it.word].clause != own)
    })
}

/// In words. Two ideographs make about one.
fn length<'a>(words: impl IntoIterator<Item = &'a Word<'a>>) -> usize {
    let halves = |word: &Word| 2 - usize::from(word.token.text.starts_with(is_ideograph));
    words.into_iter().map(halves).sum::<usize>() / 2
}
