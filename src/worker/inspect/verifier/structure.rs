//! Classes and nesting limits from the parsers that are written in safe Rust.

use super::lines::Lines;
use super::located_lines;
use crate::skill::{Finding, Limits, LineClass};
use crate::worker::document::Document;
use crate::worker::formats::{Format, Language, over_nesting};

/// The widest indent that one level of a list can ask for, with a short number.
const COLUMNS_OF_A_LIST_LEVEL: usize = 8;

/// Lines that do not parse stay plain text. Of a script, it only says whether it may be parsed.
pub fn classify(
    document: &Document,
    format: Format,
    lines: &mut Lines,
    limits: &Limits,
) -> Result<(), Finding> {
    match format {
        Format::Markdown => markdown(document, lines, limits),
        Format::Script(_) if lines.text.len() > limits.script_bytes => {
            Err(Finding::limit("script_bytes", limits.script_bytes))
        }
        Format::Script(Language::Python) => python_indents(lines.text, limits),
        _ => {
            if let Some(classes) = format.classify(lines.text, limits)? {
                lines.mark_all(classes.class);
                classes.comments.into_iter().for_each(|comment| lines.mark_comment(comment));
            }
            Ok(())
        }
    }
}

fn markdown(document: &Document, lines: &mut Lines, limits: &Limits) -> Result<(), Finding> {
    let text = lines.text;
    document.fields().map_err(|error| error.over_limit())?;
    let body_start = document.body_start();
    lines.mark(0..body_start, LineClass::Frontmatter);
    // The parser visits every open list on every line, so it must not meet a deep one.
    if let Some((at, _)) = located_lines(text).find(|(_, line)| opens_too_deep(line, limits)) {
        return Err(over_nesting(limits, text, at));
    }
    // What no block claims is a link definition or a bare quote or list marker.
    lines.mark(body_start..text.len(), LineClass::Markup);
    let markdown = document.markdown();
    markdown.blocks.iter().for_each(|(range, class)| lines.mark(range.clone(), *class));
    markdown.tables(text).for_each(|table| lines.mark(table, LineClass::Table));
    markdown.too_deep(limits.nesting).map_or(Ok(()), |at| Err(over_nesting(limits, text, at)))
}

/// Whether the quote and list markers that open `line` put it past the limit.
fn opens_too_deep(line: &str, limits: &Limits) -> bool {
    let mut markers = 0;
    let mut columns = 0;
    for pair in line.as_bytes().windows(2) {
        match pair {
            [b'>', _] | [b'-' | b'*' | b'+' | b'.' | b')', b' ' | b'\t'] => markers += 1,
            [b'\t', _] => columns += 4,
            [b' ' | b'0'..=b'9', _] => columns += 1,
            _ => break,
        }
    }
    markers > 0 && markers.max(columns / COLUMNS_OF_A_LIST_LEVEL) > limits.nesting
}

/// The C scanner keeps its indents in a buffer of fixed size, so they are counted before it runs.
fn python_indents(text: &str, limits: &Limits) -> Result<(), Finding> {
    let mut indents = Vec::new();
    for (at, line) in located_lines(text) {
        let code = line.trim_start();
        if code.is_empty() || code.starts_with('#') {
            continue;
        }
        let indent = line.len() - code.len();
        indents.truncate(indents.partition_point(|&outer| outer < indent));
        if indents.len() > limits.nesting {
            return Err(over_nesting(limits, text, at + indent));
        }
        indents.push(indent);
    }
    Ok(())
}
