//! XML as a flat list of nodes. Text and attribute values keep their spelling, references included.

mod doctype;

use quick_xml::Reader;
use quick_xml::events::{BytesDecl, BytesStart, Event};

use super::{DataFormat, Format, LineClasses, Removed, changed, over_nesting, svg, too_deep};
use crate::skill::{Carrier, Finding, Limits, LineClass};

/// Nodes and attributes in one file, which keeps two parses of it within the worker's memory.
const MAX_NODES: usize = 1_000_000;
const SPACE: [char; 4] = [' ', '\t', '\n', '\r'];

pub(super) const FORMAT: DataFormat = DataFormat {
    format: Format::Xml,
    extensions: &["xml", "xsd", "xsl", "rels", "plist"],
    classify,
    rebuild,
};

#[derive(Debug, PartialEq, Eq)]
pub enum Node {
    Declaration(String),
    Doctype(String),
    Instruction(String),
    Open(Element),
    Close,
    Text(String),
    CData(String),
    /// An empty one stands where something was removed.
    Comment(String),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
}

pub(super) fn classify(text: &str, limits: &Limits) -> Result<Option<LineClasses>, Finding> {
    let mut reader = Reader::from_str(text);
    let mut classes = LineClasses::all(LineClass::Markup);
    let mut depth = 0_usize;
    let mut at = 0;
    loop {
        let Ok(event) = reader.read_event() else { return Ok(None) };
        let end = usize::try_from(reader.buffer_position()).unwrap_or(text.len());
        match event {
            Event::Start(_) if depth == limits.nesting => {
                return Err(over_nesting(limits, text, at));
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Comment(_) => classes.comments.push(at..end),
            Event::Eof => return Ok(Some(classes)),
            _ => {}
        }
        at = end;
    }
}

fn rebuild(text: &str, nesting: usize, removed: Removed) -> Result<Option<String>, String> {
    // A long prologue can keep a drawing from being typed as one.
    if svg::is_root(text) {
        return svg::rebuild(text, nesting, removed).map(Some);
    }
    let Some(mut nodes) = parse(text, nesting)? else { return Ok(None) };
    for node in &mut nodes {
        if let Node::Doctype(declaration) = node {
            *declaration = doctype::rebuild(declaration, removed)?;
        }
    }
    finish(nodes, nesting, removed).map(Some)
}

/// Writes `nodes` without their comments, and checks that they read back the same.
pub fn finish(nodes: Vec<Node>, nesting: usize, removed: Removed) -> Result<String, String> {
    let nodes = without_comments(nodes, removed);
    let output = write(&nodes);
    if parse(&output, nesting)? == Some(nodes) { Ok(output) } else { Err(changed()) }
}

/// `None` if the text is not well-formed.
pub fn parse(text: &str, nesting: usize) -> Result<Option<Vec<Node>>, String> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut nodes = vec![];
    let mut depth = 0_usize;
    let mut roots = 0;
    let mut attributes = 0;
    loop {
        let node = match reader.read_event() {
            Ok(Event::Eof) => return Ok((depth == 0 && roots == 1).then_some(nodes)),
            Ok(Event::Text(text)) if depth == 0 && text.trim_matches(SPACE).is_empty() => continue,
            Ok(Event::Decl(tag)) if nodes.is_empty() => declaration(&tag),
            Ok(Event::DocType(text)) if roots == 0 => Some(Node::Doctype(text.trim().into())),
            Ok(Event::PI(text)) => Some(Node::Instruction(String::from(&*text))),
            Ok(Event::Comment(text)) => Some(Node::Comment(String::from(&*text))),
            Ok(Event::Start(tag)) => element(&tag).map(Node::Open),
            Ok(_) if depth == 0 => None,
            Ok(Event::End(_)) => Some(Node::Close),
            Ok(Event::Text(text)) => Some(Node::Text(String::from(&*text))),
            Ok(Event::GeneralRef(name)) if is_name(name.trim_start_matches('#')) => {
                Some(Node::Text(format!("&{};", &*name)))
            }
            Ok(Event::CData(text)) => Some(Node::CData(String::from(&*text))),
            _ => None,
        };
        let Some(node) = node else { return Ok(None) };
        if let Node::Open(element) = &node {
            roots += usize::from(depth == 0);
            attributes += element.attributes.len();
            depth += 1;
        }
        depth -= usize::from(node == Node::Close);
        push(&mut nodes, node);
        if depth > nesting {
            return Err(too_deep(nesting));
        }
        if nodes.len() + attributes > MAX_NODES {
            return Err(format!("it has more than {MAX_NODES} nodes"));
        }
    }
}

/// The output is UTF-8, whatever the original was.
fn declaration(tag: &BytesDecl) -> Option<Node> {
    let version = if tag.version().ok()? == "1.1" { "1.1" } else { "1.0" };
    let standalone = tag.standalone().transpose().ok()?.is_some_and(|value| value == "yes");
    let standalone = if standalone { r#" standalone="yes""# } else { "" };
    Some(Node::Declaration(format!(r#"xml version="{version}" encoding="UTF-8"{standalone}"#)))
}

fn element(tag: &BytesStart) -> Option<Element> {
    let attributes = tag.attributes().map(|attribute| {
        let attribute = attribute.ok()?;
        let name = attribute.key.0;
        let value = attribute.value;
        (is_name(name) && !value.contains('<')).then(|| (name.to_owned(), value.into_owned()))
    });
    let name = Some(tag.name().0).filter(|name| is_name(name))?.to_owned();
    Some(Element { name, attributes: attributes.collect::<Option<_>>()? })
}

fn is_name(name: &str) -> bool {
    let allowed = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || "_-.:".contains(c);
    !name.is_empty() && name.chars().all(allowed)
}

fn push(nodes: &mut Vec<Node>, node: Node) {
    match (nodes.last_mut(), node) {
        (Some(Node::Text(text)), Node::Text(more)) => text.push_str(&more),
        (_, node) => nodes.push(node),
    }
}

/// An empty comment stays between two words that would otherwise become one.
fn without_comments(nodes: Vec<Node>, removed: Removed) -> Vec<Node> {
    let mut kept = Vec::with_capacity(nodes.len());
    let mut parted = false;
    for node in nodes {
        if let Node::Comment(text) = &node {
            if !text.is_empty() {
                removed(Carrier::Comment, text);
            }
            parted = true;
            continue;
        }
        if std::mem::take(&mut parted)
            && let (Some(Node::Text(left)), Node::Text(right)) = (kept.last(), &node)
            && (left.ends_with('\r') || !(left.ends_with(SPACE) || right.starts_with(SPACE)))
        {
            kept.push(Node::Comment(String::new()));
        }
        push(&mut kept, node);
    }
    kept
}

pub fn write(nodes: &[Node]) -> String {
    let mut output = String::new();
    let mut open = vec![];
    let mut nodes = nodes.iter().peekable();
    while let Some(node) = nodes.next() {
        match node {
            Node::Declaration(text) | Node::Instruction(text) => output.extend(["<?", text, "?>"]),
            Node::Doctype(text) => output.extend(["<!DOCTYPE ", text, ">"]),
            Node::Text(text) => output.push_str(text),
            Node::CData(text) => output.extend(["<![CDATA[", text, "]]>"]),
            Node::Comment(text) => output.extend(["<!--", text, "-->"]),
            Node::Close => output.extend(["</", open.pop().unwrap_or_default(), ">"]),
            Node::Open(element) => {
                output.extend(["<", &element.name]);
                for (name, value) in &element.attributes {
                    let quote = if value.contains('"') { "'" } else { "\"" };
                    output.extend([" ", name, "=", quote, value, quote]);
                }
                if nodes.next_if_eq(&&Node::Close).is_some() {
                    output.push('/');
                } else {
                    open.push(element.name.as_str());
                }
                output.push('>');
            }
        }
        if open.is_empty() {
            output.push('\n');
        }
    }
    output
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::worker::formats::Format::Xml;
    use crate::worker::formats::testing::{attempt, cleaned, seeded};

    #[test]
    fn comments_go_and_content_keeps_its_spelling() {
        let text = "<?xml version='1.0' encoding='UTF-16'?><!--MARK-->\
                    <!DOCTYPE x:a [<!--MARK--><!ENTITY e '&#169; <!--kept-->'>]><?app go?>\
                    <x:a  z='\"'\n b='&#10;'> &e;&lt;<!--MARK--> <b></b><![CDATA[<!--c-->]]></x:a ><!--MARK-->";
        let wanted = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
                      <!DOCTYPE x:a [ <!ENTITY e '&#169; <!--kept-->'>]>\n<?app go?>\n\
                      <x:a z='\"' b=\"&#10;\"> &e;&lt; <b/><![CDATA[<!--c-->]]></x:a>\n";
        assert_eq!(cleaned(Xml, text), wanted);
    }

    #[test]
    fn a_removal_joins_nothing() {
        let text = "<a>cu<!--MARK--><!--MARK-->rl ]]<!--MARK-->></a>";
        assert_eq!(cleaned(Xml, text), "<a>cu<!---->rl ]]<!---->></a>\n");
    }

    #[test]
    fn entities_that_multiply_or_read_files_are_refused() {
        for entity in ["b '&a;&a;'", "b '&#38;a;'", "b SYSTEM 'notes.txt'", "% b PUBLIC 'x' 'y'"] {
            let text = format!("<!DOCTYPE r [<!ENTITY a 'x'><!ENTITY {entity}>]><r/>");
            assert!(attempt(Xml, &text).is_err(), "{entity}");
        }
        assert!(cleaned(Xml, "<!DOCTYPE plist PUBLIC 'x' 'y'><plist/>").contains("PUBLIC"));
    }

    #[test]
    fn broken_text_is_not_rebuilt_and_depth_is_bounded() {
        for text in ["", "<a>", "<a></b>", "<a/><b/>", "<a/>x", "<a b='1' b='2'/>", "<a>&</a>"] {
            assert_eq!(attempt(Xml, text), Ok(None), "{text}");
        }
        assert!(attempt(Xml, &"<a>".repeat(50_000)).is_err());
    }

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn whatever_parses_is_rebuilt(text in r"<a>(é| |\r|\n|\]|>|&|;|&lt;|<b/>|<!--c-->|<!\[CDATA\[x\]\]>|<\?p\?>){0,8}</a>") {
            prop_assert!(attempt(Xml, &text).is_ok());
        }
    }
}
