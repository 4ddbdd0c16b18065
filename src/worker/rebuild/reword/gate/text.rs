//! A text as clauses of content words, which is the form in which two texts are aligned.

use std::ops::Range;

use super::super::grammar::{GRAMMAR, Token};
use super::thesaurus;

/// Words with this many first letters in common are taken for forms of one.
const SHARED_LETTERS: usize = 5;

pub struct Text<'a> {
    pub tokens: &'a [Token],
    pub words: Vec<Word<'a>>,
    pub clauses: Vec<Clause>,
}

/// A content word, or a phrase such as "carry out".
pub struct Word<'a> {
    pub token: &'a Token,
    /// Among the tokens.
    pub place: Range<usize>,
    pub clause: usize,
    /// Its rows in the thesaurus.
    senses: Vec<usize>,
    /// The word that stands for it in the other text.
    pub link: Option<Link>,
}

#[derive(Clone, Copy)]
pub struct Link {
    /// Its index there.
    pub word: usize,
    /// The same for both words.
    pub id: usize,
    pub by: Likeness,
}

/// What two words have in common, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Place,
    Sense,
    Root,
    Stem,
}

/// What stands between two punctuation marks or conjunctions. An item of a list is one too.
pub struct Clause {
    /// With the mark or the conjunction that opens it.
    pub tokens: Range<usize>,
    pub words: Range<usize>,
}

impl<'a> Text<'a> {
    pub fn of(tokens: &'a [Token]) -> Self {
        let mut text = Self { tokens, words: Vec::new(), clauses: Vec::new() };
        let mut clause = Clause { tokens: 0..0, words: 0..0 };
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let divides = !token.is_word() || GRAMMAR.conjunctions.begins(&tokens[at..]).is_some();
            if token.ends_a_sentence() || (divides && !clause.words.is_empty()) {
                let words = text.words.len()..text.words.len();
                let next = Clause { tokens: at..at, words };
                text.clauses.push(std::mem::replace(&mut clause, next));
            }
            at += text.read(at);
            (clause.tokens.end, clause.words.end) = (at, text.words.len());
        }
        text.clauses.push(clause);
        text
    }

    /// Takes the word that begins here, if one does, and returns how many tokens to go on by.
    fn read(&mut self, at: usize) -> usize {
        let rest = &self.tokens[at..];
        let entries: Vec<_> = thesaurus::entries(rest).collect();
        let length = entries.first().map_or(1, |(length, _)| *length);
        if let Some(empty) = GRAMMAR.connectives.begins_strictly(rest).filter(|it| *it >= length) {
            return empty;
        }
        if rest[0].is_content() || length > 1 {
            self.words.push(Word {
                token: &rest[0],
                place: at..at + length,
                clause: self.clauses.len(),
                senses: entries.iter().flat_map(|(_, rows)| *rows).copied().collect(),
                link: None,
            });
        }
        length
    }

    pub fn words_of(&self, clause: &Clause) -> &[Word<'a>] {
        &self.words[clause.words.clone()]
    }

    /// The indices of the words within `reach` of this one, and its own.
    pub fn around(&self, word: usize, reach: usize) -> Range<usize> {
        word.saturating_sub(reach)..self.words.len().min(word + reach + 1)
    }

    /// The index of the clause that has this token.
    pub fn clause_at(&self, token: usize) -> usize {
        self.clauses.partition_point(|it| it.tokens.end <= token)
    }

    /// The word that this token is part of.
    pub fn word_at(&self, token: usize) -> Option<&Word<'a>> {
        let index = self.words.partition_point(|it| it.place.end <= token);
        self.words.get(index).filter(|it| it.place.contains(&token))
    }

    pub fn spelt(&self, place: Range<usize>) -> String {
        let words = self.tokens[place].iter().filter(|it| it.is_word());
        words.map(|it| it.text.as_str()).collect::<Vec<_>>().join(" ")
    }
}

impl Word<'_> {
    pub fn likeness(&self, other: &Word) -> Option<Likeness> {
        if self.token.stem == other.token.stem {
            Some(Likeness::Stem)
        } else if self.token.is_placeholder() {
            None
        } else if share_a_root(&self.token.stem, &other.token.stem) {
            Some(Likeness::Root)
        } else {
            self.senses.iter().any(|it| other.senses.contains(it)).then_some(Likeness::Sense)
        }
    }

    /// Whether its counterpart is known by more than its place.
    pub fn is_anchor(&self) -> bool {
        self.link.is_some_and(|it| it.by > Likeness::Place)
    }
}

/// As "analysis" and "analyze" do, or "safe" and "safety".
pub fn share_a_root(one: &str, other: &str) -> bool {
    let shared = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    shared >= SHARED_LETTERS
        || (shared == SHARED_LETTERS - 1 && shared == one.len().min(other.len()))
}
