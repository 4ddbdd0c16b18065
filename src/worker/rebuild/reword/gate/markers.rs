//! Numbers, negations, obligations and conditions must survive, in whatever words.

use std::ops::Range;

use super::super::fault::Fault;
use super::super::grammar::{GRAMMAR, List, Marker, Token};

pub fn compare(original: &[Token], rewrite: &[Token]) -> Result<(), Fault> {
    for (name, marker) in &GRAMMAR.markers {
        if let Some(words) = unmatched(marker, original, rewrite) {
            return Err(Fault::Lost(name, words));
        }
        if let Some(words) = unmatched(marker, rewrite, original) {
            return Err(Fault::Added(name, words));
        }
    }
    for (name, list) in [("number", &GRAMMAR.numbers), ("word", &GRAMMAR.spelling)] {
        if let Some(word) = absent(list, original, rewrite) {
            return Err(Fault::Lost(name, word));
        }
        if let Some(word) = absent(list, rewrite, original) {
            return Err(Fault::Added(name, word));
        }
    }
    let moved =
        no_longer_negated(original, rewrite).or_else(|| no_longer_negated(rewrite, original));
    moved.map_or(Ok(()), |word| Err(Fault::MovedNegation(word)))
}

pub fn is_negated(text: &[Token]) -> bool {
    !places(&negation().always, text).is_empty()
}

fn negation() -> &'static Marker {
    &GRAMMAR.markers["negation"]
}

fn places(list: &List, text: &[Token]) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for at in 0..text.len() {
        if found.last().is_none_or(|last| last.end <= at) {
            found.extend(list.begins(&text[at..]).map(|length| at..at + length));
        }
    }
    found
}

/// A marker of `one` that has no counterpart in `other`.
fn unmatched(marker: &Marker, one: &[Token], other: &[Token]) -> Option<String> {
    let needed = places(&marker.always, one);
    let firm = places(&marker.always, other);
    // A loose word that both texts have is there for its own sake.
    let mut loose = places(&marker.sometimes, other);
    loose.retain(|it| !firm.iter().any(|taken| taken.contains(&it.start)));
    for shared in places(&marker.sometimes, one) {
        let same = loose.iter().position(|it| other[it.start].stem == one[shared.start].stem);
        same.map(|index| loose.remove(index));
    }
    if needed.len() <= firm.len() + loose.len() {
        return None;
    }
    let is_gone = |it: &&Range<usize>| !other.iter().any(|word| word.stem == one[it.start].stem);
    let place = needed.iter().find(is_gone).or(needed.last())?;
    Some(one[place.clone()].iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(" "))
}

fn absent(list: &List, one: &[Token], other: &[Token]) -> Option<String> {
    let mut listed = one.iter().filter(|it| list.has(&it.text));
    listed.find(|it| !other.contains(it)).map(|it| it.text.clone())
}

/// The first thing that a negation of `one` denies, if `other` has it in no negated clause.
fn no_longer_negated(one: &[Token], other: &[Token]) -> Option<String> {
    let Marker { always, sometimes } = negation();
    let denied = clauses(one).flat_map(|clause| {
        let after = |place: Range<usize>| clause[place.end..].iter().find(|it| it.is_content());
        places(always, clause).into_iter().filter_map(after)
    });
    let is_affirmed = |word: &&Token| {
        let mut with_it =
            clauses(other).filter(|it| it.iter().any(|it| it.stem == word.stem)).peekable();
        with_it.peek().is_some()
            && with_it.all(|clause| !is_negated(clause) && places(sometimes, clause).is_empty())
    };
    denied.into_iter().find(is_affirmed).map(|it| it.text.clone())
}

fn clauses(text: &[Token]) -> impl Iterator<Item = &[Token]> {
    text.split(|it| {
        !it.is_word() || ["and", "but", "then", "so", "because", "if", "when"].contains(&&*it.text)
    })
}
