//! Outside text, made safe to show.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// Longest text kept, in characters. Reports quote evidence; they do not carry files.
const MAX_CHARS: usize = 1000;

/// Text with every control and invisible character spelt out.
///
/// Deserialising escapes again, so a lying worker or an edited report cannot get round it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Escaped(Box<str>);

impl Escaped {
    pub fn new(untrusted: &str) -> Self {
        if untrusted.len() <= MAX_CHARS && untrusted.bytes().all(|it| matches!(it, b' '..=b'~')) {
            return Self(untrusted.into());
        }
        let mut spelt = untrusted.chars().flat_map(|c| {
            let escape = needs_escape(c).then(|| c.escape_default());
            let plain = escape.is_none().then_some(c);
            plain.into_iter().chain(escape.into_iter().flatten())
        });
        let mut text: String = spelt.by_ref().take(MAX_CHARS).collect();
        if spelt.next().is_some() {
            text.pop();
            text.push('…');
        }
        Self(text.into())
    }

    pub fn path(path: &Path) -> Self {
        Self::new(&path.to_string_lossy())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

pub fn needs_escape(c: char) -> bool {
    use GeneralCategory::{
        Control, Format, LineSeparator, ParagraphSeparator, PrivateUse, Unassigned,
    };
    if c.is_ascii() {
        return c.is_ascii_control();
    }
    // Fillers and most variation selectors count as letters or marks, yet draw nothing.
    let blank = matches!(
        c,
        '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' | '\u{fe00}'..='\u{fe0e}' | '\u{e0100}'..='\u{e01ef}'
    );
    blank
        || matches!(
            c.general_category(),
            Control | Format | LineSeparator | ParagraphSeparator | PrivateUse | Unassigned
        )
}

impl From<String> for Escaped {
    fn from(untrusted: String) -> Self {
        Self::new(&untrusted)
    }
}

impl From<&str> for Escaped {
    fn from(untrusted: &str) -> Self {
        Self::new(untrusted)
    }
}

impl fmt::Display for Escaped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_out_what_a_terminal_would_obey_or_hide() {
        let shown = Escaped::new("a\x1b[2J\n\u{9b}\u{202e}\u{e0041}é中");
        assert_eq!(shown.as_str(), r"a\u{1b}[2J\n\u{9b}\u{202e}\u{e0041}é中");
    }

    #[test]
    fn is_bounded_and_stable_when_read_back() {
        let long = Escaped::new(&"\x07x".repeat(5000));
        assert_eq!(long.as_str().chars().count(), MAX_CHARS);
        assert_eq!(Escaped::new(long.as_str()), long);
        let read: Escaped = serde_json::from_str(r#""\u001b""#).unwrap();
        assert_eq!(read.as_str(), r"\u{1b}");
    }
}
