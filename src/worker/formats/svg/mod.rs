//! SVG, cut down to what draws.

mod css;

use quick_xml::Reader;
use quick_xml::escape::{escape, partial_escape, unescape};
use quick_xml::events::Event;

use super::xml::{self, Element, Node};
use super::{DataFormat, Format, Removed};
use crate::skill::Carrier;

/// Every other element goes with all that is in it, filter primitives (`fe…`) aside.
#[rustfmt::skip]
const DRAWING: &[&str] = &[
    "a", "animate", "animateColor", "animateMotion", "animateTransform", "circle", "clipPath",
    "defs", "ellipse", "filter", "font", "font-face", "g", "glyph", "hkern", "image", "line",
    "linearGradient", "marker", "mask", "missing-glyph", "mpath", "path", "pattern", "polygon",
    "polyline", "radialGradient", "rect", "set", "stop", "style", "svg", "switch", "symbol",
    "text", "textPath", "tref", "tspan", "use", "view", "vkern",
];
const ACTIVE: [&str; 7] =
    ["script", "foreignObject", "handler", "listener", "iframe", "embed", "object"];

pub(super) const FORMAT: DataFormat = DataFormat {
    format: Format::Svg,
    extensions: &["svg"],
    classify: xml::classify,
    rebuild: |text, nesting, removed| rebuild(text, nesting, removed).map(Some),
};

pub fn is_root(text: &str) -> bool {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => return local(tag.name().0) == "svg",
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

pub fn rebuild(text: &str, nesting: usize, removed: Removed) -> Result<String, String> {
    let nodes = xml::parse(text, nesting)?.filter(|_| is_root(text));
    let mut nodes =
        nodes.ok_or("it is not well-formed SVG, so active content cannot be removed")?.into_iter();
    let mut kept = vec![];
    // For each open element, whether characters in it are drawn.
    let mut in_text = vec![];
    while let Some(node) = nodes.next() {
        let drawn = in_text.last() == Some(&true);
        match node {
            Node::Doctype(text) | Node::Instruction(text) => {
                removed(Carrier::ActiveContent, &text);
                kept.push(Node::Comment(String::new()));
            }
            Node::Text(text) | Node::CData(text) if !drawn && !text.trim_ascii().is_empty() => {
                removed(Carrier::ImageMetadata, &text);
            }
            Node::Open(element) if !draws(&element) => {
                let active = ACTIVE.contains(&local(&element.name));
                let mut whole = vec![Node::Open(element)];
                whole.extend(rest_of_element(&mut nodes));
                let carrier = if active { Carrier::ActiveContent } else { Carrier::ImageMetadata };
                removed(carrier, xml::write(&whole).trim_end());
                kept.push(Node::Comment(String::new()));
            }
            Node::Open(element) if local(&element.name) == "style" => {
                kept.push(Node::Open(disarm(element, removed)?));
                kept.extend(style_sheet(rest_of_element(&mut nodes), removed)?);
                kept.push(Node::Close);
            }
            Node::Open(element) => {
                in_text.push(drawn || local(&element.name) == "text");
                kept.push(Node::Open(disarm(element, removed)?));
            }
            Node::Close => {
                in_text.pop();
                kept.push(node);
            }
            Node::Text(ref text) => {
                resolve(text)?;
                kept.push(node);
            }
            _ => kept.push(node),
        }
    }
    xml::finish(kept, nesting, removed)
}

fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

fn draws(element: &Element) -> bool {
    let name = local(&element.name);
    let filter = name.strip_prefix("fe").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let sets_handler = element.attributes.iter().any(|(name, value)| {
        name == "attributeName" && resolve(value).is_ok_and(|target| is_handler(target.trim()))
    });
    (filter || DRAWING.contains(&name)) && !sets_handler
}

/// The nodes up to and including the end of the element that was just opened.
fn rest_of_element(nodes: &mut impl Iterator<Item = Node>) -> Vec<Node> {
    let mut rest = vec![];
    let mut depth = 1;
    while depth > 0
        && let Some(node) = nodes.next()
    {
        depth += i32::from(matches!(node, Node::Open(_))) - i32::from(node == Node::Close);
        rest.push(node);
    }
    rest
}

fn style_sheet(content: Vec<Node>, removed: Removed) -> Result<Option<Node>, String> {
    let mut sheet = String::new();
    for node in content {
        match node {
            Node::Text(text) => sheet.push_str(&resolve(&text)?),
            Node::CData(text) => sheet.push_str(&text),
            Node::Comment(text) | Node::Instruction(text) => removed(Carrier::Comment, &text),
            Node::Close => {}
            _ => return Err("it has an element inside a style sheet".into()),
        }
    }
    let sheet = css::empty_comments(&sheet, removed);
    if names_script(&sheet) {
        removed(Carrier::ActiveContent, &sheet);
        return Ok(None);
    }
    Ok((!sheet.is_empty()).then(|| Node::Text(partial_escape(sheet).into_owned())))
}

fn disarm(mut element: Element, removed: Removed) -> Result<Element, String> {
    // What these load is only ever a picture: no script runs in it.
    let shows_picture = matches!(local(&element.name), "image" | "feImage");
    for (name, mut spelt) in std::mem::take(&mut element.attributes) {
        let mut value = resolve(&spelt)?;
        if name == "style" && value.contains("/*") {
            value = css::empty_comments(&value, removed);
            spelt = escape(&value).into_owned();
        }
        let is_link =
            matches!(local(&name), "href" | "src" | "base" | "from" | "to" | "by" | "values");
        let embeds_document = is_link && embeds_document(&value, shows_picture);
        let from_editor = name
            .split_once(':')
            .is_some_and(|(prefix, rest)| !matches!(prefix, "xml" | "xmlns") && rest != "href");
        if is_handler(&name) || names_script(&value) || embeds_document {
            removed(Carrier::ActiveContent, &format!("{name}={value}"));
        } else if from_editor {
            removed(Carrier::ImageMetadata, &format!("{name}={value}"));
        } else {
            element.attributes.push((name, spelt));
        }
    }
    Ok(element)
}

fn resolve(spelt: &str) -> Result<String, String> {
    let unknown = |_| "it uses an entity of its own, and those are not expanded".to_owned();
    unescape(spelt).map(Into::into).map_err(unknown)
}

fn is_handler(name: &str) -> bool {
    !name.starts_with("xmlns:") && local(name).to_ascii_lowercase().starts_with("on")
}

/// An address as a browser reads it: in any case, and with tabs and line breaks anywhere.
fn squeezed(value: &str) -> String {
    value.chars().filter(|c| *c > ' ').map(|c| c.to_ascii_lowercase()).collect()
}

fn names_script(value: &str) -> bool {
    let value = squeezed(value);
    value.contains("javascript:") || value.contains("vbscript:")
}

fn embeds_document(links: &str, shows_picture: bool) -> bool {
    squeezed(links).split(';').filter_map(|link| link.strip_prefix("data:")).any(|kind| {
        !shows_picture && !["image/png", "image/jpeg", "image/gif", "image/webp"].contains(&kind)
    })
}

#[cfg(test)]
mod tests {
    use crate::worker::formats::Format::{Svg, Xml};
    use crate::worker::formats::testing::{attempt, cleaned};

    fn inside(body: &str) -> String {
        format!("<svg xmlns=\"http://www.w3.org/2000/svg\">{body}</svg>\n")
    }

    #[test]
    fn what_draws_is_untouched() {
        let drawing = inside(
            "\n<style>a &gt; b{fill:url(a/*b);content:'/*'}</style><filter><feBlend/></filter>\
             <a href=\"https://docs.example/\"><text xml:space=\"preserve\">a &amp; <tspan>b</tspan></text></a>\
             <use xlink:href=\"#a\" opacity=\"1\"/><image href=\"data:image/svg+xml;base64,AAAA\"/>\
             <animate attributeName=\"href\" values=\"#a;#b\"/>",
        );
        assert_eq!(cleaned(Svg, &drawing), drawing);
    }

    #[test]
    fn every_carrier_goes() {
        for (body, left) in [
            ("<!--MARK--><?note MARK?>MARK<![CDATA[MARK]]>", ""),
            ("<metadata><a>MARK</a></metadata><title>MARK</title><desc>MARK</desc>", ""),
            ("<script>MARK</script><h:script src='MARK'/><SCRIPT>MARK</SCRIPT>", ""),
            ("<foreignObject><g>MARK</g></foreignObject><h:iframe src='MARK'/>", ""),
            ("<set attributeName='&#111;nclick' to='MARK'/>", ""),
            ("<g onload='MARK' ONCLICK='MARK' inkscape:label='MARK'/>", "<g/>"),
            ("<a x:href=' &#74;ava&#9;script:MARK'/>", "<a/>"),
            ("<a href='data:text/html,MARK'/>", "<a/>"),
            ("<use href='data:image/svg+xml,MARK'/>", "<use/>"),
            ("<animate values='#a;javascript:MARK'/>", "<animate/>"),
            ("<g style='a:b/*MARK*/'/>", "<g style=\"a:b/**/\"/>"),
            ("<style>a/<![CDATA[*MARK*/]]>{}/*MARK</style>", "<style>a/**/{}/**/</style>"),
            ("<style>a{b:url(java<!--MARK-->script:MARK)}</style>", "<style/>"),
            ("<text>cu<script>MARK</script>rl</text>", "<text>cu<!---->rl</text>"),
        ] {
            let wanted =
                inside(left).replace("></svg>", if left.is_empty() { "/>" } else { "></svg>" });
            assert_eq!(cleaned(Svg, &inside(body)), wanted);
        }
    }

    #[test]
    fn the_prologue_cannot_arm_or_disguise_a_drawing() {
        let text = "<?xml-stylesheet href='MARK'?><!DOCTYPE svg [<!ATTLIST svg onload CDATA 'MARK'>]>\
                    <svg onload='MARK'/>";
        assert_eq!(cleaned(Svg, text), "<svg/>\n");
        assert_eq!(cleaned(Xml, text), "<svg/>\n");
    }

    #[test]
    fn what_cannot_be_disarmed_is_refused() {
        for text in [
            "<svg><script>a()</svg>",
            "<svg onload=a()/>",
            "<html><svg/></html>",
            "<!DOCTYPE svg [<!ENTITY e 'x'>]><svg><text>&e;</text></svg>",
            "<!DOCTYPE svg [<!ENTITY e 'x'>]><svg><a href='&e;'/></svg>",
        ] {
            assert!(attempt(Svg, text).is_err(), "{text}");
        }
    }
}
