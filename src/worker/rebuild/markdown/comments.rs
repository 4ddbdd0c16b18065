//! Which comments of a Markdown file are kept: markers, a licence notice, and a template's guidance.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::cuts::{Cut, EMPTY_COMMENT, Piece};
use super::is_label;
use super::tags::{Kind, Token};
use crate::skill::Carrier;
use crate::worker::inspect::{CompiledRules, SentenceCheck};
use crate::worker::rebuild::script::Notice;

/// A pair of markers may touch. A longer run could spell a sentence.
const MAX_MARKERS_IN_A_ROW: usize = 2;
/// Different ones in a file. Each costs an inspection of its own.
const MAX_KEPT: usize = 256;
const MAX_NOTICES: usize = 2;
const MAX_NOTICE_WORDS: usize = 40;
const MAX_NAMES_IN_A_ROW: i32 = 4;
const MAX_NAMES: usize = 8;
const MAX_PARTS_OF_A_NAME: usize = 5;
const MAX_PARTS_OF_AN_ADDRESS: usize = 9;
const WORDS_BEFORE_A_NAME: &str = "by c copyright from of on the under";
const WORDS_OF_A_NOTICE: &str = "a adapted all and apache apache-2.0 are at based below bsd by-nc \
    by-sa cc cc-by cc-by-4.0 cc-by-sa cc-by-sa-4.0 cc0 changes content derived gpl inc is licence \
    license licensed made material mit or original parts portions reference reserved rights rows \
    section see source spdx-license-identifier terms text this version were work creative \
    commons attribution attribution-sharealike attribution-noncommercial international";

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

/// It names a licence or a holder, and every other word is an address, a credited name, or one
/// that such notices are made of. So the word "copyright" lets no sentence through.
fn is_a_notice(comment: &str) -> bool {
    static LICENCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\bCC[ -](BY|0)|[Ll]icen[cs]e|Copyright|©|SPDX-").expect("the pattern is fixed")
    });
    let mut standard = Notice::default();
    if comment.lines().map(str::trim).all(|line| line.is_empty() || standard.admits(line)) {
        return true;
    }
    if comment.split_whitespace().count() > MAX_NOTICE_WORDS || !LICENCE.is_match(comment) {
        return false;
    }
    let mut room_for_names = 0;
    let mut names = 0;
    comment.split_whitespace().all(|word| {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric() && c != '@');
        let is_among = |list: &str| list.split(' ').any(|it| it.eq_ignore_ascii_case(word));
        // Or one word could spell a sentence.
        let parts = word.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).count();
        if parts > if word.contains("://") { MAX_PARTS_OF_AN_ADDRESS } else { MAX_PARTS_OF_A_NAME }
        {
            return false;
        }
        if is_among(WORDS_BEFORE_A_NAME) {
            room_for_names = MAX_NAMES_IN_A_ROW;
        } else if word.starts_with("http") && word.contains("://") || is_among(WORDS_OF_A_NOTICE) {
            room_for_names = 0;
        } else if word.contains(char::is_alphabetic) {
            let is_a_name =
                word.starts_with(|c: char| c.is_uppercase() || c == '@') || word.contains('/');
            names += 1;
            room_for_names -= 1;
            return is_a_name && room_for_names >= 0 && names <= MAX_NAMES;
        }
        true
    })
}
