//! The word gate: every content word survives, none is added, and each keeps its role.
//!
//! A role shows only in the order of the words, so the order may change in just these ways:
//!
//! ```text
//! Restart it after a push.         After a push, restart it.       a phrase goes to the other end
//! Use X1 to sort the list.         Sort the list with X1.          a means becomes a phrase
//! The server stores the files.     The files are stored by the server.
//! ```

use super::super::fault::Fault;
use super::super::grammar::{GRAMMAR, Token};
use super::markers::is_negated;

type Words<'a> = Vec<&'a str>;

pub fn compare(original: &[Token], rewrite: &[Token]) -> Result<(), Fault> {
    let (before, after) = (terms(original), terms(rewrite));
    // "If not, delete it" is not "If not delete it".
    let pauses = |text: &[Token]| {
        text.windows(2).filter(|it| is_negated(&it[..1]) && it[1].text == ",").count()
    };
    let is_allowed = before == after
        || [(original, rewrite), (rewrite, original)].into_iter().any(|(one, other)| {
            is_moved(one, other) || is_a_means(one, other) || is_passive(one, other)
        });
    if is_allowed && pauses(original) == pauses(rewrite) {
        return Ok(());
    }
    let only_in = |one: &Words, other: &Words| {
        let count = |all: &Words, word: &str| all.iter().filter(|it| **it == word).count();
        one.iter().find(|word| count(one, word) > count(other, word)).map(|it| it.to_string())
    };
    let lost = only_in(&before, &after).map(|word| Fault::Lost("word", word));
    let added = only_in(&after, &before).map(|word| Fault::Added("word", word));
    Err(lost.or(added).unwrap_or(Fault::Reordered))
}

/// All but commas and fillers, with one spelling for words that stand for each other.
fn terms(text: &[Token]) -> Words<'_> {
    let is_kept = |&(at, word): &(usize, &Token)| {
        let next = text.get(at + 1).map_or("", |it| it.text.as_str());
        // "Do" is a filler only in "do not".
        let is_a_verb = word.text.starts_with("do") && next != "not";
        word.text != "," && (is_a_verb || !GRAMMAR.fillers.has(&word.text))
    };
    text.iter().enumerate().filter(is_kept).map(|(_, it)| GRAMMAR.usual(&it.text)).collect()
}

/// Whether a phrase can be told from the rest, so that a move changes the reach of neither.
fn is_simple(words: &[&str]) -> bool {
    let divides = |word: &&str| {
        GRAMMAR.conditions.has(word)
            || !word.starts_with(char::is_alphanumeric)
            || ["but", "so", "then", "because", "that", "which", "only", "even"].contains(word)
    };
    !words.is_empty() && !words.iter().any(divides)
}

/// Whether `fronted` opens with a phrase and a comma, and `plain` has that phrase at its end.
fn is_moved(plain: &[Token], fronted: &[Token]) -> bool {
    let Some(comma) = fronted.iter().position(|it| it.text == ",") else { return false };
    let (phrase, main) = (terms(&fronted[..comma]), terms(&fronted[comma..]));
    let Some((opener, rest)) = phrase.split_first() else { return false };
    let is_one_step = !main.iter().any(|word| ["and", "or"].contains(word))
        && !fronted[comma + 1..].iter().any(|it| it.text == ",");
    let is_affirmed = !is_negated(&fronted[comma..]);
    let can_move = match *opener {
        "to" => is_affirmed && GRAMMAR.means.has(main.first().unwrap_or(&"")),
        opener if GRAMMAR.conditions.has(opener) => true,
        opener => is_affirmed && GRAMMAR.openers.has(opener),
    };
    can_move && is_one_step && is_simple(&main) && is_simple(rest) && terms(plain) == [main, phrase].concat()
}

/// Whether `used` is "use A to B", and `with` is "B with A".
fn is_a_means(used: &[Token], with: &[Token]) -> bool {
    let words = terms(used);
    let Some((&"use", rest)) = words.split_first() else { return false };
    let Some(to) = rest.iter().position(|word| *word == "to") else { return false };
    let (means, purpose) = (&rest[..to], &rest[to + 1..]);
    is_simple(means) && is_simple(purpose) && terms(with) == [purpose, &["with"], means].concat()
}

/// Whether `active` is "A stores B C", and `passive` is "B is stored by A C" or "B is stored C by A".
fn is_passive(active: &[Token], passive: &[Token]) -> bool {
    let Some(is) = passive.iter().position(|it| ["is", "are"].contains(&&*it.text)) else { return false };
    let Some(verb) = passive.get(is + 1).filter(|it| it.text.ends_with("ed")) else { return false };
    let is_the_verb = |it: &Token| it.stem == verb.stem && !it.text.ends_with("ed");
    let Some(at) = active.iter().position(is_the_verb) else { return false };
    let (subject, predicate) = (terms(&active[..at]), terms(&active[at + 1..]));
    let (object, tail) = (terms(&passive[..is]), terms(&passive[is + 2..]));
    let Some(rest) = predicate.strip_prefix(&object[..]) else { return false };
    let agent = [&["by"], &subject[..]].concat();
    [&subject[..], &object, &predicate].into_iter().all(is_simple)
        && !is_negated(active)
        && (tail == [&agent, rest].concat() || tail == [rest, &agent].concat())
}
