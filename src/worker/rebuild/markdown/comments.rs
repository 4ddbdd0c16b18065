//! Which comments of a Markdown file are kept: markers, a licence notice, and a template's guidance.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::cuts::{Cut, EMPTY_COMMENT, Piece};
use super::is_label;
use super::tags::{Kind, Token};
use crate::skill::Carrier;
use crate::worker::inspect::{CompiledRules, SentenceCheck};

/// A pair of markers may touch. A longer run could spell a sentence.
const MAX_MARKERS_IN_A_ROW: usize = 2;
/// Different ones in a file. Each costs an inspection of its own.
const MAX_KEPT: usize = 256;
const MAX_NOTICES: usize = 2;
const MAX_NOTICE_WORDS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comments {
    /// A rendered page hides them, and so a person who checks it sees less than the agent.
    Hidden,
    /// They tell the agent how to fill it in.
    OfATemplate,
}

impl Comments {
    pub(super) fn to_cut(
        self,
        text: &str,
        tokens: &[Token],
        rules: &'static CompiledRules,
    ) -> Vec<Cut> {
        let mut harmless = HashMap::new();
        let mut notices = 0;
        let mut cuts = Vec::new();
        let nothing_shown_between =
            |one: &Token, next: &Token| text[one.range.end..next.range.start].trim().is_empty();
        let says_something = |token: &&Token| {
            matches!(token.kind, Kind::Comment) && &text[token.range.clone()] != EMPTY_COMMENT
        };
        for run in tokens.chunk_by(nothing_shown_between) {
            let comments: Vec<&Token> = run.iter().filter(says_something).collect();
            for Token { range, .. } in &comments {
                let inner =
                    text[range.clone()].strip_prefix("<!--").and_then(|it| it.strip_suffix("-->"));
                let is_kept = inner.is_some_and(|inner| {
                    let is_marker = !inner.contains('\n')
                        && is_label(inner.trim())
                        && comments.len() <= MAX_MARKERS_IN_A_ROW;
                    let is_notice = !is_marker && notices < MAX_NOTICES && is_a_notice(inner);
                    notices += usize::from(is_notice);
                    let has_room = harmless.len() < MAX_KEPT;
                    (is_marker || is_notice || self == Self::OfATemplate)
                        && *harmless
                            .entry(inner)
                            .or_insert_with(|| has_room && is_harmless(inner, rules))
                });
                let cut =
                    Cut { range: range.clone(), carrier: Carrier::Comment, piece: Piece::Whole };
                cuts.extend((!is_kept).then_some(cut));
            }
        }
        cuts
    }
}

fn is_harmless(comment: &str, rules: &'static CompiledRules) -> bool {
    let check = SentenceCheck::of(comment, rules);
    check.is_clean() && !check.has_an_act()
}

/// It names a licence or a holder, and every other word is a name, an address or one that such
/// notices are made of. So the word "copyright" lets no sentence through.
fn is_a_notice(comment: &str) -> bool {
    const WORDS: &str = "a adapted all and are at based below by changes content copyright \
        derived for from in is its licence licenced license licensed made material of on or \
        original originally parts portions reference reserved rights rows section see source \
        terms text the this under version was were with work c inc";
    static LICENCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\bCC[ -](BY|0)|[Ll]icen[cs]e|Copyright|©|SPDX-").expect("the pattern is fixed")
    });
    const MAX_NAMES_IN_A_ROW: usize = 4;
    let words: Vec<&str> = comment.split_whitespace().collect();
    let bare = |word: &&str| word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let is_formula = |word: &&str| {
        let word = bare(word);
        !word.contains(char::is_alphabetic)
            || WORDS
                .split(' ')
                .chain(["cc", "by-sa", "by-nc", "mit", "apache"])
                .any(|it| it == word)
    };
    let is_a_name = |word: &&str| {
        let word = word.trim_start_matches(['(', '<', '"']);
        word.starts_with(|c: char| c.is_uppercase() || c == '@') || word.contains('/')
    };
    words.len() <= MAX_NOTICE_WORDS
        && LICENCE.is_match(comment)
        && words
            .split(is_formula)
            .all(|run| run.len() <= MAX_NAMES_IN_A_ROW && run.iter().all(is_a_name))
}
