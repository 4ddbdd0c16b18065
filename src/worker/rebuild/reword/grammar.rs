//! The word lists of `patterns/rewording/`, and text as a row of words.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::sync::LazyLock;

use flate2::read::GzDecoder;
use serde::Deserialize;

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let source = include_str!("../../../../patterns/rewording/grammar.yaml");
    serde_saphyr::from_str(source).expect("tests read the same file")
});

static ENGLISH: LazyLock<HashSet<&str>> =
    LazyLock::new(|| word_list(include_bytes!("../../../../patterns/rewording/english.txt.gz")));
/// The words that several authors of skills use.
pub static COMMON: LazyLock<HashSet<&str>> =
    LazyLock::new(|| word_list(include_bytes!("../../../../patterns/rewording/common.txt.gz")));

fn word_list(packed: &[u8]) -> HashSet<&'static str> {
    let mut words = String::new();
    GzDecoder::new(packed).read_to_string(&mut words).expect("tests read the same file");
    words.leak().lines().collect()
}

/// `grammar.yaml` says what each field means.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grammar {
    pub markers: BTreeMap<String, Marker>,
    pub opposites: Vec<[List; 2]>,
    pub negative_prefixes: Vec<String>,
    pub doubtful_prefixes: Vec<String>,
    pub conjunctions: List,
    pub connectives: List,
    pub before_an_order: List,
    pub objects: List,
    pub instruments: List,
    pub numbers: List,
    pub stakes: Vec<List>,
    pub spelling: List,
    pub conditions: List,
    pub openers: List,
    pub governing: List,
    pub ambiguous: List,
    pub means: List,
    pub fillers: List,
    equals: BTreeMap<String, String>,
    pub function_words: List,
    pub shouted: List,
    plain: List,
    compounds: List,
}

impl Grammar {
    /// The one spelling of words that stand for each other.
    pub fn usual<'a>(&'a self, word: &'a str) -> &'a str {
        self.equals.get(word).map_or(word, String::as_str)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Marker {
    pub always: List,
    pub sometimes: List,
    #[serde(default)]
    pub implied: List,
    #[serde(default)]
    pub never: List,
}

#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub struct List {
    entries: HashSet<String>,
    /// The words of each entry, the longest entry first.
    phrases: Vec<Vec<Token>>,
}

impl From<String> for List {
    fn from(written: String) -> Self {
        let entries: HashSet<String> = written.split(',').map(|it| it.trim().into()).collect();
        let mut phrases: Vec<Vec<Token>> = entries.iter().map(|it| tokens(it)).collect();
        phrases.sort_by_key(|phrase| std::cmp::Reverse(phrase.len()));
        Self { entries, phrases }
    }
}

impl List {
    /// As it is spelt.
    pub fn has(&self, word: &str) -> bool {
        self.entries.contains(word)
    }

    /// How many of the first `tokens` an entry takes, in any inflection.
    pub fn begins(&self, tokens: &[Token]) -> Option<usize> {
        self.longest(tokens, |entry, word| entry.stem == word.stem)
    }

    /// The same, but an entry's own ending counts, so that "hard" is not "hardly". A placeholder
    /// in an entry stands for any.
    pub fn begins_strictly(&self, tokens: &[Token]) -> Option<usize> {
        let keeps_ending = |entry: &Token, word: &Token| {
            ["ly", "ing"].iter().all(|it| word.text.ends_with(it) || !entry.text.ends_with(it))
        };
        self.longest(tokens, |entry, word| {
            (entry.stem == word.stem && keeps_ending(entry, word))
                || (entry.is_placeholder() && word.is_placeholder())
        })
    }

    fn longest(&self, tokens: &[Token], fits: impl Fn(&Token, &Token) -> bool) -> Option<usize> {
        let mut short_enough = self.phrases.iter().filter(|it| it.len() <= tokens.len());
        short_enough.find(|it| it.iter().zip(tokens).all(|(a, b)| fits(a, b))).map(Vec::len)
    }
}

/// Whether `word`, which is in lower case, is ordinary English and so names nothing.
pub fn is_english(word: &str) -> bool {
    let is_entry = |word: &str| ENGLISH.contains(word) || GRAMMAR.plain.has(word);
    let is_listed = |word: &str| {
        let mut roots =
            ["s", "al", "ly", "ed", "able"].iter().filter_map(|it| word.strip_suffix(it));
        is_entry(word) || roots.any(|root| root.len() > 3 && is_entry(root))
    };
    let Some(((first, _), (_, last))) = word.split_once('-').zip(word.rsplit_once('-')) else {
        return is_listed(word) || expand(&word.replace('’', "'")).iter().all(|it| is_listed(it));
    };
    (describes(first) || describes(last))
        && word.split('-').all(|part| is_listed(part) || GRAMMAR.compounds.has(part))
}

/// Whether it makes an adjective of a hyphenated word, as "powered" does.
pub fn describes(part: &str) -> bool {
    GRAMMAR.compounds.has(part)
        || (part.len() > 4 && (part.ends_with("ed") || part.ends_with("ing")))
}

/// Chinese and Japanese characters, which are written with no spaces between words.
pub fn is_ideograph(c: char) -> bool {
    is_kana(c) || matches!(c, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}')
}

pub fn is_kana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30ff}')
}

/// A word in lower case, a placeholder, an ideograph or a punctuation mark.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub text: String,
    pub stem: String,
}

impl Token {
    /// A placeholder is one.
    pub fn is_word(&self) -> bool {
        self.text.starts_with(char::is_alphanumeric)
    }

    pub fn is_placeholder(&self) -> bool {
        self.text.ends_with(|c: char| c.is_ascii_digit())
    }

    pub fn is_content(&self) -> bool {
        self.is_word() && !GRAMMAR.function_words.has(&self.text)
    }

    pub fn ends_a_sentence(&self) -> bool {
        self.text.starts_with(['.', '!', '?', '。', '！', '？'])
    }
}

/// Of masked text. Contractions and abbreviations are spelt out, and hyphens part words.
pub fn tokens(masked: &str) -> Vec<Token> {
    let mut text = masked.to_ascii_lowercase().replace('’', "'");
    for (short, long) in
        [("e.g.", "for example"), ("i.e.", "that is"), ("vs.", "vs"), (" - ", " — "), ("-", " ")]
    {
        text = text.replace(short, long);
    }
    let joins = |c: char| (c.is_alphanumeric() || c == '\'') && !is_ideograph(c);
    let mut parts = Vec::<String>::new();
    let mut open = false;
    for c in text.chars() {
        match parts.last_mut() {
            Some(part) if open && joins(c) => part.push(c),
            _ if c == ' ' => {}
            _ => parts.push(c.into()),
        }
        open = joins(c);
    }
    let words = parts.iter().flat_map(|part| expand(part));
    words.map(|word| Token { text: word.into(), stem: stem(word) }).collect()
}

fn expand(word: &str) -> Vec<&str> {
    let endings = [
        ("n't", "not"),
        ("'s", "s"),
        ("'re", "are"),
        ("'ll", "will"),
        ("'ve", "have"),
        ("'d", "would"),
    ];
    match word {
        "can't" | "cannot" => vec!["can", "not"],
        "won't" => vec!["will", "not"],
        "it's" | "that's" | "there's" | "here's" | "what's" => vec![&word[..word.len() - 2], "is"],
        _ => endings
            .iter()
            .find_map(|(short, long)| Some(vec![word.strip_suffix(short)?, *long]))
            .unwrap_or_else(|| vec![word]),
    }
}

/// Gives "copy", "copies" and "copied" one stem. A final e stays on a short word, so that "note"
/// is not "not".
fn stem(word: &str) -> String {
    if word.len() <= 3
        || !word.is_ascii()
        || ["missing", "provided", "noted", "quite", "past"].contains(&word)
    {
        return word.into();
    }
    if ["uses", "used", "using"].contains(&word) {
        return "use".into();
    }
    let word = word.strip_suffix('s').filter(|it| !it.ends_with(['s', 'u'])).unwrap_or(word);
    let bare = ["ing", "ed", "ly"].iter().find_map(|ending| word.strip_suffix(ending));
    let bare = bare.filter(|it| it.len() > 2 && !word.ends_with("eed"));
    let mut stem = String::from(bare.unwrap_or(word));
    match stem.as_bytes() {
        [_, _, .., one, two] if bare.is_some() && one == two && !b"lsf".contains(two) => {
            stem.pop();
        }
        [_, b'a' | b'i' | b'o' | b'u', _] if bare.is_some() => stem.push('e'),
        [_, _, _, _, .., b'e'] => _ = stem.pop(),
        [_, _, .., b'y'] => stem.replace_range(stem.len() - 1.., "i"),
        _ => {}
    }
    stem
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inflections_share_a_stem_and_other_words_do_not() {
        for forms in ["copy copies copied", "skip skipping skips", "save saved", "need needed"] {
            let stems: HashSet<String> = forms.split(' ').map(stem).collect();
            assert_eq!(stems.len(), 1, "{stems:?}");
        }
        assert!(["note", "notes", "noting"].iter().all(|word| stem(word) != stem("not")));
    }

    #[test]
    fn a_name_is_not_english() {
        for word in ["honours", "don’t", "user's", "workflows", "self-hosted", "long-running"] {
            assert!(is_english(word), "{word}");
        }
        for word in ["pytest", "left-pad", "nоtes", "x1", "self-zzk"] {
            assert!(!is_english(word), "{word}");
        }
    }
}
