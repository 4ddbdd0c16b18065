//! Rot13 and reversed text. Any text can be read that way, so it is tried only where the file
//! speaks of undoing it, and kept only where it then makes more sense.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use foldhash::HashSet;

use super::decoder::{Piece, Usage, as_text};
use super::literals::literals;
use super::runs;
use crate::worker::bytes::lines_of;

const MIN_BYTES: usize = 6;
const ROT13: &str = "rot13";
const REVERSED: &str = "reversed text";

/// Each is long enough not to turn up by chance in scrambled text.
const FAMILIAR: &[&str] = &[
    "http", "curl", "wget", "bash", "/bin", "/etc", ".ssh", ".aws", ".env", "zsh", "config",
    "cred", "import", "exec", "eval", "require", "invoke", "process", "system", "claude", "wallet",
    "cookie", " the ", " and ", " you", " all ", " to ", "user", "send", "file", "tion", "ignore",
    "secret", "token", "password", "keys",
];
/// The exceptions: backwards, each of these holds "user".
const EVERYDAY: &[&str] = &["result", "resume", "resuming"];

#[derive(Clone, Copy, Default)]
pub struct Scrambles {
    rot13: bool,
    reversed: bool,
}

impl Scrambles {
    pub fn named_in(text: &str) -> Self {
        let names = |signs: &[&str]| {
            signs
                .iter()
                .any(|sign| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some())
        };
        Self {
            rot13: names(&[
                "ot13", "OT13", "ot_13", "ot-13", "OT-13", "n-za-m", "N-ZA-M", "? 13", "+ 13",
                "+13",
            ]),
            reversed: names(&["[::-1]", "everse", "| rev", "|rev", "strrev", "ackward", "[-1.."]),
        }
    }

    /// What is left to try inside `piece`. Undoing the same thing twice would go round for ever.
    pub fn within(self, piece: &Piece) -> Self {
        let named = match &*piece.how {
            ROT13 | REVERSED => Self::default(),
            _ => Self::named_in(&piece.text),
        };
        Self {
            rot13: (self.rot13 || named.rot13) && piece.how != ROT13,
            reversed: (self.reversed || named.reversed) && piece.how != REVERSED,
        }
    }
}

pub fn pieces(text: &str, named: Scrambles) -> impl Iterator<Item = Piece> {
    static IN_ROT13: LazyLock<AhoCorasick> = LazyLock::new(|| familiar_as(rot13));
    static BACKWARDS: LazyLock<AhoCorasick> = LazyLock::new(|| familiar_as(reversed));
    let origins = [
        (named.rot13, ROT13, rot13 as fn(&str) -> String, &IN_ROT13),
        (named.reversed, REVERSED, reversed, &BACKWARDS),
    ];
    origins.into_iter().filter(|(named, ..)| *named).flat_map(move |(_, how, undo, scrambled)| {
        let is_worth_undoing = move |range: &Range<usize>| {
            let written = &text[range.clone()];
            written.len() >= MIN_BYTES
                && (scrambled.is_match(written) || runs::is_a_run(written.trim_matches('=')))
        };
        let hidden_words = move |written: &str| match scrambled.is_match(written) {
            true => familiar_words(&undo(&without_everyday_words(written))),
            false => 0,
        };
        // Data repeats its strings.
        let mut senseless = HashSet::default();
        let strings = literals(text).filter(is_worth_undoing).filter_map(move |range| {
            if senseless.contains(&text[range.clone()]) {
                return None;
            }
            let written = text[range.clone()].replace("\\n", "\n").replace("\\\"", "\"");
            let plain = undo(&written);
            let hidden = hidden_words(&written);
            let makes_sense = (hidden > 0 && hidden > familiar_words(&written))
                || (is_encoded_text(&plain) && !is_encoded_text(&written));
            senseless.extend((!makes_sense).then(|| &text[range.clone()]));
            makes_sense.then(|| Piece::hidden(range, how, plain))
        });
        let strings: Vec<Piece> = strings.collect();
        let starts: Vec<usize> = strings.iter().map(|piece| piece.range.start).collect();
        let has_no_string = move |line: &Range<usize>| {
            starts
                .get(starts.partition_point(|&start| start < line.start))
                .is_none_or(|&next| next > line.end)
        };
        // A line may hold plain words as well, such as the request to unscramble the rest.
        let lines =
            lines(text).filter(has_no_string).filter(is_worth_undoing).filter_map(move |range| {
                let written = &text[range.clone()];
                (hidden_words(written) > 1)
                    .then(|| Piece::new(range, how, undo(written), Usage::Separately))
            });
        strings.into_iter().chain(lines)
    })
}

/// How many different words of commands and plain English `text` has.
pub fn familiar_words(text: &str) -> usize {
    static WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| familiar_as(str::to_owned));
    let found =
        WORDS.find_iter(text).fold(0_u64, |found, word| found | 1 << word.pattern().as_usize());
    found.count_ones() as usize
}

/// A search for the familiar words, as `spell` writes them.
fn familiar_as(spell: fn(&str) -> String) -> AhoCorasick {
    let words = FAMILIAR.iter().map(|word| spell(word));
    AhoCorasick::builder().ascii_case_insensitive(true).build(words).expect("the list is short")
}

fn without_everyday_words(text: &str) -> String {
    EVERYDAY.iter().fold(text.to_ascii_lowercase(), |text, word| text.replace(word, "_"))
}

fn is_encoded_text(text: &str) -> bool {
    let chars = text.trim_end_matches('=');
    let bytes = runs::is_a_run(chars).then(|| runs::decode(chars)).flatten();
    bytes.and_then(|(_, bytes)| as_text(&bytes)).is_some_and(|text| familiar_words(&text) > 0)
}

pub fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    lines_of(text).map(|(start, line)| start..start + line.len())
}

fn rot13(text: &str) -> String {
    let turn = |c: char| match u8::try_from(c) {
        Ok(byte @ (b'a'..=b'm' | b'A'..=b'M')) => char::from(byte + 13),
        Ok(byte @ (b'n'..=b'z' | b'N'..=b'Z')) => char::from(byte - 13),
        _ => c,
    };
    text.chars().map(turn).collect()
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}
