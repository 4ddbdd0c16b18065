//! Active content in the XML inside an archive or office file. Members are delivered as they
//! are, so what a rebuild would take out of an SVG holds the skill here.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::Fault;
use crate::worker::package::Format;

/// Word fields that start a program or bring in a file.
const ACTIVE_FIELDS: &[&str] = &["DDE", "DDEAUTO", "INCLUDETEXT", "LINK"];
/// The last part of the type of a relationship, in lower case.
const ACTIVE_PARTS: &[&str] =
    &["vbaproject", "oleobject", "control", "xlmacrosheet", "xlintlmacrosheet", "afchunk"];

pub fn active_content(format: Format, text: &str) -> Option<Fault> {
    // A part of an office file may have any name.
    if !matches!(format, Format::Xml | Format::Svg | Format::Plain)
        || !text.trim_start().starts_with('<')
    {
        return None;
    }
    let is_svg = format == Format::Svg;
    let mut reader = Reader::from_str(text);
    // A field's code may be split over many elements.
    let (mut element, mut code) = (String::new(), String::new());
    loop {
        let at = usize::try_from(reader.buffer_position()).ok()?;
        let cause = match reader.read_event() {
            Ok(Event::Eof) => return None,
            Err(_) if is_svg => Some("an SVG that cannot be read to its end"),
            Err(_) => return None,
            Ok(Event::Start(tag) | Event::Empty(tag)) => {
                element = tag.local_name().as_ref().to_owned();
                if matches!(element.as_str(), "fldChar" | "f") {
                    code.clear();
                }
                let attributes = attributes(&tag);
                let in_svg = || in_svg(&element, &attributes).filter(|_| is_svg);
                in_office(&element, &attributes).or_else(in_svg)
            }
            Ok(Event::End(_)) => match std::mem::take(&mut element).as_str() {
                "instrText" => in_field(&code),
                "f" => in_formula(&code),
                _ => None,
            },
            Ok(Event::DocType(declaration)) if is_svg && declaration.contains('[') => {
                Some("an SVG that declares entities of its own")
            }
            Ok(Event::PI(instruction)) if is_svg && instruction.target() == "xml-stylesheet" => {
                Some("an SVG that loads a style sheet")
            }
            Ok(event) if matches!(element.as_str(), "instrText" | "f") => {
                match event {
                    Event::GeneralRef(name) => code.extend(name.resolve_char_ref().ok().flatten()),
                    Event::Text(_) | Event::CData(_) => code.push_str(&event),
                    _ => {}
                }
                // Only its start says what it does, and it is read again after each element.
                code = code.trim_start().chars().take(256).collect();
                None
            }
            Ok(_) => None,
        };
        if let Some(cause) = cause {
            return Some(Fault::new(
                "verifier.active-content",
                at..at + 1,
                format!("it has {cause}"),
            ));
        }
    }
}

/// Names without their prefixes, and values without their escapes.
fn attributes(tag: &BytesStart) -> Vec<(String, String)> {
    let mut all = tag.attributes();
    all.with_checks(false);
    all.map_while(Result::ok)
        .map(|attribute| {
            let value = attribute.normalized_value(XmlVersion::Explicit1_0);
            let value = value.unwrap_or_else(|_| attribute.value.clone()).into_owned();
            (attribute.key.local_name().as_ref().to_owned(), value)
        })
        .collect()
}

fn in_office(element: &str, attributes: &[(String, String)]) -> Option<&'static str> {
    let value = |wanted: &str| {
        attributes.iter().find(|(name, _)| name == wanted).map_or("", |(_, value)| value.trim())
    };
    match element {
        "Relationship" => {
            let kind = value("Type").rsplit('/').next()?.to_ascii_lowercase();
            let is_external = value("TargetMode").eq_ignore_ascii_case("external");
            if ACTIVE_PARTS.contains(&kind.as_str()) {
                Some("a macro or an embedded object")
            } else {
                (is_external && kind != "hyperlink")
                    .then_some("a template or other part that is loaded from outside")
            }
        }
        "fldSimple" => in_field(value("instr")),
        "ddeLink" | "dde-source" | "dde-connection-decl" => Some("a DDE link"),
        "object-ole" => Some("a macro or an embedded object"),
        "module" | "event-listener" if !value("language").is_empty() => Some("a macro"),
        _ => None,
    }
}

fn in_field(code: &str) -> Option<&'static str> {
    let name = code.trim_start().split(|c: char| !c.is_ascii_alphabetic()).next()?;
    let is_active = ACTIVE_FIELDS.iter().any(|active| active.eq_ignore_ascii_case(name));
    is_active.then_some("a field that starts a program or brings in a file, such as DDE")
}

/// A bar outside strings and sheet names parts a program from its arguments.
fn in_formula(code: &str) -> Option<&'static str> {
    let mut unquoted = code.split('"').step_by(2).flat_map(|part| part.split('\'').step_by(2));
    (unquoted.any(|part| part.contains('|')) && code.contains('!')).then_some("a DDE formula")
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
