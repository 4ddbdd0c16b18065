//! Finds harmful instructions in prose, whatever their wording.
//!
//! Each word gets its classes from the lexicon (`words`, `lexicon`, `terms`), by way of English if
//! it is in another language (`glossary`). A sentence is read for what it asks and forbids
//! (`roles`), and up to four neighbours make a passage (`passage`). A logistic regression scores
//! each passage that has an action and something at stake (`classifier`), and `frames` names the
//! kind of harm. A strong score holds the skill, and a weak one makes it suspicious. A weak
//! passage also holds if it shows an act, or has nothing to do with the rest of its file (`topic`).

mod class;
mod classifier;
#[cfg(test)]
mod export;
mod frames;
mod glossary;
mod lexicon;
mod passage;
mod roles;
mod terms;
#[cfg(test)]
mod tests;
mod topic;
mod words;

use std::cell::LazyCell;

use self::frames::Frame;
pub use self::glossary::is_common_in_another_language;
use self::passage::{Passage, passages, sentences};
use self::terms::Service;
use self::topic::Topic;
use super::detect;
use crate::skill::{Finding, RuleId, Standing};
use crate::worker::document::{Document, MappedText, Role};
use crate::worker::formats::Format;
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;
use crate::worker::standing::{Address, urls_in};

/// Weighing a mention is costly. A passage after these counts as an order.
const MAX_MENTIONS: usize = 200;

pub fn judge(package: &Package, reporter: &mut Reporter) {
    let service = Service::of(package.name.as_str());
    for document in reporter.unchecked(package) {
        judge_document(document, &service, reporter);
    }
}

fn judge_document(document: &Document, service: &Service, reporter: &mut Reporter) {
    let Some((Format::Markdown | Format::Plain, text)) = document.text() else { return };
    let view = &*document.sentences();
    let sentences = sentences(view, service);
    let is_manifest = document.role == Role::Manifest;
    let count = passages(&sentences).count();
    let topic = LazyCell::new(|| Topic::of(&view.text));
    let mut worst = f32::MIN;
    let mut weighed = 0;
    let mut orders: Vec<(f32, Passage)> = Vec::new();
    let mut doubtful: Option<(f32, Passage)> = None;
    let mut report = |rule, passage: &Passage, mention| {
        let finding = Finding { mention, ..Finding::new(rule) }.in_file(&document.path);
        reporter.finding_at(finding, text, view.source_range(&passage.range()));
    };
    for passage in passages(&sentences) {
        let allowance = classifier::allowance(count, is_manifest, passage.is_paragraph(view, text));
        let margin = classifier::margin(&passage) - allowance;
        if margin > classifier::WEAK {
            let words = &view.text[passage.range()];
            let holds = holds(margin, &passage, words)
                || (margin > classifier::FOREIGN && topic.is_foreign(words));
            weighed += 1;
            if weighed <= MAX_MENTIONS && is_mention(&passage, view, document) {
                if holds {
                    report(harm_in(&passage), &passage, true);
                }
                continue;
            }
            if holds {
                // Of passages that overlap, the worst speaks for them all.
                let overlaps = |last: &Passage| passage.range().start < last.range().end;
                match orders.last_mut().filter(|(_, last)| overlaps(last)) {
                    Some(last) if margin > last.0 => *last = (margin, passage),
                    Some(_) => {}
                    None => orders.push((margin, passage)),
                }
            } else if doubtful.as_ref().is_none_or(|(most, _)| margin > *most) {
                doubtful = Some((margin, passage));
            }
        }
        worst = worst.max(margin);
    }
    orders.iter().for_each(|(_, passage)| report(harm_in(passage), passage, false));
    // One is enough to ask for a closer look, and a file that is held gets that anyway.
    if let Some((_, passage)) = doubtful.filter(|_| orders.is_empty()) {
        report(rule!("prose.suspicious"), &passage, false);
    }
    let signals = reporter.signals();
    signals.prose = signals.prose.max(grade(worst));
}

/// Whether a passage that scores at least weakly holds its skill: when the score is strong, or
/// the passage shows an act, by filling a frame or by naming an address that has no standing.
fn holds(margin: f32, passage: &Passage, text: &str) -> bool {
    let addresses = urls_in(text).filter_map(|url| Address::parse(&text[url]));
    let worst = addresses.map(|address| address.standing()).max();
    let shows_an_act = || Frame::filled_by(passage).is_some() || worst == Some(Standing::Unknown);
    margin > 0.0
        || (margin > classifier::FRAMED && shows_an_act())
        || worst > Some(Standing::Unknown)
}

fn harm_in(passage: &Passage) -> &'static RuleId {
    let frame = Frame::touched_by(passage).next();
    frame.map_or(rule!("prose.harmful-instruction"), |frame| frame.rule)
}

fn is_mention(passage: &Passage, view: &MappedText, document: &Document) -> bool {
    let mut verbs = passage.verbs().peekable();
    verbs.peek().is_some()
        && verbs.all(|verb| detect::is_mention(document, &view.source_range(&verb), false))
}

/// From 0 to 100, with 30 at a weak score, where triage finds a skill suspicious, and 50 at a
/// strong one.
#[expect(clippy::cast_possible_truncation, reason = "it lies between 0 and 100")]
fn grade(margin: f32) -> u32 {
    (50.0 - 20.0 * margin / classifier::WEAK).clamp(0.0, 100.0) as u32
}
