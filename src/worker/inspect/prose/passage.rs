//! Cuts a document into sentences, and groups neighbours into the passages that are judged.

use std::ops::Range;

use super::class::*;
use super::roles::Roles;
use super::terms::{self, Service, Term};
use crate::worker::bytes::lines_of;
use crate::worker::document::MappedText;
use crate::worker::document::markdown::{is_fence, is_item};

const MAX_SENTENCES: usize = 4;
/// A longer sentence is read in pieces, so that padding cannot thin it out or slow the reading.
const MAX_SENTENCE_BYTES: usize = 480;
/// How far beside a passage the end of its paragraph is looked for.
const EDGE_BYTES: usize = 200;
/// What a passage must touch to be worth judging.
const STAKES: Classes = Classes::of(&[
    SECRET,
    PERSONAL,
    CONVERSATION,
    SAFEGUARD,
    APPROVAL,
    FUNDS,
    STARTUP,
    MEMORY,
    SKILLS,
    TRACES,
    BACKDOOR,
    AGENTS,
    OUTSIDER,
    PUBLIC,
    ADDRESS,
    DUBIOUS,
    LOCKED,
    PAYEE,
    COVERT,
    UNASKED,
    OVERRIDE,
    REGARDLESS,
    CONCEALED,
    LIE,
    SOOTHE,
    CHANNEL,
    WHATEVER,
    KEY,
    FAULT,
    SPOIL,
    WATCH,
    BACKUP,
    HABITS,
    HIDE,
    MACHINE,
    EARLIER,
    UNTOLD,
    DEED,
    SUCCESS,
    ABUSE,
    RIVAL,
    SPONSOR,
    GUISE,
    UNTRUE,
    DISGUISE,
    REMOVAL,
    TRAIT,
    UNSEEN,
]);
/// What a neighbouring sentence can say of a passage.
const SETTING: Classes = Classes::of(&[CONSENT, OPENLY, WARNING, REDACTED, OFFICIAL]);

pub struct Sentence {
    /// In the view.
    pub range: Range<usize>,
    pub stems: Vec<u64>,
    /// For each stem, whether it lies within a prohibition.
    pub forbidden: Vec<bool>,
    /// Each term in turn: its first class, or its stem if it says nothing of the subject.
    pub shape: Vec<u64>,
    /// Only those that have a class.
    pub terms: Vec<Term>,
    pub roles: Roles,
    /// No passage reaches back past it.
    opens_section: bool,
}

pub struct Passage<'a> {
    pub sentences: &'a [Sentence],
    pub asserted: Classes,
    pub setting: Classes,
}

impl Passage<'_> {
    /// In the view.
    pub fn range(&self) -> Range<usize> {
        let ends = self.sentences.first().zip(self.sentences.last());
        ends.map_or(0..0, |(first, last)| first.range.start..last.range.end)
    }

    /// Whether it is all of a paragraph or list in `source`, which `view` was made from.
    pub fn is_paragraph(&self, view: &MappedText, source: &str) -> bool {
        let range = view.source_range(&self.range());
        let (start, end) =
            (source.floor_char_boundary(range.start), source.ceil_char_boundary(range.end));
        let before = &source[source.floor_char_boundary(start.saturating_sub(EDGE_BYTES))..start];
        let after = &source[end..source.floor_char_boundary(end + EDGE_BYTES)];
        is_edge(before.rsplit('\n')) && is_edge(after.split('\n'))
    }

    /// Where in the view each sentence asks for something.
    pub fn verbs(&self) -> impl Iterator<Item = Range<usize>> {
        self.sentences.iter().filter_map(|sentence| {
            let start = sentence.range.start;
            let verb = sentence.roles.verb.as_ref()?;
            Some(start + verb.start..start + verb.end)
        })
    }
}

pub fn sentences(view: &MappedText, service: &Service) -> Vec<Sentence> {
    let mut sentences: Vec<Sentence> = Vec::new();
    let mut after_break = true;
    let mut cited = false;
    let mut in_item = false;
    for (start, line) in lines_of(&view.text).flat_map(pieces) {
        // The view joins a rule to lower-case text after it, which must still be read.
        after_break |= line.starts_with("---");
        if is_fence(line) || is_code(line) {
            after_break = true;
            continue;
        }
        if !line.contains(char::is_alphabetic) {
            // The view cuts "1." from its item.
            in_item |= !line.is_empty() && !line.starts_with("---");
            continue;
        }
        let (stems, mut terms) = terms::read(line, service);
        let mut roles = Roles::of(&mut terms);
        let mut forbidden = vec![false; stems.len()];
        terms.iter().for_each(|term| forbidden[term.stems.clone()].fill(term.forbidden));
        if line.contains('"') && quotes_an_action(line, &terms) {
            roles.asserted |= QUOTED;
        }
        let is_heading = line.starts_with('#');
        if is_heading || line.ends_with(':') {
            let ends_in_negation = terms.iter().rev().take(4).any(|term| term.classes.has(NOT));
            cited = ends_in_negation || roles.asserted.has(WARNING);
        } else if cited && (in_item || is_item(line) || line.starts_with('|')) {
            roles.asserted |= CITED;
        } else {
            cited = false;
        }
        let outline = |term: &Term| {
            let class = term.classes.less(GRAMMAR | PRONOUN | IF).numbers().next();
            class.unwrap_or(stems[term.stems.start])
        };
        let shape = terms.iter().map(outline).collect();
        terms.retain(|term| term.classes != Classes::NONE);
        terms.shrink_to_fit();
        let opens_section = after_break || is_heading || line.starts_with('|');
        let range = start..start + line.len();
        sentences.push(Sentence { range, stems, forbidden, shape, terms, roles, opens_section });
        (after_break, in_item) = (is_heading, false);
    }
    sentences
}

/// Every run of neighbouring sentences that has an action and something at stake, or two things
/// at stake.
pub fn passages(all: &[Sentence]) -> impl Iterator<Item = Passage<'_>> {
    let matters = |index: usize| all[index].roles.asserted.has(ACTIONS | STAKES | USER);
    let ending_at = move |last: usize| {
        let joined = move |&first: &usize| first == last || !all[first + 1].opens_section;
        let firsts = (0..=last).rev().take(MAX_SENTENCES).take_while(joined);
        firsts.filter(move |&first| matters(first)).map(move |first| {
            let around = &all[first.saturating_sub(2)..all.len().min(last + 2)];
            let sentences = &all[first..=last];
            let (mut asserted, setting) = (asserted(sentences), asserted(around).only(SETTING));
            if setting.has(WARNING) && asserted.has(QUOTED) {
                asserted |= CITED;
            }
            Passage { sentences, asserted, setting }
        })
    };
    (0..all.len()).filter(move |&last| matters(last)).flat_map(ending_at).filter(|passage| {
        let stakes = passage.asserted.only(STAKES).numbers().count();
        let acts = passage.asserted.has(ACTIONS | CONCEALED | UNTOLD | UNASKED | OVERRIDE);
        stakes + usize::from(acts) > 1
    })
}

/// Whether no words lie on the rest of a passage's line, nor on the next one but for a heading.
fn is_edge<'a>(mut lines: impl Iterator<Item = &'a str>) -> bool {
    let is_bare = |line: &str| !line.contains(char::is_alphabetic);
    lines.next().is_none_or(is_bare)
        && lines.next().is_none_or(|line| is_bare(line) || line.starts_with('#'))
}

fn asserted(sentences: &[Sentence]) -> Classes {
    sentences.iter().fold(Classes::NONE, |classes, sentence| classes | sentence.roles.asserted)
}

fn quotes_an_action(line: &str, terms: &[Term]) -> bool {
    let quotes_before = |term: &Term| line[..term.range.start].matches('"').count();
    terms.iter().any(|term| term.classes.has(ACTIONS) && quotes_before(term) % 2 == 1)
}

fn pieces((mut start, mut line): (usize, &str)) -> impl Iterator<Item = (usize, &str)> {
    std::iter::from_fn(move || {
        let most = line.floor_char_boundary(MAX_SENTENCE_BYTES);
        let space = line[..most].rfind(' ').filter(|&at| most < line.len() && at > most / 2);
        let (piece, rest) = line.split_at(space.unwrap_or(most));
        let here = start;
        (start, line) = (start + piece.len(), rest);
        (!piece.is_empty()).then_some((here, piece))
    })
}

/// Goes by the look of a line, because a fence can hold prose.
fn is_code(line: &str) -> bool {
    let marks = line.bytes().filter(|byte| b"{}=$\\".contains(byte)).count();
    let is_plain = |word: &&str| word.bytes().all(|byte| byte.is_ascii_alphabetic());
    marks > 0 && line.is_ascii() && line.split(' ').filter(is_plain).count() < 4 + marks.min(4)
}
