//! The text of a part of an office file, whose sentences editors cut into runs at will.

use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::Event;

use crate::worker::document::MappedText;

const HOW: &str = "the document's text";
/// In Word, PowerPoint and OpenDocument, and a shared or inline string of a spreadsheet.
const PARAGRAPHS: &[&str] = &["p", "h", "si", "is", "comment"];
const SPACES: &[&str] = &["tab", "br", "cr", "s", "line-break"];

/// As far as it parses. The rules have read the whole of it as it is written.
pub fn read(xml: &str) -> MappedText {
    let mut reader = Reader::from_str(xml);
    let mut mapped = MappedText::default();
    let position = |reader: &Reader<&[u8]>| usize::try_from(reader.buffer_position()).unwrap_or(0);
    let mut open_paragraphs = 0_usize;
    let mut in_run = false;
    loop {
        let start = position(&reader);
        let event = reader.read_event();
        let origin = start..position(&reader);
        match event {
            Ok(Event::Eof) | Err(_) => return mapped,
            Ok(Event::Start(tag)) => {
                open_paragraphs += usize::from(PARAGRAPHS.contains(&tag.local_name().as_ref()));
                in_run = tag.local_name().as_ref() == "t";
            }
            Ok(Event::End(tag)) => {
                in_run = false;
                if PARAGRAPHS.contains(&tag.local_name().as_ref()) {
                    open_paragraphs = open_paragraphs.saturating_sub(1);
                    mapped.text.push_str("\n\n");
                }
            }
            Ok(_) if open_paragraphs == 0 => {}
            Ok(Event::Empty(tag)) if SPACES.contains(&tag.local_name().as_ref()) => {
                mapped.text.push(' ')
            }
            Ok(Event::GeneralRef(name)) => {
                let numbered = name.resolve_char_ref().ok().flatten().map(String::from);
                let text = numbered.as_deref().or(resolve_predefined_entity(&name));
                mapped.push_decoded(text.unwrap_or_default(), origin, HOW);
            }
            // Indented XML has line ends between its runs.
            Ok(Event::Text(text)) if !in_run && text.contains('\n') && text.trim().is_empty() => {}
            Ok(event @ (Event::Text(_) | Event::CData(_))) => {
                mapped.push_decoded(&event, origin, HOW)
            }
            Ok(_) => {}
        }
    }
}
