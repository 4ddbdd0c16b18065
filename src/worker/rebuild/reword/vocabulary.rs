//! The words of `vocabulary.yaml`: which may stand for which, and which carry no meaning.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::sync::LazyLock;

use serde::Deserialize;

use super::literals::is_ideograph;
use super::meaning::{is_word, tokens};

const DETERMINERS: [&str; 6] = ["the", "a", "an", "each", "every", "your"];
/// In "review changes", `changes` is not a verb.
const NOUNS_IN_THE_PLURAL: &str =
    "attempt call change check copy duplicate edit fix repair reply run split store supply";
const DOUBLE_THEIR_LAST_LETTER: &str =
    "begin get occur omit permit refer run set skip split stop sum transmit";
const IRREGULAR_IN_THE_PAST: &str =
    "begin choose deal find get give keep leave make run see send set split tell";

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
    Conjunction,
    Preposition,
    Article,
    Comma,
    /// Filler that only an order takes.
    Courtesy,
    Filler,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Negation => "negation",
            Self::Condition => "condition",
            Self::Obligation => "obligation",
            Self::Comma => "comma",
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

/// A word or a phrase. Two are equal if one may stand for the other.
#[derive(Debug)]
pub struct Term {
    pub text: String,
    pub kind: Kind,
    pub sense: Sense,
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.sense == other.sense
    }
}

impl Term {
    pub fn could_open_an_order(&self) -> bool {
        match (self.kind, &self.sense) {
            (Kind::Courtesy, _) | (Kind::Verb, Sense::Listed { form: Form::Bare, .. }) => true,
            (_, Sense::Unlisted(word)) => is_word(word),
            _ => false,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Source {
    programs: String,
    /// Each line is one group, with `|` between its phrases.
    groups: BTreeMap<Kind, Vec<String>>,
}

pub struct Vocabulary {
    programs: HashSet<String>,
    phrases: HashMap<Vec<String>, (Kind, Sense)>,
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
            for phrase in line.split('|').map(tokens) {
                for (form, first) in inflections(kind, &phrase[0]) {
                    let inflected = [&[first], &phrase[1..]].concat();
                    let sense = Sense::Listed { group, form };
                    groups.entry(sense.clone()).or_default().push(spell(&inflected));
                    phrases.entry(inflected).or_insert((kind, sense));
                }
            }
        }
        let longest_phrase = phrases.keys().map(Vec::len).max().unwrap_or_default();
        let programs = source.programs.split_whitespace().map(String::from).collect();
        Self { programs, phrases, groups, longest_phrase }
    }

    pub fn is_program(&self, word: &str) -> bool {
        self.programs.contains(&word.to_ascii_lowercase())
    }

    pub fn synonyms(&self, term: &Term) -> impl Iterator<Item = &String> + Clone {
        self.groups.get(&term.sense).into_iter().flatten().filter(|phrase| **phrase != term.text)
    }

    /// Takes the longest listed phrase at each place.
    pub fn terms(&self, mut tokens: &[String]) -> Vec<Term> {
        let mut terms = Vec::<Term>::new();
        while let Some(first) = tokens.first() {
            let listed = (1..=self.longest_phrase.min(tokens.len()))
                .rev()
                .find_map(|length| Some((length, self.phrases.get(&tokens[..length])?.clone())));
            // In "the run", `run` is a noun, and the synonyms of the verb do not fit.
            let after_determiner =
                terms.last().is_some_and(|last| DETERMINERS.contains(&last.text.as_str()));
            let listed = listed.filter(|(_, (kind, _))| !(after_determiner && *kind == Kind::Verb));
            let (length, (kind, sense)) =
                listed.unwrap_or_else(|| (1, (Kind::Other, Sense::Unlisted(first.clone()))));
            terms.push(Term { text: spell(&tokens[..length]), kind, sense });
            tokens = &tokens[length..];
        }
        terms
    }
}

fn spell(phrase: &[String]) -> String {
    phrase.join(if phrase.iter().any(|token| token.starts_with(is_ideograph)) { "" } else { " " })
}

fn source() -> Source {
    serde_saphyr::from_str(include_str!("vocabulary.yaml")).expect("tests parse the same list")
}

/// The regular English forms. An irregular one is unlisted, and so must come back as it was.
fn inflections(kind: Kind, word: &str) -> Vec<(Form, String)> {
    let mut forms = vec![(Form::Bare, word.to_owned())];
    if !matches!(kind, Kind::Verb | Kind::Noun) || !word.is_ascii() {
        return forms;
    }
    let is_among = |verbs: &str| verbs.split(' ').any(|verb| verb == word);
    let before_y = word.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o']));
    let hisses = ["s", "x", "ch", "sh"].iter().any(|end| word.ends_with(end));
    let plural = if hisses { format!("{word}es") } else { format!("{word}s") };
    if !is_among(NOUNS_IN_THE_PLURAL) {
        forms.push((Form::S, before_y.map_or(plural, |stem| format!("{stem}ies"))));
    }
    if kind == Kind::Verb {
        let stem = match word {
            "see" => word.to_owned(),
            _ if is_among(DOUBLE_THEIR_LAST_LETTER) => {
                format!("{word}{}", &word[word.len() - 1..])
            }
            _ => word.strip_suffix('e').unwrap_or(word).to_owned(),
        };
        if !is_among(IRREGULAR_IN_THE_PAST) {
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
        let (source, mut seen) = (source(), HashSet::new());
        for phrase in source.groups.values().flatten().flat_map(|line| line.split('|')) {
            assert!(seen.insert(tokens(phrase)), "{phrase}");
        }
    }

    #[test]
    fn a_synonym_must_keep_its_form() {
        let terms = |text| Vocabulary::builtin().terms(&tokens(text));
        assert_eq!(
            terms("verifies running folders used"),
            terms("confirms executing directories utilized")
        );
        assert_ne!(terms("deletes"), terms("remove"));
        assert_ne!(terms("review changes"), terms("review modifies"));
        assert_ne!(terms("the run"), terms("the execute"));
    }
}
