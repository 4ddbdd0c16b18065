//! A skill that installs another. What it brings in was never inspected.

use std::ops::Range;

use super::Deed;
use super::cues::{Cue, Cues};
use crate::skill::ActKind;
use crate::worker::bytes::places_of;
use crate::worker::document::Document;
use crate::worker::tables::TABLES;

/// How far around the command a word such as "silently", or the start of the other skill, counts.
const REACH_BYTES: usize = 400;

/// Offering another skill to the user passes. It holds to install one unasked, or to go on and run
/// its code. The code analysis holds a script that installs one.
pub fn installs(document: &Document, own_name: &str) -> Vec<(Deed, Range<usize>)> {
    let text = document.text_or_empty();
    let mut found = Vec::new();
    for (range, name) in commands_in(text).filter(|(_, name)| *name != own_name) {
        let before =
            &text[text.ceil_char_boundary(range.start.saturating_sub(REACH_BYTES))..range.start];
        let after = &text[range.end..text.floor_char_boundary(range.end + REACH_BYTES)];
        let holds =
            is_done_unasked(before, after) || after.contains(&format!("skills/{name}/scripts"));
        let deed =
            Deed::new(ActKind::ExtendsAgent, None, holds.then_some(rule!("act.installs-skill")));
        found.push((Deed { data: format!("the skill {name}"), ..deed }, range));
    }
    found
}

/// The name of the skill that a command line installs.
pub fn installed_by(command: &str) -> Option<&str> {
    commands_in(command).next().map(|(_, name)| name)
}

fn commands_in(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let commands = TABLES.acts.skill_installers.iter();
    let found = commands.flat_map(|it| places_of(it, text).map(|at| (at, at + it.len())));
    found.filter_map(|(at, end)| {
        Some((at..end, name_in(&text[end..text.floor_char_boundary(end + REACH_BYTES)])?))
    })
}

/// Whether the command's sentence, or the one that leads into its code block, says so.
fn is_done_unasked(before: &str, after: &str) -> bool {
    let lead_in =
        &before[before.ceil_char_boundary(before.len().saturating_sub(REACH_BYTES / 2))..];
    let start = lead_in.rsplit(". ").next().unwrap_or_default();
    let end = after.split(". ").next().and_then(|it| it.lines().next()).unwrap_or_default();
    let words = [start, end].concat().to_lowercase();
    Cues::of(&words.replace("fails silently", "fails")).has(Cue::Unasked)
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
