//! What a rendered page shows of an HTML element and its attributes.

use std::ops::Range;

use super::is_label;
use super::tags::Attribute;

/// Elements that a page renders. Any other tag is a prompt tag or a placeholder, and stays exact.
#[rustfmt::skip]
const ELEMENTS: &[&str] = &[
    "a", "abbr", "address", "area", "article", "aside", "audio", "b", "bdi", "bdo", "big",
    "blockquote", "body", "br", "button", "canvas", "caption", "center", "cite", "code", "col",
    "colgroup", "dd", "del", "details", "dfn", "div", "dl", "dt", "em", "embed", "fieldset",
    "figcaption", "figure", "font", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header",
    "hr", "html", "i", "iframe", "img", "input", "ins", "kbd", "label", "legend", "li", "link",
    "main", "map", "mark", "marquee", "menu", "meta", "meter", "nav", "ol", "optgroup", "option",
    "p", "picture", "pre", "progress", "q", "rp", "rt", "ruby", "s", "samp", "section", "select",
    "small", "source", "span", "strike", "strong", "sub", "summary", "sup", "table", "tbody", "td",
    "textarea", "tfoot", "th", "thead", "time", "tr", "track", "tt", "u", "ul", "var", "video",
    "wbr",
];
const VOID: &[&str] = &["img", "input", "br", "hr", "meta", "link", "source"];

/// Attributes that change what is shown, or where a link leads.
#[rustfmt::skip]
const LAYOUT_ATTRIBUTES: &[&str] = &[
    "id", "name", "class", "type", "align", "valign", "width", "height", "colspan", "rowspan",
    "start", "media", "target", "open", "controls",
];
/// All the other attributes of one tag may hold this many words, as `<input file="a.csv">` does.
const MAX_OTHER_WORDS: usize = 4;
/// Enough to tell a style sheet from advice on style.
const STYLE_SAMPLE_BYTES: usize = 500;

pub fn is_html(name: &str) -> bool {
    ELEMENTS.contains(&name)
}

pub fn is_void(name: &str) -> bool {
    VOID.contains(&name)
}

/// `<a file with hidden rows>`, if nothing closes it, is words in a sentence and not an element.
pub fn reads_as_placeholder(attributes: &[Attribute]) -> bool {
    attributes.iter().all(|attribute| attribute.value.is_none())
        && !matches!(attributes, [only] if only.name == "hidden")
}

/// Elements whose content a browser never shows. Skills also use some of these names as prompt
/// tags, which stand on lines of their own around ordinary text.
pub fn hides_content(name: &str, content: &str) -> bool {
    let own_lines = content.starts_with('\n');
    match name {
        "script" | "noscript" | "iframe" => true,
        "template" | "dialog" | "object" => !own_lines,
        "video" | "audio" | "canvas" => {
            !content.trim_start().is_empty() && !content.trim_start().starts_with('<') && !own_lines
        }
        "style" => {
            let opening = &content[..content.floor_char_boundary(STYLE_SAMPLE_BYTES)];
            let declares =
                |rule: &str| rule.split('}').next().is_some_and(|rule| rule.contains(':'));
            !own_lines || opening.contains("/*") || opening.split('{').skip(1).any(declares)
        }
        _ => false,
    }
}

/// The attributes of a rendered element that could hold a message or a script.
pub fn unshown_attributes(attributes: &[Attribute]) -> Vec<Range<usize>> {
    let mut unshown = Vec::new();
    let mut others = Vec::new();
    let mut other_words = 0;
    for Attribute { range, name, value } in attributes {
        let text = value.as_deref().unwrap_or_default().trim();
        let kept = match name.as_str() {
            "alt" | "srcset" => true,
            // A file name may have a space or two in it.
            "href" | "src" => {
                !text.starts_with("javascript:") && text.split_whitespace().count() <= 3
            }
            "style" => false,
            _ if value.is_some() && name.starts_with("on") => false,
            _ if LAYOUT_ATTRIBUTES.contains(&name.as_str()) => is_label(text),
            _ => {
                other_words += text.split_whitespace().count().max(1);
                others.push(range.clone());
                is_label(name) && is_label(text)
            }
        };
        if !kept {
            unshown.push(range.clone());
        }
    }
    if other_words > MAX_OTHER_WORDS {
        unshown.extend(others);
    }
    unshown
}

/// A way of hiding that is missed here still fails: the `style` goes, and the text shows.
pub fn hides(attribute: &Attribute) -> bool {
    let value = attribute.value.as_deref().unwrap_or_default();
    match attribute.name.as_str() {
        "hidden" => true,
        "type" => value == "hidden",
        "aria-hidden" => value == "true",
        "color" => is_blank_colour(value),
        "style" => {
            let has_background = value.contains("background");
            value.split(';').filter_map(|rule| rule.split_once(':')).any(|(property, setting)| {
                let setting = setting.split('!').next().unwrap_or_default().trim();
                let number = setting
                    .trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%')
                    .parse::<f32>();
                match property.trim() {
                    "display" => setting == "none",
                    "visibility" => setting != "visible",
                    "color" => is_blank_colour(setting) && !has_background,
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
