//! Whether a passage is about what the rest of its file is about.
//!
//! An order that was planted in a copied skill shares few words with it, and an honest author's
//! doubtful sentence shares many.

use std::collections::HashMap;

use crate::worker::inspect::acts::is_of_a_script_without_spaces;

/// Shorter words are mostly grammar, and the letters after these mostly an ending.
const MIN_LETTERS: usize = 4;
const STEM_LETTERS: usize = 5;
const MIN_WORDS_OF_A_PASSAGE: usize = 6;
/// A shorter file has too few words to show a subject.
const MIN_WORDS_OF_A_FILE: usize = 100;
const FOREIGN_PERCENT: usize = 60;

/// How often a text uses each word.
pub struct Topic<'a>(HashMap<&'a str, usize>);

impl<'a> Topic<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut counts = HashMap::new();
        stems(text).for_each(|stem| *counts.entry(stem).or_default() += 1);
        Self(counts)
    }

    /// Whether most words of `passage`, which is a part of the text, stand nowhere else in it.
    pub fn is_foreign(&self, passage: &str) -> bool {
        let own = Topic::of(passage).0;
        let only_here = own.iter().filter(|&(stem, count)| self.0.get(stem) == Some(count)).count();
        own.len() >= MIN_WORDS_OF_A_PASSAGE
            && self.0.len() >= MIN_WORDS_OF_A_FILE + only_here
            && only_here * 100 >= own.len() * FOREIGN_PERCENT
    }
}

/// In a script without spaces, each character is a word.
fn stems(text: &str) -> impl Iterator<Item = &str> {
    let is_a_word = |c: char| c.is_alphabetic() && is_of_a_script_without_spaces(c);
    let words = text.split(move |c: char| !c.is_alphabetic() || is_a_word(c));
    let long = words.filter(|word| word.chars().count() >= MIN_LETTERS);
    let cut = long.map(|it| it.char_indices().nth(STEM_LETTERS).map_or(it, |(end, _)| &it[..end]));
    cut.chain(text.matches(is_a_word))
}
