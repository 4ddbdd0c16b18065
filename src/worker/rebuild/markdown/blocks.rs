//! From CommonMark's events to the tree of blocks.

use std::collections::{HashSet, VecDeque};
use std::iter::Peekable;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, OffsetIter, Parser, RefDefs, Tag, TagEnd};

use super::leaves::{self, Margin, column};
use super::{Block, EXTENSIONS, Node, Removed, inline};
use crate::skill::Carrier;
use crate::worker::rebuild::prose::Prose;
use crate::worker::rebuild::too_deep;

pub fn parse(text: &str, max_depth: usize, removed: Removed) -> Result<Vec<Node>, String> {
    // A definition is kept only if something refers to it, and that may come later.
    let mut survey = Parser::new_ext(text, EXTENSIONS).into_offset_iter();
    let mut labels = HashSet::new();
    let mut footnotes = HashSet::new();
    if text.contains("]:") {
        for (event, _) in survey.by_ref() {
            match event {
                Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) => _ = labels.insert(id),
                Event::FootnoteReference(label) => _ = footnotes.insert(label.to_lowercase()),
                _ => {}
            }
        }
    }
    let definitions = survey.reference_definitions();
    let mut used: Vec<_> =
        labels.iter().filter_map(|label| Some(definitions.get(label)?.span.clone())).collect();
    used.sort_by_key(|span| span.start);
    used.dedup();

    let events = Parser::new_ext(text, EXTENSIONS).into_offset_iter().peekable();
    let mut builder = Builder {
        text,
        events,
        definitions,
        used: used.into(),
        footnotes,
        at: 0,
        max_depth,
        removed,
    };
    let mut nodes = builder.nodes(Margin::default(), 0)?;
    builder.pass_to(text.len(), &mut nodes);
    Ok(nodes)
}

struct Builder<'a, 'r> {
    text: &'a str,
    events: Peekable<OffsetIter<'a>>,
    definitions: &'a RefDefs<'a>,
    /// The link definitions in use that are still ahead.
    used: VecDeque<Range<usize>>,
    footnotes: HashSet<String>,
    /// Everything before this has been taken into the tree or reported as removed.
    at: usize,
    max_depth: usize,
    removed: Removed<'r>,
}

impl<'a> Builder<'a, '_> {
    /// The blocks up to the end of the present container.
    fn nodes(&mut self, margin: Margin, depth: usize) -> Result<Vec<Node>, String> {
        let mut nodes = Vec::new();
        while let Some((event, range)) = self.events.next() {
            match event {
                // Items keep their own markers, so a list needs no node.
                Event::Start(Tag::List(_)) | Event::End(TagEnd::List(_)) => continue,
                Event::End(_) => break,
                _ => {}
            }
            let start = self.first_character(&event, &range);
            let gap = self.pass_to(start, &mut nodes);
            let indent = column(self.text, start).saturating_sub(margin.column).min(3);
            let block = self.block(event, start..range.end.max(start), margin, depth)?;
            let (indent, outdented) = match block {
                Some(Block::Indented(_)) => (0, 0),
                Some(Block::Paragraph(_)) => (indent, margin.outdented(&self.text[start..self.at])),
                _ => (indent, 0),
            };
            nodes.extend(block.map(|block| Node { gap, indent, outdented, block }));
        }
        Ok(nodes)
    }

    fn first_character(&self, event: &Event, range: &Range<usize>) -> usize {
        let from = range.start.max(self.at);
        let lead: &[char] = if matches!(event, Event::Start(Tag::Item)) {
            &[' ', '\t', '\n', '>']
        } else {
            &[' ', '\t']
        };
        let start = self.text.len() - self.text[from..].trim_start_matches(lead).len();
        // The range of an escaped character leaves out its backslash.
        start - usize::from(is_inline(event) && self.text[self.at..start].ends_with('\\'))
    }

    fn block(
        &mut self,
        event: Event,
        range: Range<usize>,
        margin: Margin,
        depth: usize,
    ) -> Result<Option<Block>, String> {
        let text = self.text;
        let source = &text[range.clone()];
        let inner = |this: &mut Self, opener: usize, margin: Margin| {
            this.at = range.start + opener;
            if depth == this.max_depth {
                return Err(too_deep(depth));
            }
            this.nodes(margin, depth + 1)
        };
        let start_column = column(text, range.start);
        Ok(Some(match event {
            Event::Start(Tag::BlockQuote(_)) => {
                let margin = Margin { column: start_column + 2, quotes: margin.quotes + 1 };
                let nodes = inner(self, 1, margin)?;
                Block::Quote { tight: leaves::is_tight_quote(source, &nodes), nodes }
            }
            Event::Start(Tag::Item) => {
                let marker = leaves::item_marker(source, start_column);
                let margin = Margin { column: start_column + marker.len(), ..margin };
                Block::Item { nodes: inner(self, marker.trim_end().len(), margin)?, marker }
            }
            Event::Start(Tag::FootnoteDefinition(label))
                if self.footnotes.contains(&label.to_lowercase()) =>
            {
                let opener = source.find("]:").map_or(0, |at| at + 2);
                let mut nodes =
                    inner(self, opener, Margin { column: margin.column + 4, ..margin })?;
                nodes.iter_mut().take(1).for_each(|first| first.indent = 0);
                Block::Footnote { label: label.to_string(), nodes }
            }
            Event::Start(Tag::FootnoteDefinition(_)) => {
                // Left behind, it is reported with whatever else lies between two blocks.
                self.content();
                return Ok(None);
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let code = self.content();
                self.finish_at(range.end);
                match kind {
                    CodeBlockKind::Fenced(_) => leaves::fenced(source, code, self.removed),
                    CodeBlockKind::Indented => Block::Indented(code),
                }
            }
            Event::Start(Tag::HtmlBlock) => {
                let tags = self.content();
                self.finish_at(range.end);
                Block::Tags(tags.trim().to_owned())
            }
            Event::Rule => Block::Rule(self.lines(range, margin).concat().trim().to_owned()),
            Event::Start(Tag::Table(_)) => {
                self.content();
                let rows = leaves::table_rows(self.lines(range, margin));
                let rows = rows.iter().map(|row| self.prose(row).map(leaves::without_padding));
                Block::Table(rows.collect::<Result<_, _>>()?)
            }
            Event::Start(Tag::Heading { level, .. }) => {
                self.content();
                let mut lines = self.lines(range, margin);
                match (lines.pop().unwrap_or_default(), lines.is_empty()) {
                    (line, true) => Block::Heading {
                        level: level as usize,
                        text: self.prose(leaves::heading_text(&line))?,
                    },
                    (line, false) => Block::Underlined {
                        text: self.prose(&leaves::paragraph(lines))?,
                        line: line.trim().into(),
                    },
                }
            }
            event => {
                let end = self.paragraph_end(&event, range.end);
                let lines = self.lines(range.start..end, margin);
                Block::Paragraph(self.prose(&leaves::paragraph(lines))?)
            }
        }))
    }

    /// In a tight list, a paragraph has no events of its own around its text.
    fn paragraph_end(&mut self, first: &Event, mut end: usize) -> usize {
        if matches!(first, Event::Start(Tag::Paragraph)) {
            self.content();
            return end;
        }
        while let Some((_, range)) = self.events.next_if(|(event, _)| is_inline(event)) {
            end = end.max(range.end);
        }
        end
    }

    /// Takes the events up to the end of the element just opened, and returns their text.
    fn content(&mut self) -> String {
        let mut text = String::new();
        let mut depth = 1;
        for (event, _) in self.events.by_ref() {
            match event {
                Event::Start(_) => depth += 1,
                Event::End(_) if depth == 1 => break,
                Event::End(_) => depth -= 1,
                Event::Text(part) | Event::Html(part) => text.push_str(&part),
                _ => {}
            }
        }
        text
    }

    /// The whole lines that `range` touches, without the marks of their containers.
    fn lines(&mut self, range: Range<usize>, margin: Margin) -> Vec<String> {
        let last = range.start + self.text[range.clone()].trim_end_matches([' ', '\t', '\n']).len();
        self.at = self.text[last..].find('\n').map_or(self.text.len(), |at| last + at);
        margin.strip(&self.text[range.start..self.at])
    }

    fn finish_at(&mut self, end: usize) {
        self.at = self.at.max(self.text[..end].trim_end_matches([' ', '\t', '\n']).len());
    }

    fn prose(&mut self, text: &str) -> Result<Prose, String> {
        inline::parse(text, &|label| self.definitions.get(label).is_some(), self.removed)
    }

    /// Moves over what lies between two blocks, which can only be link definitions and unused
    /// footnotes. Says whether a blank line belongs before the next block.
    fn pass_to(&mut self, end: usize, nodes: &mut Vec<Node>) -> bool {
        let gap = self.text[self.at..end].matches('\n').count() > 1;
        let mut defined = false;
        while let Some(span) = self.used.pop_front_if(|span| span.end <= end) {
            self.discard_to(span.start);
            let block = leaves::definition(&self.text[span.clone()], self.removed);
            nodes.push(Node { gap: !defined, indent: 0, outdented: 0, block });
            (self.at, defined) = (span.end.max(self.at), true);
        }
        self.discard_to(end);
        gap || defined
    }

    fn discard_to(&mut self, end: usize) {
        let passed = self.text.get(self.at..end).unwrap_or_default();
        if passed.contains(|c: char| !c.is_whitespace() && c != '>') {
            (self.removed)(Carrier::UnusedDefinition, passed);
        }
        self.at = self.at.max(end);
    }
}

fn is_inline(event: &Event) -> bool {
    match event {
        Event::Start(tag) => {
            matches!(tag, Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. })
        }
        Event::End(tag) => {
            matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image)
        }
        Event::Rule | Event::Html(_) => false,
        _ => true,
    }
}
