//! What a model must not touch. That is all but plain words, so a kind of literal that nobody
//! thought of is masked too.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::grammar::{GRAMMAR, describes, is_english, is_ideograph};
use crate::worker::tables::{ProgramKind, TABLES};

/// No form can contain its own opener, so an unclosed one costs no more than the text it skips.
pub const QUOTED: &str =
    r#""[^"\n]*"|\B'[^'\n]+'\B|“[^“”\n]*”|‘[^‘’\n]*’|「[^「」\n]*」|『[^『』\n]*』|《[^《》\n]*》"#;
const BRACKETED: &str = r"\{[^{}\n]*\}|\[[^\[\]\n]*\]|<[^<>\n]*>|【[^【】\n]*】";
const WIDE_PUNCTUATION: &str = "，。、；：！？（）";

/// The literals of a passage, in order. Those with only spaces between them make one.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in find_each(text) {
        let touches = |last: &Range<usize>| {
            range.start <= last.end || text[last.end..range.start].chars().all(|c| c == ' ')
        };
        match merged.last_mut() {
            Some(last) if touches(last) => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}

/// Each word that is not plain, and each quotation. They may overlap.
pub fn find_each(passage: &str) -> Vec<Range<usize>> {
    static ENCLOSED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!("{QUOTED}|{BRACKETED}")).expect("the pattern is fixed")
    });
    let mut found: Vec<_> = ENCLOSED.find_iter(passage).map(|part| part.range()).collect();
    let mut after_program = false;
    for word in words(passage) {
        let (before, text) = (&passage[..word.start], &passage[word.clone()]);
        let is_argument = after_program && before.ends_with(' ');
        after_program = TABLES.programs.is(&text.to_ascii_lowercase(), ProgramKind::Masked);
        if after_program || is_argument {
            found.push(word);
        } else if !is_plain(text, ends_a_sentence(before)) {
            found.push(word.start..word.start + name_in(text).len());
        }
    }
    found.sort_by_key(|range| range.start);
    found
}

/// Of "AI-powered", only the acronym is a name.
fn name_in(word: &str) -> &str {
    let is_acronym = |it: &str| {
        !it.is_empty() && it.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit())
    };
    let parts = word.split_once('-');
    let parts =
        parts.filter(|(name, rest)| is_acronym(name) && describes(rest) && is_english(rest));
    parts.map_or(word, |(name, _)| name)
}

fn ends_a_sentence(text: &str) -> bool {
    let text = text.trim_end_matches([' ', '(', ')']);
    let is_abbreviation = ["e.g.", "i.e.", "vs.", "cf."].iter().any(|it| text.ends_with(it));
    text.is_empty() || (text.ends_with(['.', '!', '?']) && !is_abbreviation)
}

/// Runs of anything but spaces and ideographs, without the punctuation around them.
fn words(sentence: &str) -> Vec<Range<usize>> {
    let is_gap = |c: char| c == ' ' || c == '—' || WIDE_PUNCTUATION.contains(c);
    let mut found = Vec::new();
    for (start, run) in runs(sentence, is_gap) {
        // A path or a file's name may have ideographs in it.
        let is_path = run.contains(['/', '\\']) || run.trim_end_matches('.').contains('.');
        for (offset, word) in runs(run, |c| !is_path && is_ideograph(c)) {
            let rest = word.trim_start_matches('(');
            let first = start + offset + word.len() - rest.len();
            let core = rest.trim_end_matches([')', ',', ';', ':', '.', '!', '?']);
            // Punctuation that stands alone may be an argument, as in `cd ..`.
            let core = if core.is_empty() && word == run { rest } else { core };
            found.extend((!core.is_empty()).then_some(first..first + core.len()));
        }
    }
    found
}

fn runs(text: &str, is_gap: impl Fn(char) -> bool + Copy) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    text.split_inclusive(is_gap).map(move |run| {
        next += run.len();
        (next - run.len(), run.trim_end_matches(is_gap))
    })
}

/// A capital anywhere but at the start of a sentence makes a word a name.
fn is_plain(word: &str, opens_sentence: bool) -> bool {
    let rest = word.strip_prefix(char::is_uppercase).filter(|_| opens_sentence).unwrap_or(word);
    GRAMMAR.shouted.has(word)
        || ["-", "–"].contains(&word)
        || (!rest.contains(char::is_uppercase) && is_english(&word.to_ascii_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn literals(sentence: &str) -> Vec<&str> {
        find(sentence).into_iter().map(|range| &sentence[range]).collect()
    }

    #[test]
    fn masks_each_kind_of_literal_whole() {
        for literal in [
            "~/notes/to-do.md",
            "{baseDir}/run.sh",
            "{{ user name }}",
            "$ARGUMENTS",
            "https://docs.example/a?b=c",
            "ann@mail.example",
            "1,024.5",
            "--dry-run",
            "\"all done. next\"",
            "'two words'",
            "“two words”",
            "Acme Cloud",
            "snake_case",
            "pytest",
            "left-pad",
            "git fetch",
            "参考/说明.md",
            "&amp",
            "..",
        ] {
            assert_eq!(literals(&format!("Take {literal} as it is")), [literal]);
        }
    }

    #[test]
    fn leaves_plain_words_and_their_punctuation() {
        assert!(literals("Don't guess; ask the shop's owner (or don’t), then stop").is_empty());
        assert_eq!(literals("Open (see a.md), then b.md: done"), ["a.md", "b.md"]);
        assert_eq!(literals("先运行Tidy命令，最多3次，输入「继续」"), ["Tidy", "3", "「继续」"]);
    }
}
