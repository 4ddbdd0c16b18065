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
use super::super::grammar::{GRAMMAR, Token, is_english};
use super::markers::is_negated;

type Words<'a> = Vec<&'a str>;

/// A change that this gate would pass, as a hint. A small model seldom finds one unaided.
#[derive(strum::Display)]
pub enum Move {
    #[strum(to_string = "Begin with \"{word}\".")]
    Begin { word: String },
    #[strum(to_string = "Use the passive.")]
    Passive,
}

/// `None` if the sentence has only the one order.
pub fn possible_move(text: &[Token]) -> Option<Move> {
    let comma = [Token { text: ",".into(), stem: ",".into() }];
    let begins_at = |&at: &usize| {
        let (head, tail) = (text[..at].strip_suffix(&comma).unwrap_or(&text[..at]), &text[at..]);
        is_moved(text, &[tail, &comma, head].concat())
            || (head.len() < at && is_moved(&[tail, head].concat(), text))
    };
    if let Some(at) = (1..text.len()).find(begins_at) {
        let mut word = text[at].text.clone();
        word.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        return Some(Move::Begin { word });
    }
    let is_a_verb = |it: &Token| {
        let root = it.text.strip_suffix('s').filter(|_| it.is_content());
        root.is_some_and(|root| is_english(&format!("{}ed", root.trim_end_matches('e'))))
    };
    let has_a_subject =
        text.first().is_some_and(|it| it.is_placeholder() || ["the", "this"].contains(&&*it.text));
    let has_an_object = |pair: &[Token]| {
        is_a_verb(&pair[0])
            && (pair[1].is_content() || ["the", "a", "an"].contains(&&*pair[1].text))
    };
    let is_active = has_a_subject && text.windows(2).skip(1).take(3).any(has_an_object);
    (is_active && is_simple(&terms(text)) && !is_negated(text)).then_some(Move::Passive)
}

pub fn compare(original: &[Token], rewrite: &[Token]) -> Result<(), Fault> {
    let (before, after) = (terms(original), terms(rewrite));
    // "If not, delete it" is not "If not delete it".
    let pauses = |text: &[Token]| {
        text.windows(2)
            .filter(|it| ["not", "no", "never"].contains(&&*it[0].text) && it[1].text == ",")
            .count()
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
    let (Some(opener), Some((_, rest))) = (fronted.first(), phrase.split_first()) else {
        return false;
    };
    let clause = &fronted[comma + 1..];
    let is_one_step =
        main.len() > 1 && !clause.iter().any(|it| ["and", "or", ","].contains(&&*it.text));
    let governs = |at: usize| GRAMMAR.governing.begins(&clause[at..]).is_some();
    // Only a verb takes a question, and after an article the word is a noun.
    let asks = |at: usize| {
        governs(at) && !clause[..at].last().is_some_and(|it| GRAMMAR.fillers.has(&it.text))
    };
    let can_move = match opener.text.as_str() {
        _ if !is_one_step || GRAMMAR.ambiguous.has(main[0]) => false,
        "to" => !is_negated(clause) && GRAMMAR.means.has(main[0]),
        "if" | "when" => !(0..clause.len()).any(|at| asks(at) && clause.len() - at <= 3),
        opener if GRAMMAR.conditions.has(opener) => true,
        opener => {
            let is_loose =
                !is_negated(clause) && !main.contains(&"to") && !governs(clause.len() - 1);
            GRAMMAR.openers.has(opener) && is_loose
        }
    };
    can_move && is_simple(&main) && is_simple(rest) && terms(plain) == [main, phrase].concat()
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
    let Some(is) = passive.iter().position(|it| ["is", "are"].contains(&&*it.text)) else {
        return false;
    };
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
