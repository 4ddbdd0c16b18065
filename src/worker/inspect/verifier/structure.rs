//! Classes and nesting limits from the parsers that are written in safe Rust.

use pulldown_cmark::{Event, Tag};
use quick_xml::events::Event as Xml;
use serde::de::IgnoredAny;

use super::lines::Lines;
use super::{Parsed, located_lines, over_nesting};
use crate::skill::{Finding, Limits, LineClass};
use crate::worker::inspect::json;
use crate::worker::inspect::markdown::{self, Located};
use crate::worker::package::yaml::{self, YamlError};
use crate::worker::package::{Format, Language, frontmatter};

/// The widest indent that one level of a list can ask for, with a short number.
const COLUMNS_OF_A_LIST_LEVEL: usize = 8;

/// The parser takes up to 250 times its input in memory, so a larger file stays plain text.
const TOML_BYTES: usize = 512 * 1024;

pub fn name(format: Format) -> &'static str {
    match format {
        Format::Markdown => "markdown",
        Format::Script(Language::Bash) => "bash",
        Format::Script(Language::Python) => "python",
        Format::Script(Language::JavaScript) => "javascript",
        Format::Script(Language::TypeScript) => "typescript",
        Format::Script(Language::Tsx) => "tsx",
        Format::OtherCode => "code",
        Format::Json => "json",
        Format::Yaml => "yaml",
        Format::Toml => "toml",
        Format::Xml => "xml",
        Format::Svg => "svg",
        Format::Html => "html",
        Format::Csv => "csv",
        Format::Plain => "text",
    }
}

/// Lines that do not parse stay plain text. Of a script, it only says whether it may be parsed.
pub fn classify(
    format: Format,
    lines: &mut Lines,
    limits: &Limits,
    share: impl FnOnce(Parsed),
) -> Result<(), Finding> {
    let text = lines.text;
    match format {
        Format::Markdown => markdown(lines, limits, share)?,
        Format::Script(_) if text.len() > limits.script_bytes => {
            return Err(Finding::limit("script_bytes", limits.script_bytes));
        }
        Format::Script(Language::Python) => python_indents(text, limits)?,
        Format::Json => json(lines, limits)?,
        Format::Yaml => {
            let documents: Result<Vec<serde_json::Value>, _> =
                serde_saphyr::from_multiple_with_options(text, yaml::options());
            match documents.map_err(yaml::classify) {
                Ok(_) => data_with_comments(lines),
                Err(error @ YamlError::Budget(_)) => return Err(over_yaml_budget(&error)),
                Err(YamlError::Syntax(_)) => {}
            }
        }
        Format::Toml if text.len() > TOML_BYTES => {}
        Format::Toml if toml::from_str::<IgnoredAny>(text).is_ok() => data_with_comments(lines),
        Format::Xml | Format::Svg => xml(lines, limits)?,
        Format::Html => lines.mark_all(LineClass::Markup),
        Format::Csv => lines.mark_all(LineClass::Data),
        Format::Script(_) | Format::Toml | Format::OtherCode | Format::Plain => {}
    }
    Ok(())
}

fn markdown(lines: &mut Lines, limits: &Limits, share: impl FnOnce(Parsed)) -> Result<(), Finding> {
    let text = lines.text;
    let mut body = 0;
    if let Some(block) = frontmatter::split(text) {
        block.fields().map_err(|error| over_yaml_budget(&error))?;
        body = block.body_start;
        lines.mark(0..body, LineClass::Frontmatter);
    }
    // The parser visits every open list on every line, so it must not meet a deep one.
    if let Some((at, _)) = located_lines(text).find(|(_, line)| opens_too_deep(line, limits)) {
        return Err(over_nesting(limits, text, at));
    }

    // What no block claims is a link definition or a bare quote or list marker.
    lines.mark(body..text.len(), LineClass::Markup);
    let (mut open, mut paragraphs, mut outcome) = (Vec::new(), Vec::new(), Ok(()));
    let mut events = markdown::events(text, body..text.len()).inspect(|event| {
        if outcome.is_ok() {
            outcome = mark(event, &mut open, lines, limits);
            if let (Event::Start(Tag::Paragraph | Tag::Heading { .. }), range) = event {
                paragraphs.push(range.clone());
            }
        }
    });
    share(Parsed::Markdown(&mut events));
    events.for_each(drop);
    // Only now, so that a large table is not in memory twice.
    for table in paragraphs.into_iter().flat_map(|paragraph| markdown::tables(text, paragraph)) {
        lines.mark(table, LineClass::Table);
    }
    outcome
}

/// For each element that is `open`: the class of the block that it lies in, and how deep it is.
fn mark(
    (event, range): &Located,
    open: &mut Vec<(Option<LineClass>, usize)>,
    lines: &mut Lines,
    limits: &Limits,
) -> Result<(), Finding> {
    let (text, range) = (lines.text, range.clone());
    let (block, depth) = open.last().copied().unwrap_or((None, 0));
    match event {
        Event::Start(tag) => {
            let class = match tag {
                Tag::Heading { .. } => Some(LineClass::Heading),
                Tag::Paragraph => Some(LineClass::Prose),
                Tag::CodeBlock(_) => Some(LineClass::Code),
                Tag::HtmlBlock if text[range.clone()].trim_start().starts_with("<!--") => {
                    Some(LineClass::Comment)
                }
                Tag::HtmlBlock => Some(LineClass::Markup),
                _ => None,
            };
            let depth = depth + usize::from(class.is_none() && *tag != Tag::Item);
            if depth > limits.nesting {
                return Err(over_nesting(limits, text, range.start));
            }
            if let Some(class) = class {
                lines.mark(range, class);
            }
            open.push((class.or(block), depth));
        }
        Event::End(_) => drop(open.pop()),
        // The items of a tight list have no paragraph around their words.
        Event::Text(_) | Event::Code(_) if block.is_none() => lines.mark(range, LineClass::Prose),
        _ => {}
    }
    Ok(())
}

/// Whether the quote and list markers that open `line` put it past the limit.
fn opens_too_deep(line: &str, limits: &Limits) -> bool {
    let (mut markers, mut columns) = (0, 0);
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

fn json(lines: &mut Lines, limits: &Limits) -> Result<(), Finding> {
    if let Some(at) = json::too_deep(lines.text, limits.nesting) {
        return Err(over_nesting(limits, lines.text, at));
    }
    if serde_json::from_str::<IgnoredAny>(lines.text).is_ok() {
        lines.mark_all(LineClass::Data);
    }
    Ok(())
}

fn xml(lines: &mut Lines, limits: &Limits) -> Result<(), Finding> {
    let mut reader = quick_xml::Reader::from_str(lines.text);
    let (mut depth, mut at) = (0_usize, 0);
    let mut comments = Vec::new();
    loop {
        let Ok(event) = reader.read_event() else { return Ok(()) };
        let end = usize::try_from(reader.buffer_position()).unwrap_or(lines.text.len());
        match event {
            Xml::Start(_) if depth == limits.nesting => {
                return Err(over_nesting(limits, lines.text, at));
            }
            Xml::Start(_) => depth += 1,
            Xml::End(_) => depth = depth.saturating_sub(1),
            Xml::Comment(_) => comments.push(at..end),
            Xml::Eof => break,
            _ => {}
        }
        at = end;
    }
    lines.mark_all(LineClass::Markup);
    comments.into_iter().for_each(|comment| lines.mark_comment(comment));
    Ok(())
}

fn data_with_comments(lines: &mut Lines) {
    lines.mark_all(LineClass::Data);
    for (at, line) in located_lines(lines.text) {
        if line.trim_start().starts_with('#') {
            lines.mark(at..at + line.len(), LineClass::Comment);
        }
    }
}

fn over_yaml_budget(error: &YamlError) -> Finding {
    Finding::new(rule!("limit.exceeded")).because(error)
}
