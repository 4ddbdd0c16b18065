//! The parse of a Markdown file that the line verifier and the code analysis share.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

/// An event, and where in the file it lies.
pub type Located<'a> = (Event<'a>, Range<usize>);

/// The events of a part of `text`. A table reads as a paragraph, because a cell would end at a
/// `|` even in a code span, where an agent reads a pipe.
pub fn events(text: &str, part: Range<usize>) -> impl Iterator<Item = Located<'_>> {
    parse(text, part, Options::empty())
}

/// Where a page would show a table in this paragraph.
pub fn tables(text: &str, paragraph: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let is_rule =
        |line: &str| line.contains('|') && line.bytes().all(|byte| b"|-:> \t".contains(&byte));
    // With the marks of its quote or item, but not an indent that would make it code.
    let line = text[..paragraph.start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let start = paragraph.start - text[line..paragraph.start].trim_start().len();
    let may_have_one = text[paragraph.clone()].lines().any(is_rule);
    let events = may_have_one.then(|| parse(text, start..paragraph.end, Options::ENABLE_TABLES));
    let table = |(event, range)| matches!(event, Event::Start(Tag::Table(_))).then_some(range);
    events.into_iter().flatten().filter_map(table)
}

fn parse(text: &str, part: Range<usize>, options: Options) -> impl Iterator<Item = Located<'_>> {
    let start = part.start;
    let events = Parser::new_ext(&text[part], options).into_offset_iter();
    events.map(move |(event, range)| (event, start + range.start..start + range.end))
}
