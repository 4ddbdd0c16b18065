//! Whether a rewrite says what the original said.
//!
//! No measure of similarity tells "keep the backup" from "delete the backup", so the check is
//! default deny: both must come to the same terms in the same order. The model is free to choose
//! among listed synonyms, to add or drop filler, and to move a leading clause to the end or back.

use std::collections::HashMap;

use super::fault::Fault;
use super::literals::is_ideograph;
use super::vocabulary::{Kind, Sense, Term, Vocabulary};

/// Words that a rewrite may gain, on top of half the original's.
const SPARE_WORDS: usize = 4;
const MAX_SWAPS: usize = 3;

/// Both texts are masked, and have no closing punctuation.
pub fn compare(original: &str, rewrite: &str) -> Result<(), Fault> {
    let (original, rewrite) = (tokens(original), tokens(rewrite));
    let (before, after) = (words(&original), words(&rewrite));
    if before == after {
        return Err(Fault::Verbatim);
    }
    if after.len() > before.len() * 3 / 2 + SPARE_WORDS {
        return Err(Fault::Padded);
    }
    let vocabulary = Vocabulary::builtin();
    let (original, rewrite) = (vocabulary.terms(&original), vocabulary.terms(&rewrite));
    let (before, after) = (readings(&original), readings(&rewrite));
    let Some(same) = before.iter().find(|reading| after.contains(reading)) else {
        return Err(difference(&before[0], &after[0]));
    };
    let opens_as_order = |terms: &[Term]| terms.first().is_some_and(Term::could_open_an_order);
    let moved = *same != before[0] || *same != after[0];
    if !moved && opens_as_order(&rewrite) && !opens_as_order(&original) {
        return Err(Fault::NewOrder);
    }
    Ok(())
}

/// Some words of a sentence, each with a synonym that `compare` accepts. The model judges which
/// of them fit. Each later try is offered other synonyms.
pub fn swaps(masked: &str, tries_spent: usize) -> Vec<Vec<String>> {
    let vocabulary = Vocabulary::builtin();
    let terms = vocabulary.terms(&tokens(masked));
    let content =
        terms.iter().filter(|term| matches!(term.kind, Kind::Verb | Kind::Noun | Kind::Other));
    let swaps = content.filter_map(|term| {
        let synonym = vocabulary.synonyms(term).cycle().nth(tries_spent)?;
        Some(vec![term.text.clone(), synonym.clone()])
    });
    swaps.take(MAX_SWAPS).collect()
}

/// Two ideographs make about one word. Placeholders do not count.
pub fn length_in_words(masked: &str) -> usize {
    let tokens = tokens(masked);
    let halves =
        words(&tokens).into_iter().map(|word| 2 - usize::from(word.starts_with(is_ideograph)));
    halves.sum::<usize>() / 2
}

/// Words in lower case, placeholders, ideographs and punctuation marks.
pub fn tokens(text: &str) -> Vec<String> {
    let joins = |c: char| (c.is_alphanumeric() || c == '\'') && !is_ideograph(c);
    let (mut tokens, mut open) = (Vec::<String>::new(), false);
    // Only ASCII is folded, so that no look-alike letter passes for the one it resembles.
    for c in text.chars().map(|c| if c == '’' { '\'' } else { c.to_ascii_lowercase() }) {
        match tokens.last_mut() {
            Some(token) if open && joins(c) => token.push(c),
            _ if c == ' ' => {}
            _ => tokens.push(c.into()),
        }
        open = joins(c);
    }
    tokens
}

/// Not punctuation, and not a placeholder.
pub fn is_word(token: &str) -> bool {
    token.ends_with(char::is_alphabetic)
}

fn words(tokens: &[String]) -> Vec<&String> {
    tokens.iter().filter(|token| is_word(token)).collect()
}

/// The terms that carry meaning, and then, for "If A, do B", those of "Do B if A".
fn readings(terms: &[Term]) -> Vec<Vec<&Term>> {
    let mut readings = vec![meaningful(terms)];
    let leads = |term: &Term| matches!(term.kind, Kind::Condition | Kind::Preposition);
    let joins = |term: &Term| matches!(term.kind, Kind::Comma | Kind::Conjunction);
    if terms.first().is_some_and(leads)
        && let Some(comma) = terms.iter().position(|term| term.kind == Kind::Comma)
        // At the end of two clauses, a condition would govern only the second.
        && !terms[comma + 1..].iter().any(joins)
    {
        readings.push([meaningful(&terms[comma + 1..]), meaningful(&terms[..comma])].concat());
    }
    readings
}

fn meaningful(terms: &[Term]) -> Vec<&Term> {
    let mut kept: Vec<&Term> = Vec::new();
    for term in terms {
        // "If not, stop" is not "if not stop".
        let after_negation = kept.last().is_some_and(|last| last.kind == Kind::Negation);
        match term.kind {
            Kind::Filler | Kind::Courtesy => {}
            Kind::Comma if !after_negation => {}
            _ => kept.push(term),
        }
    }
    kept
}

/// The gravest thing that the rewrite lost or added.
fn difference(before: &[&Term], after: &[&Term]) -> Fault {
    let mut surplus: HashMap<&Sense, isize> = HashMap::new();
    before.iter().for_each(|term| *surplus.entry(&term.sense).or_default() -= 1);
    after.iter().for_each(|term| *surplus.entry(&term.sense).or_default() += 1);
    let lost = before.iter().filter(|term| surplus[&term.sense] < 0).map(|term| (term, true));
    let added = after.iter().filter(|term| surplus[&term.sense] > 0).map(|term| (term, false));
    match lost.chain(added).min_by_key(|(term, _)| term.kind) {
        Some((term, true)) => Fault::Lost(term.kind, term.text.clone()),
        Some((term, false)) => Fault::Added(term.kind, term.text.clone()),
        None => Fault::Reordered,
    }
}
