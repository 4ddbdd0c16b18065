//! What the checks need from a Markdown parse: the kind of each block, and the code.
//!
//! The frontmatter and the body are parsed apart, so that a fence which the frontmatter leaves
//! open hides nothing of the body. A table is read as a paragraph, because a cell would end at a
//! `|` even in a code span, where an agent reads a pipe.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::MappedText;
use crate::skill::LineClass;

#[derive(Debug, Default)]
pub struct Markdown {
    /// The blocks of the body. Of two that overlap, the later one is the inner.
    pub blocks: Vec<(Range<usize>, LineClass)>,
    /// In the order of the text.
    pub code: Vec<Code>,
    /// For each depth of nesting in the body, where the first element that deep opens.
    first_at_depth: Vec<usize>,
    /// Whether there is a backtick or a fence in what Markdown takes for HTML.
    html_may_hide_code: bool,
}

/// A code block or a code span.
#[derive(Clone, Debug)]
pub struct Code {
    /// With its fences or backticks.
    pub range: Range<usize>,
    /// The first word after a block's fence, in lower case, or else empty. `None` for a span.
    pub tag: Option<String>,
    pub content: MappedText,
}

/// An event, and where in the text it lies.
type Located<'a> = (Event<'a>, Range<usize>);

impl Markdown {
    pub(super) fn parse(text: &str, body_start: usize) -> Self {
        let code = code_in(text, events(text, 0..body_start, Options::empty()));
        let mut markdown = Self { code, ..Self::default() };

        let mut open = Vec::new();
        let body = events(text, body_start..text.len(), Options::empty());
        let code = code_in(text, body.inspect(|event| markdown.add(text, event, &mut open)));
        markdown.code.extend(code);
        markdown
    }

    /// Where the first element opens that lies deeper than `nesting`.
    pub fn too_deep(&self, nesting: usize) -> Option<usize> {
        self.first_at_depth.get(nesting).copied()
    }

    /// The code block or span that holds the byte at `offset`.
    pub fn code_at(&self, offset: usize) -> Option<&Code> {
        let next = self.code.partition_point(|code| code.range.end <= offset);
        self.code.get(next).filter(|code| code.range.contains(&offset))
    }

    /// To Markdown, a fence under a line such as `<step>` is part of an HTML block, but an agent
    /// reads it as code. If there may be such a fence, this gives the code that the body of `text`
    /// has when nothing in it opens a tag.
    pub fn code_ignoring_html(&self, text: &str, body_start: usize) -> Option<Vec<Code>> {
        let tagless = self.html_may_hide_code.then(|| text.replace('<', "x"))?;
        let as_written = |(event, range): Located| {
            let written = &text[range.clone()];
            let event = match event {
                Event::Text(_) => Event::Text(written.into()),
                Event::Code(_) => Event::Code(written.trim_matches('`').replace('\n', " ").into()),
                other => other.into_static(),
            };
            (event, range)
        };
        let body = events(&tagless, body_start..text.len(), Options::empty());
        Some(code_in(text, body.map(as_written)))
    }

    /// Where a rendered page of `text` would show a table.
    pub fn tables(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let is_rule =
            |line: &str| line.contains('|') && line.bytes().all(|byte| b"|-:> \t".contains(&byte));
        let candidates = self.blocks.iter().filter(move |(range, class)| {
            matches!(class, LineClass::Prose | LineClass::Heading)
                && text[range.clone()].lines().any(is_rule)
        });
        let parsed = candidates.flat_map(|(range, _)| {
            // With the marks of its quote or item, but not an indent that would make it code.
            let line = text[..range.start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
            let start = range.start - text[line..range.start].trim_start().len();
            events(text, start..range.end, Options::ENABLE_TABLES)
        });
        parsed.filter(|(event, _)| matches!(event, Event::Start(Tag::Table(_)))).map(|it| it.1)
    }

    /// `open` has, for each open element, whether it lies in a block and how deep it is.
    fn add(&mut self, text: &str, (event, range): &Located, open: &mut Vec<(bool, usize)>) {
        let (is_in_block, depth) = open.last().copied().unwrap_or_default();
        match event {
            Event::Start(tag) => {
                let class = class_of(tag, &text[range.clone()]);
                let depth = depth + usize::from(class.is_none() && *tag != Tag::Item);
                if depth > self.first_at_depth.len() {
                    self.first_at_depth.push(range.start);
                }
                self.blocks.extend(class.map(|class| (range.clone(), class)));
                open.push((is_in_block || class.is_some(), depth));
            }
            Event::End(_) => drop(open.pop()),
            // The items of a tight list have no paragraph around their words.
            Event::Text(_) | Event::Code(_) if !is_in_block => {
                self.blocks.push((range.clone(), LineClass::Prose));
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                self.html_may_hide_code |= html.contains('`') || html.contains("~~~");
            }
            _ => {}
        }
    }
}

pub fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~")
}

/// The words of a list item, if `line` opens one.
pub fn item(line: &str) -> Option<&str> {
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[&str] =
        if unnumbered.len() < line.len() { &[". ", ") "] } else { &["- ", "* ", "+ "] };
    markers.iter().find_map(|marker| unnumbered.strip_prefix(marker))
}

pub fn is_item(line: &str) -> bool {
    item(line).is_some()
}

/// Whether an unindented line starts a block rather than going on with a paragraph.
pub fn opens_block(line: &str) -> bool {
    line.starts_with(['#', '|']) || line.starts_with("---") || is_fence(line) || is_item(line)
}

fn events(text: &str, part: Range<usize>, options: Options) -> impl Iterator<Item = Located<'_>> {
    let start = part.start;
    let events = Parser::new_ext(&text[part], options).into_offset_iter();
    events.map(move |(event, range)| (event, start + range.start..start + range.end))
}

fn class_of(tag: &Tag, written: &str) -> Option<LineClass> {
    match tag {
        Tag::Heading { .. } => Some(LineClass::Heading),
        Tag::Paragraph => Some(LineClass::Prose),
        Tag::CodeBlock(_) => Some(LineClass::Code),
        Tag::HtmlBlock if written.trim_start().starts_with("<!--") => Some(LineClass::Comment),
        Tag::HtmlBlock => Some(LineClass::Markup),
        _ => None,
    }
}

fn code_in<'a>(text: &str, events: impl Iterator<Item = Located<'a>>) -> Vec<Code> {
    let mut found = Vec::new();
    let mut open_block: Option<Code> = None;
    for (event, range) in events {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let tag = match &kind {
                    CodeBlockKind::Fenced(info) => info.split([' ', ',', '{', ':']).next(),
                    CodeBlockKind::Indented => None,
                };
                let tag = Some(tag.unwrap_or_default().to_ascii_lowercase());
                let content = MappedText::copy_of("", range.start);
                open_block = Some(Code { range, tag, content });
            }
            Event::Text(piece) => {
                if let Some(block) = &mut open_block {
                    block.content.push_copy(&piece, range.start);
                }
            }
            Event::End(TagEnd::CodeBlock) => found.extend(open_block.take()),
            Event::Code(code) => {
                let backticks = text[range.clone()].find(|c| c != '`').unwrap_or_default();
                let content = MappedText::copy_of(&code, range.start + backticks);
                found.push(Code { range, tag: None, content });
            }
            _ => {}
        }
    }
    found
}
