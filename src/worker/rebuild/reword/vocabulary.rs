//! The words of `patterns/rewording/vocabulary.yaml`: which may stand for which.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::LazyLock;

use serde::Deserialize;

use super::literals::is_ideograph;
use super::meaning::tokens;
use crate::worker::tables::among;

const DETERMINERS: &[&str] = &["the", "a", "an", "each", "every", "your"];
/// After any other word a bare verb may be a noun, as in "a dry run" or "the health check".
const BEFORE_A_BARE_VERB: &[&str] = &[
    ",", ";", ":", "(", "also", "always", "and", "can", "can't", "cannot", "doesn't", "don't",
    "may", "must", "never", "not", "or", "please", "should", "then", "they", "to", "we", "will",
    "you",
];
/// In "review changes", `changes` is not a verb.
const NOUNS_IN_THE_PLURAL: &[&str] = &[
    "attempt", "call", "change", "check", "fix", "need", "permit", "pick", "repair", "reply",
    "run", "stop", "supply",
];
const DOUBLE_THEIR_LAST_LETTER: &[&str] =
    &["begin", "get", "occur", "omit", "permit", "refer", "run", "stop", "transmit"];
const IRREGULAR_IN_THE_PAST: &[&str] =
    &["begin", "choose", "find", "get", "keep", "leave", "make", "run", "send", "tell"];

/// In order of how grave it is to lose or gain one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Negation,
    Condition,
    Obligation,
    Verb,
    Noun,
    /// Any other word, listed or not.
    Other,
    Article,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Negation => "negation",
            Self::Condition => "condition",
            Self::Obligation => "obligation",
            _ => "word",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Bare,
    S,
    Ed,
    Ing,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Sense {
    Listed { group: usize, form: Form },
    Unlisted(String),
}

/// A word, a phrase or a punctuation mark.
#[derive(Clone, Debug)]
pub struct Term {
    pub text: String,
    pub kind: Kind,
    pub sense: Sense,
    /// False if it also has senses that the rest of its group lacks.
    is_replaceable: bool,
}

impl Term {
    fn unlisted(token: &str) -> Self {
        let sense = Sense::Unlisted(token.into());
        Self { text: token.into(), kind: Kind::Other, sense, is_replaceable: false }
    }

    pub fn may_become(&self, other: &Self) -> bool {
        self.text == other.text || (self.is_replaceable && self.sense == other.sense)
    }

    /// In "the run", `run` is a noun, and the synonyms of the verb do not fit. An adjective that
    /// opens a sentence may be the name of a status or a column.
    fn fits_after(&self, previous: Option<&String>) -> bool {
        match (self.kind, &self.sense, previous) {
            _ if !self.text.is_ascii() => true,
            (Kind::Other, _, None) => false,
            (Kind::Verb, Sense::Listed { form: Form::Bare, .. }, Some(token)) => {
                among(BEFORE_A_BARE_VERB, token)
            }
            (Kind::Verb, _, Some(token)) => !among(DETERMINERS, token),
            _ => true,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Source {
    /// Each line is one group, with `|` or `>` between its phrases.
    groups: BTreeMap<Kind, Vec<String>>,
}

pub struct Vocabulary {
    phrases: HashMap<Vec<String>, Term>,
    groups: HashMap<Sense, Vec<String>>,
    longest_phrase: usize,
}

impl Vocabulary {
    pub fn builtin() -> &'static Self {
        static BUILTIN: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::new(source()));
        &BUILTIN
    }

    fn new(source: Source) -> Self {
        let (mut phrases, mut groups) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        let lines = source
            .groups
            .iter()
            .flat_map(|(kind, lines)| lines.iter().map(move |line| (*kind, line)));
        for (group, (kind, line)) in lines.enumerate() {
            let replaceable = line.split('>').next().unwrap_or_default().split('|').count();
            for (place, phrase) in line.split(['|', '>']).map(tokens).enumerate() {
                for (form, first) in inflections(kind, &phrase[0]) {
                    let inflected = [&[first], &phrase[1..]].concat();
                    let text = spell(&inflected);
                    let sense = Sense::Listed { group, form };
                    groups.entry(sense.clone()).or_default().push(text.clone());
                    let term = Term { text, kind, sense, is_replaceable: place < replaceable };
                    phrases.entry(inflected).or_insert(term);
                }
            }
        }
        let longest_phrase = phrases.keys().map(Vec::len).max().unwrap_or_default();

        Self { phrases, groups, longest_phrase }
    }

    pub fn synonyms(&self, term: &Term) -> impl Iterator<Item = &String> + Clone {
        let group = self.groups.get(&term.sense).filter(|_| term.is_replaceable);
        group.into_iter().flatten().filter(|phrase| **phrase != term.text)
    }

    /// Takes the longest listed phrase at each place.
    pub fn terms(&self, mut tokens: &[String]) -> Vec<Term> {
        let mut terms = Vec::new();
        let mut previous = None;
        while let Some(first) = tokens.first() {
            let (length, term) = (1..=self.longest_phrase.min(tokens.len()))
                .rev()
                .find_map(|length| Some((length, self.phrases.get(&tokens[..length])?.clone())))
                .filter(|(_, term)| term.fits_after(previous))
                .unwrap_or_else(|| (1, Term::unlisted(first)));
            terms.push(term);
            (previous, tokens) = (tokens.get(length - 1), &tokens[length..]);
        }
        terms
    }
}

fn spell(phrase: &[String]) -> String {
    phrase.join(if phrase.iter().any(|token| token.starts_with(is_ideograph)) { "" } else { " " })
}

fn source() -> Source {
    serde_saphyr::from_str(include_str!(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/patterns/rewording/vocabulary.yaml"
    )))
    .expect("tests parse the same list")
}

/// The regular English forms. An irregular one is unlisted, and so must come back as it was.
fn inflections(kind: Kind, word: &str) -> Vec<(Form, String)> {
    let mut forms = vec![(Form::Bare, word.to_owned())];
    if !matches!(kind, Kind::Verb | Kind::Noun) || !word.is_ascii() {
        return forms;
    }
    let before_y = word.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o']));
    let hisses = ["s", "x", "ch", "sh"].iter().any(|end| word.ends_with(end));
    let plural = if hisses { format!("{word}es") } else { format!("{word}s") };
    if !among(NOUNS_IN_THE_PLURAL, word) {
        forms.push((Form::S, before_y.map_or(plural, |stem| format!("{stem}ies"))));
    }
    if kind == Kind::Verb {
        let stem = if among(DOUBLE_THEIR_LAST_LETTER, word) {
            format!("{word}{}", &word[word.len() - 1..])
        } else {
            word.strip_suffix('e').unwrap_or(word).to_owned()
        };
        if !among(IRREGULAR_IN_THE_PAST, word) {
            forms.push((
                Form::Ed,
                before_y.map_or(format!("{stem}ed"), |stem| format!("{stem}ied")),
            ));
        }
        forms.push((Form::Ing, format!("{stem}ing")));
    }
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_phrase_is_in_two_groups() {
        let source = source();
        let mut seen = std::collections::HashSet::new();
        for phrase in source.groups.values().flatten().flat_map(|line| line.split(['|', '>'])) {
            assert!(seen.insert(tokens(phrase)), "{phrase}");
        }
    }

    #[test]
    fn a_synonym_must_keep_its_form_and_its_sense() {
        let terms = |text| Vocabulary::builtin().terms(&tokens(text));
        for (original, rewrite, allowed) in [
            ("examines running folders used", "inspects executing directories utilized", true),
            ("deletes", "remove", false),
            ("review changes", "review modifies", false),
            ("the run", "the execute", false),
            ("a dry run", "a dry execute", false),
            ("never run", "never execute", true),
            ("use cases", "utilize cases", false),
            ("missing fields", "absent fields", false),
            ("require a name", "need a name", false),
            ("delete it", "remove it", true),
            ("remove it", "delete it", false),
        ] {
            let same = terms(original).iter().zip(&terms(rewrite)).all(|(a, b)| a.may_become(b));
            assert_eq!(same, allowed, "{original}");
        }
    }
}
