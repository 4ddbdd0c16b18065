//! Running text, split into words and literals.

use std::ops::Range;

use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::cuts::{Cut, Piece, apply};
use super::{Removed, exact};
use crate::skill::Carrier;
use crate::worker::invisible;
use crate::worker::rebuild::prose::{Inline, Prose};

/// Put before the text, so that it can only be read as a paragraph.
const LEAD: &str = "x ";
/// A run of spaces this long pushes what follows out of sight.
const PADDING: usize = 60;
const LONGEST_ENTITY: usize = 32;

/// `defined` says which link labels the document defines.
pub fn parse(
    text: &str,
    defined: &dyn Fn(&str) -> bool,
    removed: Removed,
) -> Result<Prose, String> {
    let mut source = format!("{LEAD}{text}");
    let (mut literals, cuts) = survey(&source, defined);
    if !cuts.is_empty() {
        source = apply(&source, cuts, removed)?;
        literals = survey(&source, defined).0;
    }

    let mut inlines = Vec::new();
    let mut at = LEAD.len();
    for range in literals {
        push_words(&mut inlines, &source[at..range.start]);
        inlines.push(Inline::Literal(source[range.clone()].to_owned()));
        at = range.end;
    }
    push_words(&mut inlines, source[at..].trim_end_matches([' ', '\t']));
    Ok(Prose(inlines))
}

/// The outermost literals in order, and what a rendered page would not show.
fn survey(source: &str, defined: &dyn Fn(&str) -> bool) -> (Vec<Range<usize>>, Vec<Cut>) {
    let resolve = |link: BrokenLink| defined(&link.reference).then(|| ("".into(), "".into()));
    let parser = Parser::new_with_broken_link_callback(source, Options::empty(), Some(resolve));
    let mut literals = Vec::<Range<usize>>::new();
    let mut cuts = Vec::new();
    for (event, range) in parser.into_offset_iter() {
        let literal = match event {
            Event::Code(_) | Event::InlineHtml(_) => range,
            Event::Start(Tag::Emphasis) => range.start..range.start + 1,
            Event::Start(Tag::Strong) => range.start..range.start + 2,
            Event::End(TagEnd::Emphasis) => range.end - 1..range.end,
            Event::End(TagEnd::Strong) => range.end - 2..range.end,
            Event::Start(
                Tag::Link { link_type, title, dest_url, .. }
                | Tag::Image { link_type, title, dest_url, .. },
            ) => {
                // A link with no text shows nothing at all. `items[](x)` is code, not a link.
                let blank = exact::has_no_text(&source[range.clone()]);
                let cut = |range, piece| Cut { range, carrier: Carrier::LinkTitle, piece };
                let is_code = link_type == LinkType::Inline
                    && !source[..range.start].ends_with(char::is_whitespace)
                    && super::is_label(&dest_url);
                if blank && !is_code {
                    cuts.push(cut(range.clone(), Piece::Whole));
                } else if link_type == LinkType::Inline && !title.is_empty() {
                    cuts.extend(title_of(source, &range).map(|range| cut(range, Piece::Title)));
                }
                range
            }
            Event::Text(decoded) if source[range.clone()] != *decoded => {
                cuts.extend(invisible_entities(source, range));
                continue;
            }
            _ => continue,
        };
        if literals.last().is_none_or(|last| last.end <= literal.start) {
            literals.push(literal);
        }
    }
    (literals, cuts)
}

/// The title that ends an inline link, with the space before it.
fn title_of(source: &str, link: &Range<usize>) -> Option<Range<usize>> {
    let inner = source[..link.end].strip_suffix(')')?.trim_end();
    let opener = match inner.chars().next_back()? {
        ')' => '(',
        quote => quote,
    };
    let mut openers = inner
        .get(link.start..inner.len() - 1)?
        .rmatch_indices(opener)
        .map(|(at, _)| link.start + at);
    let start = openers.find(|&at| inner[..at].ends_with(char::is_whitespace))?;
    Some(inner[..start].trim_end().len()..link.end - 1)
}

/// The entities in `range` of `text` that stand for a character that nobody would see.
pub fn invisible_entities(text: &str, range: Range<usize>) -> impl Iterator<Item = Cut> {
    text[range.clone()].match_indices('&').filter_map(move |(offset, _)| {
        let start = range.start + offset;
        let length = text.as_bytes()[start..range.end]
            .iter()
            .take(LONGEST_ENTITY)
            .position(|&byte| byte == b';')?;
        let entity = start..start + length + 1;
        let decoded = htmlize::unescape(&text[entity.clone()]);
        // The joiner and the emoji selector are left for the emoji that may stand before them.
        let unseen = !matches!(&*decoded, "\u{200d}" | "\u{fe0f}")
            && invisible::strip(&format!("a{decoded}a")) == "aa";
        unseen.then_some(Cut {
            range: entity,
            carrier: Carrier::InvisibleCharacters,
            piece: Piece::Character,
        })
    })
}

fn push_words(inlines: &mut Vec<Inline>, text: &str) {
    let mut rest = text;
    loop {
        let (line, next) =
            rest.split_once('\n').map_or((rest, None), |(line, next)| (line, Some(next)));
        let words = if next.is_some() { line.trim_end_matches([' ', '\t']) } else { line };
        if !words.is_empty() {
            inlines.push(Inline::Words(squeeze(words, PADDING)));
        }
        let Some(next) = next else { return };
        rest = next.trim_start_matches(' ');
        inlines.push(Inline::Break {
            hard: line.ends_with("  "),
            indent: (next.len() - rest.len()).min(PADDING),
        });
    }
}

/// Each run of at least `run` spaces and tabs becomes one space.
pub fn squeeze(text: &str, run: usize) -> String {
    let blank = |byte: u8| matches!(byte, b' ' | b'\t');
    let mut squeezed = String::with_capacity(text.len());
    let mut at = 0;
    for chunk in text.as_bytes().chunk_by(|&one, &next| blank(one) == blank(next)) {
        squeezed.push_str(if blank(chunk[0]) && chunk.len() >= run {
            " "
        } else {
            &text[at..at + chunk.len()]
        });
        at += chunk.len();
    }
    squeezed
}
