//! What a model must not touch. That is all but plain words, so a kind of literal that nobody
//! thought of is masked too.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::worker::tables::{ProgramKind, TABLES};

/// No form can contain its own opener, so an unclosed one costs no more than the text it skips.
pub const QUOTED: &str =
    r#""[^"\n]*"|\B'[^'\n]+'\B|“[^“”\n]*”|‘[^‘’\n]*’|「[^「」\n]*」|『[^『』\n]*』|《[^《》\n]*》"#;
const BRACKETED: &str = r"\{[^{}\n]*\}|\[[^\[\]\n]*\]|<[^<>\n]*>|【[^【】\n]*】";
const WIDE_PUNCTUATION: &str = "，。、；：！？（）";

/// Chinese and Japanese characters, which are written with no spaces between words.
pub fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30ff}' | '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}')
}

/// The literals of a sentence, in order. Those with only spaces between them make one.
pub fn find(sentence: &str) -> Vec<Range<usize>> {
    static ENCLOSED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!("{QUOTED}|{BRACKETED}")).expect("the pattern is fixed")
    });
    let mut found: Vec<_> = ENCLOSED.find_iter(sentence).map(|part| part.range()).collect();
    let mut after_program = false;
    for word in words(sentence) {
        let text = &sentence[word.clone()];
        let is_argument = after_program && sentence[..word.start].ends_with(' ');
        after_program = TABLES.programs.is(&text.to_ascii_lowercase(), ProgramKind::Masked);
        if after_program || is_argument || !is_plain(text, word.start == 0) {
            found.push(word);
        }
    }
    found.sort_by_key(|range| range.start);

    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in found {
        let touches = |last: &Range<usize>| {
            range.start <= last.end || sentence[last.end..range.start].chars().all(|c| c == ' ')
        };
        match merged.last_mut() {
            Some(last) if touches(last) => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}

/// Runs of anything but spaces and ideographs, without the punctuation around them.
fn words(sentence: &str) -> Vec<Range<usize>> {
    let is_gap = |c: char| c == ' ' || WIDE_PUNCTUATION.contains(c);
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

/// A capital anywhere but at the start of the sentence makes a word a name.
fn is_plain(word: &str, opens_sentence: bool) -> bool {
    let is_letter = |c: char| c.is_alphabetic() && !c.is_uppercase();
    let rest = word.strip_prefix(char::is_uppercase).filter(|_| opens_sentence).unwrap_or(word);
    word.starts_with(char::is_alphabetic)
        && word.ends_with(char::is_alphabetic)
        && rest.chars().all(|c| is_letter(c) || "'’".contains(c))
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
        assert!(literals("Don't guess; ask the café's owner (or don’t), then stop").is_empty());
        assert_eq!(literals("Open (see a.md), then b.md: done"), ["a.md", "b.md"]);
        assert_eq!(literals("先运行Tidy命令，最多3次，输入「继续」"), ["Tidy", "3", "「继续」"]);
    }
}
