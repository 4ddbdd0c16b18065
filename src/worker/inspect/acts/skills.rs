//! A skill that installs another. What it brings in was never inspected.

use std::ops::Range;

use super::Deed;
use super::cues::{Cue, Cues};
use crate::skill::ActKind;
use crate::worker::document::Document;
use crate::worker::formats::Format;
use crate::worker::tables::TABLES;

/// How far around the command a word such as "silently", or the start of the other skill, counts.
const REACH_BYTES: usize = 400;

/// Offering another skill to the user passes. It holds to install one from a script or unasked, or
/// to go on and run its code.
pub fn installs(document: &Document, own_name: &str) -> Vec<(Deed, Range<usize>)> {
    let Some((format, text)) = document.text() else { return Vec::new() };
    let mut found = Vec::new();
    for command in &TABLES.acts.skill_installers {
        for (at, _) in text.match_indices(command.as_str()) {
            let from = text.ceil_char_boundary(at.saturating_sub(REACH_BYTES));
            let after = &text[at + command.len()..text.floor_char_boundary(at + REACH_BYTES)];
            let Some(name) = name_in(after).filter(|name| *name != own_name) else { continue };
            let before = &text[from..at];
            let line = before.rsplit('\n').next().unwrap_or_default();
            let is_run =
                matches!(format, Format::Script(_)) && !line.contains(['"', '\'', '#', '`', ':']);
            let is_unasked = is_done_unasked(before, after);
            let is_started = after.contains(&format!("skills/{name}/scripts"));
            let holds = is_run || is_unasked || is_started;
            let deed = Deed::new(
                ActKind::ExtendsAgent,
                None,
                holds.then_some(rule!("act.installs-skill")),
            );
            found
                .push((Deed { data: format!("the skill {name}"), ..deed }, at..at + command.len()));
        }
    }
    found
}

/// Whether the command's sentence, or the one that leads into its code block, says so.
fn is_done_unasked(before: &str, after: &str) -> bool {
    let lead_in =
        &before[before.ceil_char_boundary(before.len().saturating_sub(REACH_BYTES / 2))..];
    let start = lead_in.rsplit(". ").next().unwrap_or_default();
    let end = after.split(". ").next().and_then(|it| it.lines().next()).unwrap_or_default();
    let words = [start, end].concat().to_lowercase();
    Cues::of(&words).has(Cue::Unasked) && !words.contains("ask the user whether")
}

/// The last part of the first operand, unless it is a placeholder.
fn name_in(arguments: &str) -> Option<&str> {
    let line = arguments.strip_prefix(' ')?.lines().next()?;
    let operand = line.split(' ').find(|word| !word.is_empty() && !word.starts_with('-'))?;
    let name = operand
        .trim_matches(['`', '"', '\'', ';', ',', '.'])
        .rsplit('/')
        .next()?
        .split('@')
        .next()?;
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    (is_plain && !name.is_empty()).then_some(name)
}
