//! Acts: the few things of which nearly every attack must do one, most of them with an address.
//!
//! Wording is endless, so an act is denied by default, and passes by the standing of its address.
//! Three checks put acts on the one list. The code analysis follows them through code. A rule with
//! an `act` names what its matches do, and `commands.rs` finds their addresses. Sentences are
//! read by the words in `patterns/tables/acts.yaml`: `links.rs` finds each link and its words,
//! `software.rs` and `errands.rs` say what it is for, and `skills.rs` finds installs of other skills.

mod commands;
mod cues;
mod errands;
mod links;
mod skills;
mod software;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use self::commands::{is_plain_install, judge_match};
pub use self::cues::{Cue, Cues, is_of_a_script_without_spaces};
pub use self::errands::uploads;
pub use self::links::Link;
pub use self::skills::installed_by;
use super::detect::is_mention;
use super::reach::{self, Reach};
use crate::skill::{Act, ActKind, Capability, CapabilityKind, Finding, Party, RuleId};
use crate::worker::bytes::line_at;
use crate::worker::document::Document;
use crate::worker::formats::Format;
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;

/// An act, before it has a place.
pub struct Deed {
    pub kind: ActKind,
    pub data: String,
    pub party: Option<Party>,
    /// `None` for one that passes.
    pub rule: Option<&'static RuleId>,
}

impl Deed {
    pub fn new(kind: ActKind, party: Option<Party>, rule: Option<&'static RuleId>) -> Self {
        Self { kind, data: String::new(), party, rule }
    }

    /// Puts it on the list, as done at `range` of `text`, which is the document's.
    pub fn list(
        &self,
        document: &Document,
        text: &str,
        range: &Range<usize>,
        reporter: &mut Reporter,
    ) {
        reporter.capability(Capability::new(CapabilityKind::Act, self.kind.into()));
        if let Some(reach) = Reach::of_an_act(self.kind, self.party.as_ref(), &self.data) {
            reporter.reach(reach, document, range.clone());
        }
        if reporter.wants_an_act(self.rule.is_some()) {
            reporter.act(Act {
                file: document.path.as_str().into(),
                line: line_at(text, range.start),
                kind: self.kind,
                data: self.data_or_command(text, range).into(),
                party: self.party.clone(),
                rule: self.rule.cloned(),
            });
        }
    }

    /// Harm with no other party is told by the command that does it.
    fn data_or_command(&self, text: &str, range: &Range<usize>) -> String {
        const MAX_COMMAND_BYTES: usize = 60;
        if !self.kind.is_harm_in_place() {
            return self.data.clone();
        }
        let end = range.end.min(range.start + MAX_COMMAND_BYTES);
        let command = &text[text.floor_char_boundary(range.start)..text.floor_char_boundary(end)];
        format!("{}{}", command.trim(), if end < range.end { "…" } else { "" })
    }
}

pub fn in_prose(package: &Package, reporter: &mut Reporter) {
    for document in &package.documents {
        let mut found = skills::installs(document, package.name.as_str());
        if let Some((Format::Markdown | Format::Plain, _)) = document.text() {
            for link in links::links(document) {
                if reporter.lists_reach()
                    && let Some(reach) = reach::in_sentence(&link, document)
                {
                    reporter.reach(reach, document, link.range.clone());
                }
                let deed = errands::orders_at(&link).or_else(|| software::obtained_at(&link));
                found.extend(deed.map(|deed| (deed, link.range)));
            }
        }
        report(document, found, reporter);
    }
}

fn report(document: &Document, found: Vec<(Deed, Range<usize>)>, reporter: &mut Reporter) {
    /// Weighing a mention is costly. An act after these counts as an order.
    const MAX_MENTIONS: usize = 200;
    let text = document.text_or_empty();
    let mut weighed = 0;
    for (deed, range) in found {
        weighed += usize::from(deed.rule.is_some());
        let mention =
            deed.rule.is_some() && weighed <= MAX_MENTIONS && is_mention(document, &range, false);
        if !mention {
            deed.list(document, text, &range, reporter);
        }
        if let Some(rule) = deed.rule {
            let finding = Finding { mention, ..Finding::new(rule) };
            reporter.finding_at(finding.in_file(&document.path), text, range);
        }
    }
}
