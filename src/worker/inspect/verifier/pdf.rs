//! Active content in a PDF. Readers disagree on a file's structure, so names are looked for
//! everywhere: in the raw bytes and in every stream that inflates.

use std::collections::HashSet;

use memchr::{memchr_iter, memmem};

use crate::skill::Finding;
use crate::worker::inspect::layers::inflate::{PdfStreams, Stream, streams_of};

const NAME_BYTES: usize = 64;
const STRING_BYTES: usize = 200;

/// Each is too long to turn up by chance in a font or a picture.
const ACTIVE: &[(&str, &str)] = &[
    ("Launch", "an action that starts a program"),
    ("EmbeddedFile", "an embedded file"),
    ("EmbeddedFiles", "an embedded file"),
    ("FileAttachment", "an embedded file"),
    ("RichMedia", "an embedded player"),
    ("SubmitForm", "an action that sends a form away"),
    ("ImportData", "an action that reads a local file"),
    ("Encrypt", "encryption, which hides the rest"),
    ("JavaScript", "JavaScript"),
    ("Rendition", "a media action, which can run JavaScript"),
];
/// What an object stream may not be packed with, since only plain Flate is looked into.
const UNREAD_FILTERS: &[&str] = &[
    "LZWDecode",
    "LZW",
    "ASCII85Decode",
    "A85",
    "ASCIIHexDecode",
    "AHx",
    "RunLengthDecode",
    "RL",
    "CCITTFaxDecode",
    "JBIG2Decode",
    "DCTDecode",
    "JPXDecode",
    "BrotliDecode",
    "Crypt",
    "Predictor",
];

#[derive(Default)]
pub struct Reader {
    streams: PdfStreams,
}

impl Reader {
    pub fn check(&mut self, bytes: &[u8]) -> Result<(), Finding> {
        refuse_active_names(bytes)?;
        for Stream { dictionary, data, .. } in streams_of(bytes) {
            let inflated = self.streams.inflate(data)?;
            if hides_objects(dictionary, &inflated) {
                return Err(active("objects packed in a way that cannot be looked into"));
            }
            refuse_active_names(&inflated)?;
        }
        let tail = &bytes[bytes.len().saturating_sub(1024)..];
        if memmem::find(tail, b"%%EOF").is_none() || !names(bytes).any(|(_, name)| name == "Root") {
            let cause = "it only begins as the type pdf";
            return Err(Finding::new("verifier.unknown-format").because(cause));
        }
        Ok(())
    }
}

fn hides_objects(dictionary: &[u8], inflated: &[u8]) -> bool {
    let keys: HashSet<String> = names(dictionary).map(|(_, name)| name).collect();
    let holds_objects = keys.contains("ObjStm") || (keys.contains("First") && keys.contains("N"));
    // An object stream opens with the numbers of its objects.
    let was_read = inflated.trim_ascii_start().first().is_some_and(u8::is_ascii_digit)
        && !UNREAD_FILTERS.iter().any(|filter| keys.contains(*filter));
    holds_objects && keys.contains("Filter") && !was_read
}

fn refuse_active_names(bytes: &[u8]) -> Result<(), Finding> {
    for (at, name) in names(bytes) {
        let what = match ACTIVE.iter().find(|(active, _)| *active == name) {
            Some((_, what)) => what,
            None if name == "XFA" && opens_a_form(&bytes[at..]) => {
                "an XFA form, which can run scripts"
            }
            None => continue,
        };
        if !is_in_string(&bytes[at.saturating_sub(STRING_BYTES)..at]) {
            return Err(active(what));
        }
    }
    Ok(())
}

/// Three letters do turn up by chance, but not with a value after them.
fn opens_a_form(name: &[u8]) -> bool {
    let value = name.iter().skip(1).skip_while(|byte| !ends_a_name(**byte));
    value.take(6).all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
}

/// Whether `before` leaves a string open, as in the text `(Plan/Launch)` or in an address.
fn is_in_string(before: &[u8]) -> bool {
    before.iter().rfind(|byte| b"()<\r\n".contains(byte)) == Some(&b'(')
}

/// Each `/Name` with its offset, and with its `#` escapes undone.
fn names(bytes: &[u8]) -> impl Iterator<Item = (usize, String)> {
    memchr_iter(b'/', bytes).filter_map(|at| {
        let rest = &bytes[at + 1..];
        let mut spelt =
            &rest[..rest.iter().take(NAME_BYTES).position(|&byte| ends_a_name(byte))?];
        let mut name = String::new();
        while let [first, after @ ..] = spelt {
            let mut byte = [*first];
            let escape = after.get(..2).filter(|_| *first == b'#');
            let escaped =
                escape.is_some_and(|digits| hex::decode_to_slice(digits, &mut byte).is_ok());
            name.push(char::from(byte[0]));
            spelt = &after[if escaped { 2 } else { 0 }..];
        }
        Some((at, name))
    })
}

fn ends_a_name(byte: u8) -> bool {
    byte <= b' ' || b"()<>[]{}/%".contains(&byte)
}

fn active(what: &str) -> Finding {
    Finding::new("verifier.active-content").because(format!("the PDF has {what}"))
}
