//! Names wherever they stand, with no regard to what is around them.

use memchr::memchr_iter;

const NAME_BYTES: usize = 64;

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

/// What a document with this name in it can do.
pub fn action_of(name: &str) -> Option<&'static str> {
    ACTIVE.iter().find(|(active, _)| *active == name).map(|(_, what)| *what)
}

/// Each `/Name` with its offset.
pub fn names(bytes: &[u8]) -> impl Iterator<Item = (usize, String)> {
    memchr_iter(b'/', bytes).filter_map(|at| {
        let rest = &bytes[at + 1..];
        let length = rest.iter().take(NAME_BYTES).position(|&byte| ends_a_name(byte))?;
        Some((at, unescaped(&rest[..length])))
    })
}

/// With its `#` escapes undone, and up to the first byte at which any reader would end it.
pub fn unescaped(mut spelt: &[u8]) -> String {
    let mut name = String::new();
    while let [first, after @ ..] = spelt {
        let mut byte = [*first];
        let escape = after.get(..2).filter(|_| *first == b'#');
        let escaped = escape.is_some_and(|digits| hex::decode_to_slice(digits, &mut byte).is_ok());
        if ends_a_name(*first) || (escaped && byte == [0]) {
            break;
        }
        name.push(char::from(if escaped { byte[0] } else { *first }));
        spelt = &after[if escaped { 2 } else { 0 }..];
    }
    name
}

pub fn ends_a_name(byte: u8) -> bool {
    byte <= b' ' || b"()<>[]{}/%".contains(&byte)
}
