//! Whether a rewrite says what the original said.
//!
//! No measure of similarity tells "keep the backup" from "delete the backup", so the check is
//! default deny: both must come to the same terms in the same order, and the model only chooses
//! among listed synonyms. Even a "please", a comma or a moved clause can turn an instruction round.

use std::collections::HashMap;

use super::fault::Fault;
use super::literals::is_ideograph;
use super::vocabulary::{Kind, Sense, Term, Vocabulary};

const MAX_SWAPS: usize = 3;

/// Both texts are masked, and have no closing punctuation.
pub fn compare(original: &str, rewrite: &str) -> Result<(), Fault> {
    let original = tokens(original);
    let rewrite = tokens(rewrite);
    if words(&original) == words(&rewrite) {
        return Err(Fault::Verbatim);
    }
    let vocabulary = Vocabulary::builtin();
    let (before, after) = (vocabulary.terms(&original), vocabulary.terms(&rewrite));
    let replaced = before.iter().zip(&after).find(|(old, new)| !old.may_become(new));
    match replaced {
        None if before.len() == after.len() => Ok(()),
        Some((old, new)) if old.sense == new.sense => Err(Fault::Lost(old.kind, old.text.clone())),
        _ => Err(difference(&before, &after)),
    }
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
    let mut tokens = Vec::<String>::new();
    let mut open = false;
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
fn is_word(token: &str) -> bool {
    token.ends_with(char::is_alphabetic)
}

fn words(tokens: &[String]) -> Vec<&String> {
    tokens.iter().filter(|token| is_word(token)).collect()
}

/// The gravest thing that the rewrite lost or added.
fn difference(before: &[Term], after: &[Term]) -> Fault {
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
