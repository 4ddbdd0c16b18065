//! Finding the HTML that a rendered page would not show.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::cuts::{Cut, Piece, apply};
use super::tags::{self, Attribute, Kind, Token};
use super::{Comments, EXTENSIONS, Removed, elements, inline};
use crate::skill::Carrier;
use crate::worker::inspect::CompiledRules;

pub fn without_hidden(
    text: &str,
    comments: Comments,
    rules: &'static CompiledRules,
    removed: Removed,
) -> Result<String, String> {
    if !text.contains('<') {
        return Ok(text.to_owned());
    }
    let text = &part_fences_from_tags(text);
    let (tokens, mut cuts) = survey(text);
    cuts.extend(comments.to_cut(text, &tokens, rules));
    let hidden = hidden_markup(text, &tokens).into_iter();
    cuts.extend(hidden.map(|(range, piece)| Cut { range, carrier: Carrier::InvisibleHtml, piece }));
    apply(text, cuts, removed)
}

/// CommonMark takes a fence right under a tag for raw HTML, where its author meant an example.
/// A blank line before one that shows markup makes it the code that it looks like.
fn part_fences_from_tags(text: &str) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let mut parted = String::with_capacity(text.len());
    let mut under_tag = false;
    let mut index = 0;
    while let Some(line) = lines.get(index).map(|line| line.trim()) {
        let fence = ["```", "~~~"].iter().find(|mark| line.starts_with(**mark));
        let mut end = index + 1;
        if let Some(mark) = fence.and_then(|mark| mark.chars().next()) {
            let fence = &line[..line.len() - line.trim_start_matches(mark).len()];
            let closes = |line: &&str| {
                line.trim().strip_prefix(fence).is_some_and(|rest| rest.chars().all(|c| c == mark))
            };
            end = lines[end..].iter().position(closes).map_or(lines.len(), |at| end + at + 1);
            if under_tag && lines[index..end].iter().any(|line| line.contains('<')) {
                parted.push('\n');
                under_tag = false;
            }
        } else {
            under_tag =
                !line.is_empty() && (under_tag || (line.starts_with('<') && line.ends_with('>')));
        }
        parted.extend(lines[index..end].iter().copied());
        index = end;
    }
    parted
}

/// Every tag and comment, and the entities in raw HTML that stand for invisible characters.
fn survey(text: &str) -> (Vec<Token>, Vec<Cut>) {
    let last_closer = text.rfind("-->").map_or(0, |at| at + 3);
    let mut tokens = Vec::<Token>::new();
    let mut cuts = Vec::new();
    for (event, range) in Parser::new_ext(text, EXTENSIONS).into_offset_iter() {
        if matches!(event, Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock)) {
            let start = range.start.max(tokens.last().map_or(0, |token| token.range.end));
            let markdown_inside = holds_markdown(&text[range.clone()]);
            tokens.extend(tags::scan(text, start..range.end, last_closer, markdown_inside));
            cuts.extend(inline::invisible_entities(text, range));
        }
    }
    (tokens, cuts)
}

/// Under a prompt tag or `<details>`, authors write Markdown, so backticks there enclose code.
fn holds_markdown(block: &str) -> bool {
    let tag = block.trim_start().trim_start_matches(['<', '/']);
    let name = tag.split(|c: char| c.is_whitespace() || c == '>').next().unwrap_or_default();
    let name = name.to_ascii_lowercase();
    matches!(name.as_str(), "details" | "summary" | "section")
        || (name.starts_with(char::is_alphabetic) && !elements::is_html(&name))
}

struct Opener<'a> {
    range: Range<usize>,
    name: &'a str,
    attributes: &'a [Attribute],
    closer: Option<Range<usize>>,
}

fn hidden_markup(text: &str, tokens: &[Token]) -> Vec<(Range<usize>, Piece)> {
    let mut hidden = Vec::new();
    let mut openers = Vec::<Opener>::new();
    let mut open: HashMap<&str, Vec<usize>> = HashMap::new();
    for Token { range, kind } in tokens {
        match kind {
            Kind::Comment => {}
            Kind::Declaration => hidden.push((range.clone(), Piece::Whole)),
            Kind::Open { name, attributes } => {
                if !elements::is_void(name) {
                    open.entry(name).or_default().push(openers.len());
                }
                openers.push(Opener { range: range.clone(), name, attributes, closer: None });
            }
            Kind::Close { name, attributes } => {
                hidden.extend(attributes.iter().map(|it| (it.range.clone(), Piece::Attribute)));
                if let Some(index) = open.get_mut(name.as_str()).and_then(Vec::pop) {
                    openers[index].closer = Some(range.clone());
                }
            }
        }
    }

    let mut covered = 0;
    for Opener { range, name, attributes, closer } in openers {
        if range.end <= covered || (closer.is_none() && elements::reads_as_placeholder(attributes))
        {
            continue;
        }
        let marked = attributes.iter().any(elements::hides);
        let end = match closer {
            Some(closer) => (marked
                || elements::hides_content(name, &text[range.end..closer.start]))
            .then_some(closer.end),
            None if elements::is_void(name) => marked.then_some(range.end),
            None => marked.then(|| unclosed_end(text, range.end)),
        };
        if let Some(end) = end {
            hidden.push((range.start..end, Piece::Whole));
            covered = end;
        } else if elements::is_html(name) {
            let unshown = elements::unshown_attributes(attributes).into_iter();
            hidden.extend(unshown.map(|range| (range, Piece::Attribute)));
        }
    }
    hidden
}

/// A hidden element that is never closed hides the rest of its paragraph or, if its tag ends a
/// paragraph, the rest of the page.
fn unclosed_end(text: &str, tag_end: usize) -> usize {
    let paragraph = text[tag_end..].split("\n\n").next().unwrap_or_default();
    if paragraph.trim().is_empty() { text.len() } else { tag_end + paragraph.len() }
}
