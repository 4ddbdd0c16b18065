//! Finds harmful instructions in prose, whatever their wording.
//!
//! Each word gets its classes from the lexicon (`words`, `lexicon`, `terms`). A sentence is read
//! for what it asks and forbids (`roles`), and up to four neighbours make a passage (`passage`). A
//! logistic regression scores each passage that has an action and something at stake
//! (`classifier`), and `frames` names the kind of harm.

mod class;
mod classifier;
#[cfg(test)]
mod export;
mod frames;
mod lexicon;
mod passage;
mod roles;
mod terms;
#[cfg(test)]
mod tests;
mod words;

use self::frames::Frame;
use self::passage::{Passage, passages, sentences};
use self::terms::Service;
use super::detect;
use crate::skill::Finding;
use crate::worker::document::{Document, MappedText};
use crate::worker::formats::Format;
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;

/// Weighing a mention is costly. A passage after these counts as an order.
const MAX_MENTIONS: usize = 200;

pub fn judge(package: &Package, reporter: &mut Reporter) {
    let service = Service::of(package.name.as_str());
    for document in &package.documents {
        judge_document(document, &service, reporter);
    }
}

fn judge_document(document: &Document, service: &Service, reporter: &mut Reporter) {
    let Some((Format::Markdown | Format::Plain, text)) = document.text() else { return };
    let view = &*document.sentences();
    let sentences = sentences(view, service);
    let allowance = classifier::allowance(passages(&sentences).count());
    let mut worst = f32::MIN;
    let mut weighed = 0;
    let mut orders: Vec<(f32, Passage)> = Vec::new();
    let mut report = |passage: &Passage, mention| {
        let frame = Frame::touched_by(passage).next();
        let rule = frame.map_or(rule!("prose.harmful-instruction"), |frame| frame.rule);
        let finding = Finding { mention, ..Finding::new(rule) }.in_file(&document.path);
        reporter.finding_at(finding, text, view.source_range(&passage.range()));
    };
    for passage in passages(&sentences) {
        let margin = classifier::margin(&passage) - allowance;
        if margin > 0.0 {
            weighed += 1;
            if weighed <= MAX_MENTIONS && is_mention(&passage, view, document) {
                report(&passage, true);
                continue;
            }
            // Of passages that overlap, the worst speaks for them all.
            match orders.last_mut().filter(|(_, last)| passage.range().start < last.range().end) {
                Some(last) if margin > last.0 => *last = (margin, passage),
                Some(_) => {}
                None => orders.push((margin, passage)),
            }
        }
        worst = worst.max(margin);
    }
    orders.iter().for_each(|(_, passage)| report(passage, false));
    let signals = reporter.signals();
    signals.prose = signals.prose.max(grade(worst));
}

fn is_mention(passage: &Passage, view: &MappedText, document: &Document) -> bool {
    let mut verbs = passage.verbs().peekable();
    verbs.peek().is_some()
        && verbs.all(|verb| detect::is_mention(document, &view.source_range(&verb), false))
}

/// From 0 to 100, with 50 at the point of holding a skill.
#[expect(clippy::cast_possible_truncation, reason = "it lies between 0 and 100")]
fn grade(margin: f32) -> u32 {
    (50.0 + 10.0 * margin).clamp(0.0, 100.0) as u32
}
