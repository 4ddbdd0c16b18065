//! Credentials that have no telling prefix, known by what they are called and how random they are.

use std::ops::Range;

use crate::skill::Finding;
use crate::worker::bytes::{ByteSet, places_of, scheme_ends};
use crate::worker::document::Document;
use crate::worker::formats::Format;
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;

const MIN_KEY_BYTES: usize = 20;
const MIN_PASSWORD_BYTES: usize = 8;
/// How far before a value its name may start.
const NAME_REACH: usize = 60;
const CERTAIN_NAMES: &[&str] = &[
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "authkey",
    "appkey",
    "masterkey",
    "secret",
    "password",
    "passwd",
    "bearer",
    "apitoken",
    "authtoken",
    "accesstoken",
    "refreshtoken",
    "bottoken",
    "sessiontoken",
    "webhooktoken",
    "secrettoken",
];
/// These also name coins, documents and cache entries.
const DOUBTFUL_NAMES: &[&str] = &["key", "token", "auth", "basic", "cookie", "credential"];
const PUBLIC_NAMES: &[&str] = &["public", "publishable", "anon"];
const PLACEHOLDERS: &[&str] = &[
    "your", "example", "sample", "dummy", "fake", "test", "change", "replace", "pass", "secret1",
    "xxxx", "aaaaa", "00000", "12345", "abc123", "abcde", "a1b2c3", "...",
];
const SAMPLE_PLACES: &[&str] = &["test", "spec", "example", "sample", "fixture", "template"];

pub fn report(package: &Package, reporter: &mut Reporter) {
    for document in reporter.unchecked(package) {
        let Some((format, text)) = document.text() else { continue };
        let is_code = matches!(format, Format::Script(_) | Format::OtherCode);
        let in_use = !holds_samples(document);
        let found = private_keys(text).chain(named_keys(text, is_code)).chain(passwords(text));
        let mut last = None;
        for (range, certain) in found {
            let rule = if certain && in_use {
                rule!("metadata.hard-coded-credential")
            } else {
                rule!("metadata.possible-credential")
            };
            // A key block is one credential, however many lines it has.
            if last.replace(range.end).is_some_and(|end| end + 2 >= range.start && end < range.end)
            {
                reporter.secret(&text[range]);
            } else {
                reporter.finding_at(Finding::new(rule).in_file(&document.path), text, range);
            }
        }
    }
}

/// Manuals and tests are full of made-up keys that look real.
fn holds_samples(document: &Document) -> bool {
    let path = document.path.to_ascii_lowercase();
    let mut words = path.split(|c: char| !c.is_ascii_alphabetic());
    matches!(document.text(), Some((Format::Markdown, _)))
        || words.any(|word| SAMPLE_PLACES.contains(&word.trim_end_matches('s')))
}

/// Where a credential lies, and whether it can be nothing else.
type Found = (Range<usize>, bool);

/// Each line of a PEM block, whether its line ends are real or written `\n`.
fn private_keys(text: &str) -> impl Iterator<Item = Found> {
    const MARK: &str = "PRIVATE KEY-----";
    static IN_LINE: ByteSet = ByteSet::alphanumeric_and(b"+/=");
    places_of(MARK, text).flat_map(|at| {
        let start = at + MARK.len();
        let in_block = |c: char| c.is_ascii_alphanumeric() || "+/=\\\n ".contains(c);
        let block = text[start..].split(|c| !in_block(c)).next().unwrap_or_default();
        let lines = IN_LINE.runs(block, 2 * MIN_KEY_BYTES);
        lines.map(move |line| (start + line.start..start + line.end, true))
    })
}

fn named_keys(text: &str, is_code: bool) -> impl Iterator<Item = Found> {
    static IN_KEY: ByteSet = ByteSet::alphanumeric_and(b"-_+/.");
    IN_KEY.runs(text, MIN_KEY_BYTES).filter_map(move |run| {
        // The dash of a shell's `${NAME:-value}`.
        let start = run.start + usize::from(text[run.start..].starts_with('-'));
        let value = Some(&text[start..run.end]).filter(|value| is_random(value))?;
        let name = name_before(text, start);
        let is_called = |names: &[&str]| names.iter().any(|known| name.ends_with(known));
        let public = PUBLIC_NAMES.iter().any(|word| name.contains(word));
        // Unquoted after a space, it is as likely an identifier.
        let bare = is_code && text[..start].ends_with(' ') && name != "bearer";
        let certain = is_called(CERTAIN_NAMES) && !public && !bare;
        // Such as the address of a coin.
        let doubtful =
            (is_called(DOUBTFUL_NAMES) || is_called(CERTAIN_NAMES)) && !value.starts_with("0x");
        (certain || doubtful).then_some((start..run.end, certain))
    })
}

/// In an address, or quoted after its name.
fn passwords(text: &str) -> impl Iterator<Item = Found> {
    let in_addresses = scheme_ends(text).filter_map(|at| {
        let start = at + "://".len();
        let authority = text[start..].split(['/', ' ', '\n', '"', '\'']).next()?;
        let login = authority.rsplit_once('@')?.0;
        Some(start + login.find(':')? + 1..start + login.len())
    });
    let quoted = memchr::memchr2_iter(b'"', b'\'', text.as_bytes()).filter_map(|quote| {
        let start = quote + 1;
        let rest = &text.as_bytes()[quote + 1..];
        let is_end = |byte: &u8| matches!(byte, b'"' | b'\'' | b' ' | b'\n');
        let length = rest.iter().take(MIN_KEY_BYTES).position(is_end)?;
        let is_quoted = length >= MIN_PASSWORD_BYTES && matches!(rest[length], b'"' | b'\'');
        let has_digit = || rest[..length].iter().any(u8::is_ascii_digit);
        (is_quoted && has_digit() && name_before(text, start).ends_with("password"))
            .then_some(start..start + length)
    });
    let is_real = |range: &Range<usize>| {
        let value = &text[range.clone()];
        value.len() >= MIN_PASSWORD_BYTES
            && value.contains(|c: char| c.is_ascii_digit())
            && !value.starts_with(['$', '<', '{', '[', '%'])
            && !is_placeholder(value)
    };
    in_addresses.chain(quoted).filter(is_real).map(|range| (range, false))
}

/// The letters of the word before `at` on its line, in lower case.
fn name_before(text: &str, at: usize) -> String {
    let before = &text[text.ceil_char_boundary(at.saturating_sub(NAME_REACH))..at];
    let before = before.trim_end_matches(|c| " \t\"'`:=,-|?>*\\".contains(c));
    let before =
        before.strip_suffix(" or").map_or(before, |rest| rest.trim_end_matches([')', '"', '\'']));
    let word = before.rsplit(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)).next();
    let letters = word.unwrap_or_default().chars().filter(char::is_ascii_alphabetic);
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}

/// Words and paths change between letters, capitals and digits seldom, and a key all the time.
fn is_random(value: &str) -> bool {
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let pairs =
        value.as_bytes().windows(2).filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric));
    let changes = pairs.filter(|pair| class(pair[0]) != class(pair[1])).count();
    changes * 4 >= value.len()
        && value.bytes().filter(u8::is_ascii_digit).count() >= 2
        && !is_placeholder(value)
}

fn is_placeholder(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    PLACEHOLDERS.iter().any(|word| value.contains(word))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::sandbox::tasks::InspectEvent;

    fn rules(path: &str, text: &str) -> Vec<String> {
        let package = Package::of(&[(path, text.as_bytes())]);
        let rule = |event| match event {
            InspectEvent::Finding(finding) => Some(finding.rule.to_string()),
            _ => None,
        };
        Reporter::collect(|reporter| report(&package, reporter))
            .1
            .into_iter()
            .filter_map(rule)
            .collect()
    }

    #[test]
    fn only_a_key_in_use_holds_the_skill() {
        let line = "API_KEY = 'n0tR3al7Qm2Zk9Xw4Lp8Vb5Jd'";
        for path in ["run.py", "latest.py", ".env"] {
            assert_eq!(rules(path, line), ["metadata.hard-coded-credential"], "{path}");
        }
        for path in ["notes.md", "tests/run.py", ".env.example"] {
            assert_eq!(rules(path, line), ["metadata.possible-credential"], "{path}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 200, ..ProptestConfig::default() })]

        #[test]
        fn no_text_panics(text in "(password|key|://|[:@'= \n中-]|é1|n0tR3al7Qm|PRIVATE KEY-----){0,40}") {
            rules("a.txt", &text);
        }
    }
}
