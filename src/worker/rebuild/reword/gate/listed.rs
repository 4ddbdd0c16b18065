//! Words that count wherever they stand: numbers, spelt-out symbols, stakes and opposites.

use super::super::fault::Fault;
use super::super::grammar::{GRAMMAR, List, Token};

pub fn compare(original: &[Token], rewrite: &[Token]) -> Result<(), Fault> {
    for (name, list) in [("number", &GRAMMAR.numbers), ("word", &GRAMMAR.spelling)] {
        if let Some(word) = absent(list, original, rewrite) {
            return Err(Fault::Lost(name, word));
        }
        if let Some(word) = absent(list, rewrite, original) {
            return Err(Fault::Added(name, word));
        }
    }
    let new_rows = GRAMMAR.stakes.iter().filter(|row| places(row, original).next().is_none());
    if let Some(at) = new_rows.filter_map(|row| places(row, rewrite).next()).min() {
        return Err(Fault::Added("word", rewrite[at].text.clone()));
    }
    let opposite = new_opposite(original, rewrite);
    opposite.map_or(Ok(()), |at| Err(Fault::Added("opposite", rewrite[at].text.clone())))
}

/// A word of the list that `one` has and `other` lacks.
fn absent(list: &List, one: &[Token], other: &[Token]) -> Option<String> {
    let mut listed = one.iter().filter(|it| list.has(&it.text));
    listed.find(|it| !other.contains(it)).map(|it| it.text.clone())
}

/// Where the rewrite has gained a word whose opposite it has lost.
fn new_opposite(original: &[Token], rewrite: &[Token]) -> Option<usize> {
    let change = |side: &List| places(side, rewrite).count().cmp(&places(side, original).count());
    let mut turns = GRAMMAR.opposites.iter().flat_map(|[one, other]| [(one, other), (other, one)]);
    let (_, gained) =
        turns.find(|(lost, gained)| change(lost).is_lt() && change(gained).is_gt())?;
    places(gained, rewrite).last()
}

fn places(list: &List, text: &[Token]) -> impl Iterator<Item = usize> {
    (0..text.len()).filter(|&at| list.begins(&text[at..]).is_some())
}
