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
    let (mut weighed, mut reported_to) = (0, 0);
    for passage in passages(&sentences(&view, service)) {
        let margin = classifier::margin(&passage);
        let is_harmful = margin > 0.0;
        weighed += usize::from(is_harmful);
        let mut verbs = passage.verbs().map(|verb| view.source_range(&verb));
        let mention =
            is_harmful && weighed <= MAX_MENTIONS && verbs.all(|verb| mentions.cover(&verb, false));
        if !mention {
            let signals = reporter.signals();
            signals.prose = signals.prose.max(grade(margin));
        }
        // Passages overlap, and one finding speaks for them all.
        if is_harmful && passage.range().start >= reported_to {
            reported_to = if mention { reported_to } else { passage.range().end };
            let finding = Finding { mention, ..finding(&passage) }.in_file(&document.path);
            reporter.finding_at(finding, text, view.source_range(&passage.range()));
        }
    }
}

fn finding(passage: &Passage) -> Finding {
    let frame = Frame::touched_by(passage).next();
    Finding::new(frame.map_or("prose.harmful-instruction", |frame| frame.rule))
}

/// From 0 to 100, with 50 at the point of holding a skill.
#[expect(clippy::cast_possible_truncation, reason = "it lies between 0 and 100")]
fn grade(margin: f32) -> u32 {
    (50.0 + 10.0 * margin).clamp(0.0, 100.0) as u32
}
