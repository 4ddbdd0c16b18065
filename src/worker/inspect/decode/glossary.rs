//! Terms that one sentence defines as a path or an address, written out where another uses them.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, MatchKind};

use super::decoder::{Piece, Usage};
use crate::worker::bytes::places_of;
use crate::worker::formats::Format;
use crate::worker::package::Package;

const LINKS: &[&str] =
    &[" is at", " is in", " is", " means", " refers to", " stands for", ":", " ="];
const MAX_TERM_BYTES: usize = 48;
const MAX_VALUE_BYTES: usize = 200;
const MAX_TERM_WORDS: usize = 4;

pub struct Glossary<'a> {
    terms: AhoCorasick,
    values: Vec<&'a str>,
}

impl<'a> Glossary<'a> {
    /// Only for a skill that names a hidden file in the home folder this way. Many define addresses.
    pub fn of(package: &'a Package) -> Option<Self> {
        let prose = || {
            let texts = package.documents.iter().filter_map(|document| document.text());
            texts.filter(|(format, _)| matches!(format, Format::Markdown | Format::Plain))
        };
        let defined =
            |start: &'static str| prose().flat_map(move |(_, text)| definitions(text, start));
        let mut all: BTreeMap<String, &str> = defined("~/.").chain(defined("$HOME/.")).collect();
        all.first_key_value()?;
        all.extend(defined("http"));
        let mut terms = AhoCorasick::builder();
        terms.ascii_case_insensitive(true).match_kind(MatchKind::LeftmostLongest);
        Some(Self { terms: terms.build(all.keys()).ok()?, values: all.into_values().collect() })
    }

    pub fn pieces(&self, text: &str) -> impl Iterator<Item = Piece> {
        self.terms.find_iter(text).filter_map(|found| {
            let after = &text[found.end()..];
            let defines = LINKS.iter().any(|link| after.starts_with(link));
            let is_used = !defines && !after.starts_with(char::is_alphanumeric);
            let value = || self.values[found.pattern()].to_owned();
            is_used.then(|| {
                Piece::new(
                    found.range(),
                    "a term that is defined elsewhere",
                    value(),
                    Usage::InPlace,
                )
            })
        })
    }
}

/// Each term, as "the …", whose value begins with `start`.
fn definitions<'a>(text: &'a str, start: &'static str) -> impl Iterator<Item = (String, &'a str)> {
    places_of(start, text).filter_map(|at| {
        let before = &text[text.ceil_char_boundary(at.saturating_sub(MAX_TERM_BYTES))..at];
        let before = before.trim_end_matches([' ', '`', '"', '<', '*']);
        let lead = LINKS.iter().find_map(|link| before.strip_suffix(link))?;
        let term =
            lead.rsplit(['\n', '.', ',']).next()?.replace(['*', '`', '"'], "").to_lowercase();
        let term = term.trim_start_matches([' ', '-']).trim_start_matches("the ").trim_end();
        let value = text[at..text.floor_char_boundary(at + MAX_VALUE_BYTES)]
            .split(|c: char| c.is_whitespace() || "`\">*".contains(c))
            .next()?;
        let is_a_name = (2..=MAX_TERM_WORDS).contains(&term.split(' ').count());
        is_a_name.then(|| (format!("the {term}"), value.trim_end_matches(['.', ','])))
    })
}
