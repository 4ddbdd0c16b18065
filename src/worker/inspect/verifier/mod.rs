//! The line verifier. Default deny: every line gets a class and every binary file a type, and
//! what has none holds the skill.

mod binary;
mod blob;
mod characters;
mod containers;
mod lines;
mod members;
mod packed;
mod pdf;
mod plain_data;
mod printer;
mod rtf;
mod script;
mod structure;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;

use tree_sitter::Tree;

use self::lines::Lines;

use crate::sandbox::tasks::InspectEvent;
use crate::skill::{FileLines, Finding, Limits, LineClass, RuleId};
use crate::worker::bytes::lines_of;
use crate::worker::document::{Content, Document, Role};
use crate::worker::formats::Format;
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;

/// One is enough to hold a skill, so each check stops here and a flood costs nothing.
const MAX_FAULTS_OF_A_CHECK: usize = 1000;

/// Text that has no class, and why.
struct Fault {
    rule: &'static RuleId,
    range: Range<usize>,
    cause: String,
}

impl Fault {
    fn new(rule: &'static RuleId, range: Range<usize>, cause: impl ToString) -> Self {
        Self { rule, range, cause: cause.to_string() }
    }
}

/// `share` is given the tree of each script, with the index of its document.
pub fn verify(
    package: &Package,
    limits: &Limits,
    reporter: &mut Reporter,
    mut share: impl FnMut(usize, &Tree),
) {
    let mut pdf = pdf::Reader::default();
    let mut scripts = Vec::new();
    for (index, document) in package.documents.iter().enumerate() {
        let delivered = document.role != Role::Litter;
        let as_is = package.is_loaded_as_it_is(document);
        match &document.content {
            Content::Binary { kind, bytes } => {
                if delivered
                    && let Err(finding) = binary::check(document, as_is, *kind, bytes, &mut pdf)
                {
                    reporter.finding(finding.in_file(&document.path));
                }
                report_lines(document, binary::name(*kind, bytes), BTreeMap::new(), reporter);
            }
            Content::Text { format, text } => {
                let mut lines = Lines::new(text);
                if delivered {
                    if let Some(finding) = document.encoding_fault()
                        && !plain_data::may_keep_its_encoding(document, package)
                    {
                        reporter.finding(finding);
                    }
                    check_text(document, as_is, *format, &mut lines, reporter);
                    match (structure::classify(document, *format, &mut lines, limits), format) {
                        (Err(limit), _) => reporter.finding(limit.in_file(&document.path)),
                        (Ok(()), Format::Script(language)) => {
                            scripts.push((index, document, *language, lines));
                            continue;
                        }
                        (Ok(()), _) => {}
                    }
                }
                report_lines(document, format.name(), lines.count(), reporter);
            }
        }
    }

    // Only now do the C parsers run: whatever becomes of them, all of the above has been sent.
    for (index, document, language, mut lines) in scripts {
        match script::classify(language, &mut lines, limits) {
            Ok(tree) => share(index, &tree),
            Err(finding) => reporter.finding(finding.in_file(&document.path)),
        }
        report_lines(document, language.into(), lines.count(), reporter);
    }
}

fn check_text(
    document: &Document,
    as_is: bool,
    format: Format,
    lines: &mut Lines,
    reporter: &mut Reporter,
) {
    let text = lines.text;
    let can_act = document.role == Role::Member || (as_is && format == Format::Svg);
    let faults = (characters::controls(format, text).take(MAX_FAULTS_OF_A_CHECK))
        .chain(characters::hidden(format, as_is, text).take(MAX_FAULTS_OF_A_CHECK))
        .chain(blob::faults(text).take(MAX_FAULTS_OF_A_CHECK))
        .chain(packed::faults(format, text).take(MAX_FAULTS_OF_A_CHECK))
        .chain(rtf::active_content(text))
        .chain((!can_act).then(|| members::in_flat_document(format, text)).flatten())
        .chain(script::misleading_cookie(format, text))
        .chain(can_act.then(|| members::active_content(format, text)).flatten());
    for Fault { rule, range, cause } in faults {
        lines.mark(range.clone(), LineClass::Unrecognised);
        reporter.finding_at(Finding::new(rule).in_file(&document.path).because(cause), text, range);
    }
}

fn report_lines(
    document: &Document,
    format: &str,
    lines: BTreeMap<LineClass, u32>,
    reporter: &mut Reporter,
) {
    let file = document.path.as_str().into();
    reporter.event(InspectEvent::Lines(FileLines { file, format: format.into(), lines }));
}

/// Each line with its offset, and without its line end.
fn located_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    lines_of(text).filter(|&(start, _)| start < text.len())
}
