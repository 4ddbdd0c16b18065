//! Active content in office XML, and in the XML inside an archive. Members are delivered as they
//! are, so what a rebuild would take out of an SVG holds the skill here.

use encoding_rs::Encoding;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::Fault;
use crate::worker::formats::Format;

/// Word fields that start a program or bring in a file.
const ACTIVE_FIELDS: &[&str] = &["DDE", "DDEAUTO", "INCLUDETEXT", "LINK"];
/// The last part of the type of a relationship, in lower case.
const ACTIVE_PARTS: &[&str] =
    &["vbaproject", "oleobject", "control", "xlmacrosheet", "xlintlmacrosheet", "afchunk"];
/// The roots of office documents that are one XML file.
const FLAT_ROOTS: &[&str] = &["document", "package", "wordDocument", "Workbook"];
/// Only the start of a field says what it does.
const FIELD_CHARS: usize = 256;

pub fn active_content(format: Format, text: &str) -> Option<Fault> {
    // A part of an office file may have any name.
    if !text.trim_start().starts_with('<') {
        return None;
    }
    // A page or a template often begins as XML does, and is none.
    let is_page = matches!(format, Format::Html | Format::Markdown | Format::OtherCode);
    let is_svg = format == Format::Svg || (!is_page && root(text).is_some_and(|it| it == "svg"));
    let must_parse = is_svg || format == Format::Xml || (!is_page && text.contains("xmlns"));
    search(text, is_svg, must_parse)
}

/// For an office document that is no archive.
pub fn in_flat_document(format: Format, text: &str) -> Option<Fault> {
    let is_flat = format != Format::Markdown
        && text.trim_start().starts_with('<')
        && root(text).is_some_and(|root| FLAT_ROOTS.contains(&root.as_str()));
    is_flat.then(|| search(text, false, text.contains("office")))?
}

/// It goes on where a lenient reader would.
fn reader(text: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    config.check_end_names = false;
    config.allow_unmatched_ends = true;
    config.allow_dangling_amp = true;
    reader
}

fn root(text: &str) -> Option<String> {
    let mut reader = reader(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                return Some(tag.local_name().as_ref().to_owned());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

fn search(text: &str, is_svg: bool, must_parse: bool) -> Option<Fault> {
    let mut reader = reader(text);
    let unread = must_parse.then_some("XML that cannot be read to its end");
    let refuses_entities = is_svg || (must_parse && text.contains("xmlns"));
    // A field's code may be split over many elements.
    let mut element = String::new();
    let mut code = String::new();
    loop {
        let at = usize::try_from(reader.buffer_position()).ok()?;
        let cause = match reader.read_event() {
            Ok(Event::Eof) => return None,
            Err(_) => Some(unread?),
            Ok(Event::Start(tag) | Event::Empty(tag)) => {
                element = tag.local_name().as_ref().to_owned();
                if matches!(element.as_str(), "fldChar" | "f") {
                    code.clear();
                }
                let (attributes, are_whole) = attributes(&tag);
                let in_svg = || in_svg(&element, &attributes).filter(|_| is_svg);
                in_office(&element, &attributes).or_else(in_svg).or(unread.filter(|_| !are_whole))
            }
            Ok(Event::End(_)) => match std::mem::take(&mut element).as_str() {
                "instrText" => {
                    code = code.trim_start().chars().take(FIELD_CHARS).collect();
                    in_field(&code)
                }
                "f" => in_formula(&code),
                _ => None,
            },
            Ok(Event::Decl(declaration)) => {
                // In one such as UTF-7, what is text here can be markup.
                let name = declaration.encoding().and_then(Result::ok);
                let is_unknown = |name: &str| Encoding::for_label(name.as_bytes()).is_none();
                unread.filter(|_| name.as_deref().is_some_and(is_unknown))
            }
            // Entities and default attributes would make it read otherwise than it does here.
            Ok(Event::DocType(declaration)) if refuses_entities && declaration.contains('[') => {
                Some("XML that declares entities of its own")
            }
            Ok(Event::PI(instruction)) if is_svg && instruction.target() == "xml-stylesheet" => {
                Some("an SVG that loads a style sheet")
            }
            Ok(event) if matches!(element.as_str(), "instrText" | "f") => {
                match event {
                    Event::GeneralRef(name) => {
                        code.extend(name.resolve_char_ref().ok().flatten());
                        code.extend(resolve_predefined_entity(&name));
                    }
                    Event::Text(_) | Event::CData(_) => code.push_str(&event),
                    _ => {}
                }
                None
            }
            Ok(_) => None,
        };
        if let Some(cause) = cause {
            return Some(Fault::new(
                rule!("verifier.active-content"),
                at..at + 1,
                format!("it has {cause}"),
            ));
        }
    }
}

/// Names without their prefixes and values without their escapes, and whether all could be read.
fn attributes(tag: &BytesStart) -> (Vec<(String, String)>, bool) {
    let mut all = tag.attributes();
    let mut are_whole = true;
    all.with_checks(false);
    let read = all.map_while(|attribute| attribute.inspect_err(|_| are_whole = false).ok());
    let read = read.map(|attribute| {
        let value = attribute.normalized_value(XmlVersion::Explicit1_0);
        let value = value.unwrap_or_else(|_| attribute.value.clone()).into_owned();
        (attribute.key.local_name().as_ref().to_owned(), value)
    });
    (read.collect(), are_whole)
}

fn in_office(element: &str, attributes: &[(String, String)]) -> Option<&'static str> {
    // A name may come twice, under two prefixes, and either may be the one that is read.
    let values = |wanted: &'static str| {
        attributes.iter().filter(move |(name, _)| name == wanted).map(|(_, value)| value.trim())
    };
    match element {
        "Relationship" => {
            let kind = |name: &str| name.rsplit('/').next().unwrap_or(name).to_ascii_lowercase();
            let kinds: Vec<String> = values("Type").map(kind).collect();
            let is_external = values("TargetMode").any(|it| it.eq_ignore_ascii_case("external"));
            let is_link = !kinds.is_empty() && kinds.iter().all(|kind| kind == "hyperlink");
            if kinds.iter().any(|kind| ACTIVE_PARTS.contains(&kind.as_str())) {
                Some("a macro or an embedded object")
            } else {
                (is_external && !is_link)
                    .then_some("a template or other part that is loaded from outside")
            }
        }
        "fldSimple" => values("instr").find_map(in_field),
        "ddeLink" | "dde-source" | "dde-connection-decl" => Some("a DDE link"),
        "object-ole" => Some("a macro or an embedded object"),
        "module" | "event-listener" if values("language").any(|it| !it.is_empty()) => {
            Some("a macro")
        }
        _ => None,
    }
}

pub fn in_field(code: &str) -> Option<&'static str> {
    let code = code.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
    let name = code.split(|c: char| !c.is_ascii_alphabetic()).next()?;
    let is_active = ACTIVE_FIELDS.iter().any(|active| active.eq_ignore_ascii_case(name));
    is_active.then_some("a field that starts a program or brings in a file, such as DDE")
}

/// A bar outside strings and sheet names parts a program from its arguments.
fn in_formula(code: &str) -> Option<&'static str> {
    let mut quote = None;
    let has_bar = code.chars().any(|c| {
        match quote {
            None if matches!(c, '"' | '\'') => quote = Some(c),
            Some(open) if open == c => quote = None,
            _ => {}
        }
        c == '|' && quote.is_none()
    });
    (has_bar && code.contains('!')).then_some("a DDE formula")
}

fn in_svg(element: &str, attributes: &[(String, String)]) -> Option<&'static str> {
    let acts = |(name, value): &(String, String)| {
        let value = value.replace(char::is_whitespace, "").to_ascii_lowercase();
        let is_local = value.starts_with('#') || value.starts_with("data:image/");
        name.to_ascii_lowercase().starts_with("on")
            || value.contains("javascript:")
            || (name == "href" && element != "a" && !is_local)
    };
    let embeds = matches!(element, "script" | "foreignObject" | "iframe" | "handler");
    (embeds || attributes.iter().any(acts)).then_some("an SVG that runs a script or loads a file")
}
