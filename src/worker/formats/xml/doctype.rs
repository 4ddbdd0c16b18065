//! The document type declaration of an XML file. Its entities are never expanded here.

use crate::skill::Carrier;
use crate::worker::formats::Removed;

/// The declaration without comments. Refuses entities that would read a file or multiply.
pub fn rebuild(mut rest: &str, removed: Removed) -> Result<String, String> {
    let mut output = String::with_capacity(rest.len());
    let mut in_entity = false;
    while let Some(first) = rest.chars().next() {
        let closed_by =
            |from: usize, end| rest[from..].find(end).map(|at| from + at + str::len(end));
        let length = match first {
            '"' => closed_by(1, "\""),
            '\'' => closed_by(1, "'"),
            '<' if rest.starts_with("<!--") => closed_by(4, "-->"),
            _ => Some(first.len_utf8()),
        };
        let (piece, after) = rest.split_at(length.ok_or("its DOCTYPE is cut short")?);
        in_entity = rest.starts_with("<!ENTITY") || (in_entity && first != '>');
        let external = rest.starts_with("SYSTEM") || rest.starts_with("PUBLIC");
        if in_entity && (external || refers_to_entity(piece)) {
            return Err("it declares an entity that reads a file or expands to others".into());
        }
        if piece.starts_with("<!--") {
            removed(Carrier::Comment, piece);
            output.push(' ');
        } else {
            output.push_str(piece);
        }
        rest = after;
    }
    Ok(output.trim().to_owned())
}

/// Character references are resolved first, since `&#38;a;` becomes `&a;`.
fn refers_to_entity(value: &str) -> bool {
    let plain = value.replace("&amp;", "");
    !quick_xml::escape::unescape(&plain).is_ok_and(|text| !text.contains('&'))
}
