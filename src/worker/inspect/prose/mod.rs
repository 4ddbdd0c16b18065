//! Finds harmful instructions in prose, whatever their wording. `docs/prose.md` gives the method.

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
use super::detect::mention::Mentions;
use super::detect::view::View;
use crate::skill::Finding;
use crate::worker::package::{Document, Format, Package};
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
    let Some((format @ (Format::Markdown | Format::Plain), text)) = document.text() else { return };
    let view = View::sentences(text, format == Format::Markdown);
    let mentions = Mentions::new(text, format);
    let sentences = sentences(&view, service);
    let allowance = classifier::allowance(passages(&sentences).count());
    let (mut worst, mut weighed) = (f32::MIN, 0);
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
            if weighed <= MAX_MENTIONS && is_mention(&passage, &view, &mentions) {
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

fn is_mention(passage: &Passage, view: &View, mentions: &Mentions) -> bool {
    let mut verbs = passage.verbs().peekable();
    verbs.peek().is_some() && verbs.all(|verb| mentions.cover(&view.source_range(&verb), false))
}

/// From 0 to 100, with 50 at the point of holding a skill.
#[expect(clippy::cast_possible_truncation, reason = "it lies between 0 and 100")]
fn grade(margin: f32) -> u32 {
    (50.0 + 10.0 * margin).clamp(0.0, 100.0) as u32
}
