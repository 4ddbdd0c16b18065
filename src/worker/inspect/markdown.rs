//! The parse of a Markdown file that the line verifier and the code analysis share.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser};

/// An event, and where in the file it lies.
pub type Located<'a> = (Event<'a>, Range<usize>);

/// The events of what follows the frontmatter, which ends at `start`.
pub fn body(text: &str, start: usize) -> impl Iterator<Item = Located<'_>> {
    events(text, start..text.len(), Options::ENABLE_TABLES)
}

/// The events of a part by itself, in which a `|` ends no cell.
pub fn without_tables(text: &str, part: Range<usize>) -> impl Iterator<Item = Located<'_>> {
    events(text, part, Options::empty())
}

fn events(text: &str, part: Range<usize>, options: Options) -> impl Iterator<Item = Located<'_>> {
    let start = part.start;
    let events = Parser::new_ext(&text[part], options).into_offset_iter();
    events.map(move |(event, range)| (event, start + range.start..start + range.end))
}
