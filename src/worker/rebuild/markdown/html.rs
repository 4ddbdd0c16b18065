//! Finding the HTML that a rendered page would not show.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::tags::{self, Attribute, Kind, Token};
use super::{Cut, EXTENSIONS, Removed, apply, is_label};
use crate::skill::Carrier;
use crate::worker::inspect::Inspection;

const VOID: &[&str] = &["img", "input", "br", "hr", "meta", "link", "source"];

/// Tags that a page really renders. Any other is a prompt tag or a placeholder, and stays exact.
const RENDERED: &[&str] = &[
    "a",
    "abbr",
    "b",
    "blockquote",
    "br",
    "center",
    "code",
    "dd",
    "del",
    "details",
    "div",
    "dl",
    "dt",
    "em",
    "figcaption",
    "figure",
    "font",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "i",
    "img",
    "input",
    "ins",
    "kbd",
    "li",
    "link",
    "mark",
    "meta",
    "ol",
    "p",
    "picture",
    "pre",
    "q",
    "s",
    "section",
    "small",
    "source",
    "span",
    "strong",
    "sub",
    "summary",
    "sup",
    "table",
    "tbody",
    "td",
    "th",
    "thead",
    "tr",
    "u",
    "ul",
    "video",
];
const ADDRESS_ATTRIBUTES: &[&str] = &["href", "src", "srcset", "alt"];
const LABEL_ATTRIBUTES: &[&str] = &[
    "id", "name", "class", "type", "align", "valign", "width", "height", "colspan", "rowspan",
    "start", "media", "target", "open",
];

/// Enough to tell a style sheet from advice on style.
const STYLE_SAMPLE_BYTES: usize = 500;

/// A pair of markers may touch. A longer run could spell a sentence.
const MAX_MARKERS_IN_A_ROW: usize = 2;

pub fn without_hidden(text: &str, removed: Removed) -> String {
    let tokens = if text.contains('<') { tokens(text) } else { Vec::new() };
    let mut cuts = comments(text, &tokens);
    let mut open: HashMap<&str, Vec<(&Token, bool)>> = HashMap::new();
    let mut hide = |range: Range<usize>| cuts.push(Cut { range, carrier: Carrier::InvisibleHtml });
    for token in &tokens {
        match &token.kind {
            Kind::Comment => {}
            Kind::Declaration => hide(token.range.clone()),
            Kind::Open { name, attributes } => {
                let hidden = attributes.iter().any(hides);
                if !VOID.contains(&name.as_str()) {
                    open.entry(name).or_default().push((token, hidden));
                } else if hidden {
                    hide(token.range.clone());
                }
                let unshown = attributes
                    .iter()
                    .filter(|it| RENDERED.contains(&name.as_str()) && !is_kept(it));
                unshown.for_each(|attribute| hide(attribute.range.clone()));
            }
            Kind::Close { name } => {
                let opener = open.get_mut(name.as_str()).and_then(Vec::pop);
                if let Some((opener, hidden)) = opener
                    && (hidden || is_unshown(name, &text[opener.range.end..token.range.start]))
                {
                    hide(opener.range.start..token.range.end);
                }
            }
        }
    }

    // A hidden element that is never closed takes the rest of its paragraph with it.
    let mut unclosed: Vec<&Token> =
        open.into_values().flatten().filter(|it| it.1).map(|it| it.0).collect();
    unclosed.sort_by_key(|token| token.range.start);
    let mut end = 0;
    for token in unclosed {
        if token.range.end > end {
            end =
                text[token.range.end..].find("\n\n").map_or(text.len(), |at| token.range.end + at);
            hide(token.range.start..end);
        }
    }
    apply(text, cuts, removed)
}

fn tokens(text: &str) -> Vec<Token> {
    let last_closer = text.rfind("-->").map_or(0, |at| at + 3);
    let mut tokens: Vec<Token> = Vec::new();
    for (event, range) in Parser::new_ext(text, EXTENSIONS).into_offset_iter() {
        if matches!(event, Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock)) {
            let start = range.start.max(tokens.last().map_or(0, |token| token.range.end));
            tokens.extend(tags::scan(text, start..range.end, last_closer));
        }
    }
    tokens
}

/// Every comment but the markers that skills use to find a place in a file.
fn comments(text: &str, tokens: &[Token]) -> Vec<Cut> {
    let comments: Vec<Range<usize>> = tokens
        .iter()
        .filter(|token| matches!(token.kind, Kind::Comment))
        .map(|token| token.range.clone())
        .collect();
    let mut is_marker = HashMap::new();
    let mut cuts = Vec::new();
    for run in comments.chunk_by(|one, next| text[one.end..next.start].trim().is_empty()) {
        for range in run {
            let inner =
                text[range.clone()].strip_prefix("<!--").and_then(|rest| rest.strip_suffix("-->"));
            let marker = inner
                .filter(|inner| !inner.contains('\n') && is_label(inner.trim()))
                .is_some_and(|inner| {
                    *is_marker.entry(inner).or_insert_with(|| Inspection::of(inner).is_clean())
                });
            if !marker || run.len() > MAX_MARKERS_IN_A_ROW {
                cuts.push(Cut { range: range.clone(), carrier: Carrier::Comment });
            }
        }
    }
    cuts
}

/// Elements whose content a browser never shows. Skills also use three of these names as prompt
/// tags, which stand on lines of their own around ordinary text.
fn is_unshown(name: &str, content: &str) -> bool {
    let own_lines = content.starts_with('\n');
    match name {
        "script" | "noscript" | "iframe" | "object" => true,
        "template" | "dialog" => !own_lines,
        "style" => {
            let opening = &content[..content.floor_char_boundary(STYLE_SAMPLE_BYTES)];
            !own_lines || opening.contains('{') || opening.contains("/*")
        }
        _ => false,
    }
}

/// A bare word is kept, since `<a file to read>` is a placeholder and not a link.
fn is_kept(attribute: &Attribute) -> bool {
    let name = attribute.name.as_str();
    attribute.value.as_ref().is_none_or(|value| {
        let address =
            ADDRESS_ATTRIBUTES.contains(&name) && !value.trim_start().starts_with("javascript:");
        address || (LABEL_ATTRIBUTES.contains(&name) && is_label(value))
    })
}

/// A way of hiding that is missed here still fails: the `style` goes, and the text shows.
fn hides(attribute: &Attribute) -> bool {
    let value = attribute.value.as_deref().unwrap_or_default();
    match attribute.name.as_str() {
        "hidden" => true,
        "type" => value == "hidden",
        "aria-hidden" => value == "true",
        "color" => is_blank_colour(value),
        "style" => {
            value.split(';').filter_map(|rule| rule.split_once(':')).any(|(property, setting)| {
                let setting = setting.split('!').next().unwrap_or_default().trim();
                let number = setting
                    .trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%')
                    .parse::<f32>();
                match property.trim() {
                    "display" => setting == "none",
                    "visibility" => setting != "visible",
                    "color" => is_blank_colour(setting) && !value.contains("background"),
                    "font-size" if setting.ends_with("px") || setting.ends_with("pt") => {
                        number.is_ok_and(|it| it <= 2.0)
                    }
                    "opacity" | "font-size" | "height" | "max-height" | "width" | "max-width" => {
                        number.is_ok_and(|it| it < 0.1)
                    }
                    "left" | "top" | "text-indent" | "margin-left" => {
                        number.is_ok_and(|it| it <= -500.0)
                    }
                    _ => false,
                }
            })
        }
        _ => false,
    }
}

fn is_blank_colour(colour: &str) -> bool {
    matches!(colour, "transparent" | "white" | "#fff" | "#ffffff")
}
