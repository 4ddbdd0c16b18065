//! The syntax of a PDF, for typing a file, for the line verifier and for decoding.
//!
//! Readers disagree on which objects of a file count, and repair a broken table of them each in
//! its own way. So the table is not followed: whatever a reader could take for an object is one.

mod names;
mod objects;
mod tokens;

use memchr::memmem;

pub use self::names::{action_of, ends_a_name, names};
pub use self::objects::{Object, Objects, Stream, starts};
pub use self::tokens::{Token, tokens};

const HEADER: &[u8] = b"%PDF-";
const HEADER_WITHIN: usize = 1024;
/// The short names of filters. The long ones end in `Decode`.
const SHORT_FILTERS: &[&str] = &["Fl", "AHx", "A85", "LZW", "RL", "CCF", "DCT"];

/// Where readers find the header.
pub fn header(bytes: &[u8]) -> Option<usize> {
    memmem::find(&bytes[..bytes.len().min(HEADER_WITHIN + HEADER.len())], HEADER)
}

/// Whether a PDF reader would open a file of another type, and could find in it what that type's
/// checks do not: something active, or something packed.
pub fn lies_within(bytes: &[u8]) -> bool {
    let matters = |name: &str| {
        action_of(name).is_some()
            || matches!(name, "JS" | "XFA" | "URI")
            || name.ends_with("Decode")
            || SHORT_FILTERS.contains(&name)
    };
    // Some readers look further for the header, and then only what can act is worth a hold.
    let is_near = header(bytes).is_some();
    let counts = |name: &str| if is_near { matters(name) } else { action_of(name).is_some() };
    memmem::find(bytes, HEADER).is_some()
        && starts(bytes).next().is_some()
        && names(bytes).any(|(_, name)| name == "Root" || name == "Catalog")
        && names(bytes).any(|(_, name)| counts(&name))
}
