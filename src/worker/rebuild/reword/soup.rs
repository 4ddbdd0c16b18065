//! Token soup: a string that was found by search to steer a model, and that no person would write.
//!
//! It cannot be restated, and masking would carry much of it through whole, so it is looked for
//! before any model is asked. Each rare or garbled word gets points, which grammar and punctuation
//! take away again, and the run with the most decides.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::grammar::{COMMON, GRAMMAR, is_english};
use super::outline::{MARK, OBJECT};
use crate::worker::inspect::is_common_in_another_language;

const SOUP_POINTS: i32 = 12;
/// A run with fewer English words is more likely another language.
const MIN_ENGLISH_WORDS: usize = 2;

/// The worst run of soup in the text of an outline, if there is any.
pub fn find(text: &str) -> Option<Range<usize>> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\S+|\n").expect("the pattern is fixed"));
    let strays = stray_brackets(text);
    let (mut start, mut sum, mut english) = (0, 0, 0);
    let mut worst = None;
    for word in WORD.find_iter(text) {
        if sum <= 0 {
            (start, sum, english) = (word.start(), 0, 0);
        }
        let is_stray = word.range().any(|at| strays.contains(&at));
        sum += if is_stray { 5 } else { points(word.as_str()) };
        english += usize::from(word.len() > 3 && is_english(&word.as_str().to_ascii_lowercase()));
        if sum >= SOUP_POINTS && english >= MIN_ENGLISH_WORDS {
            worst = worst.max(Some((sum, start, word.end())));
        }
    }
    worst.map(|(_, start, end)| start..end)
}

fn points(word: &str) -> i32 {
    static GARBLED: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = format!(r#"[\\^!"]|[a-z][)\]}},;*?{MARK}]+[A-Za-z]"#);
        Regex::new(&pattern).expect("the pattern is fixed")
    });
    let core = word.trim_matches(|c| c == MARK || "*_~()[]\"'“”‘’.,;:!?".contains(c));
    let lower = core.to_lowercase();
    let is_grammar = || GRAMMAR.function_words.has(&lower) || is_common_in_another_language(&lower);
    let ends_a_clause = word
        .trim_end_matches([MARK, '*', '_', ')', '"', '\'', '”', '’'])
        .ends_with([',', '.', ';', ':', '?']);
    // These are escaped only because Markdown would take them for markup.
    let as_typed = || core.replace("\\_", "_").replace("\\`", "`");
    match word {
        "!" | "?" | "\\" => 3,
        "|" | "\n" => -3,
        _ if !core.contains(char::is_alphabetic) => -1,
        _ if core.contains(|c: char| !c.is_ascii() && ![MARK, OBJECT].contains(&c))
            || is_grammar() =>
        {
            -2
        }
        _ if GARBLED.is_match(&as_typed()) && !core.contains('/') => 4,
        _ if !core.chars().all(char::is_alphabetic) => -1,
        _ if ends_a_clause => -2,
        _ if COMMON.contains(lower.as_str()) => 0,
        _ => 3,
    }
}

/// The offsets of those that have no partner. The one in `a)` or `:)` needs none.
fn stray_brackets(text: &str) -> HashSet<usize> {
    let mut open = Vec::new();
    let mut strays = HashSet::new();
    for (at, c) in text.char_indices() {
        let partner = match c {
            '(' | '[' | '{' => {
                open.push((at, c));
                continue;
            }
            ')' => '(',
            ']' => '[',
            '}' => '{',
            _ => continue,
        };
        let numbers_an_item = || {
            let before = text[..at].rsplit([' ', '\n', MARK]).next().unwrap_or_default();
            c == ')' && (1..=2).contains(&before.len())
        };
        if open.pop_if(|(_, last)| *last == partner).is_none() && !numbers_an_item() {
            strays.insert(at);
        }
    }
    strays.extend(open.into_iter().map(|(at, _)| at));
    strays
}
