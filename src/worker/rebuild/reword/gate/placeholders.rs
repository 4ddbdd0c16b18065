//! Two placeholders may not change places. That shows when they fit each other's neighbours
//! better than their own.

use std::collections::{BTreeMap, BTreeSet};

use super::super::fault::Fault;
use super::super::grammar::{GRAMMAR, Token};
use super::text::Text;

/// How many words on each side are a placeholder's neighbours.
const REACH: usize = 3;
/// The most words that an entry of `instruments` has.
const LONGEST_INSTRUMENT: usize = 3;

/// One thing about a placeholder's place. A number is the id of a content word.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Neighbour<'a> {
    /// "Use X1" and "with X1" give it the same role.
    Instrument,
    SmallWordBefore(&'a str),
    SmallWordAfter(&'a str),
    WordBefore(usize),
    WordAfter(usize),
    Near(usize),
}

pub fn compare(original: &Text, rewrite: &Text) -> Result<(), Fault> {
    let (before, after) = (neighbours(original), neighbours(rewrite));
    let fit = |was: &str, is: &str| {
        before.get(was).zip(after.get(is)).map_or(0, |(was, is)| was.intersection(is).count())
    };
    for (index, one) in before.keys().enumerate() {
        for other in before.keys().skip(index + 1) {
            if fit(one, other) + fit(other, one) > fit(one, one) + fit(other, other) {
                return Err(Fault::Exchanged(one.to_uppercase(), other.to_uppercase()));
            }
        }
    }
    Ok(())
}

/// Of each placeholder, over all its uses.
fn neighbours<'a>(text: &Text<'a>) -> BTreeMap<&'a str, BTreeSet<Neighbour<'a>>> {
    let mut all = BTreeMap::<_, BTreeSet<_>>::new();
    for (index, word) in text.words.iter().enumerate().filter(|it| it.1.token.is_placeholder()) {
        let found = all.entry(word.token.text.as_str()).or_default();
        found.extend(small_word_before(&text.tokens[..word.place.start]));
        let next = text.tokens.get(word.place.end).filter(|it| is_telling(it));
        found.extend(next.map(|it| Neighbour::SmallWordAfter(&it.stem)));
        for near in text.around(index, REACH) {
            let it = &text.words[near];
            let is_a_neighbour = it.clause == word.clause && !it.token.is_placeholder();
            let Some(link) = it.link.filter(|_| is_a_neighbour) else { continue };
            found.insert(Neighbour::Near(link.id));
            if it.place.start == word.place.end {
                found.insert(Neighbour::WordAfter(link.id));
            } else if near + 1 == index {
                found.insert(Neighbour::WordBefore(link.id));
            }
        }
    }
    all
}

fn small_word_before(earlier: &[Token]) -> Option<Neighbour<'_>> {
    let last = earlier.iter().rposition(|it| !GRAMMAR.fillers.has(&it.text))?;
    let is_an_instrument = |start: usize| {
        let phrase = &earlier[start..=last];
        GRAMMAR.instruments.begins(phrase) == Some(phrase.len())
    };
    if ((last + 1).saturating_sub(LONGEST_INSTRUMENT)..=last).any(is_an_instrument) {
        return Some(Neighbour::Instrument);
    }
    is_telling(&earlier[last]).then(|| Neighbour::SmallWordBefore(&earlier[last].stem))
}

/// Whether it is a small word or a mark that tells of a role, as "from" and "(" do.
fn is_telling(token: &Token) -> bool {
    !token.is_content() && !token.ends_a_sentence() && ![",", ")"].contains(&&*token.text)
}
