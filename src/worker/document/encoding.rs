//! From bytes to text: UTF-8, or UTF-16 with its byte-order mark. No other encoding is guessed.

use std::fmt;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::skill::saved_text::line_ends;

#[derive(Debug, PartialEq, Eq)]
pub struct Decoded {
    /// With no byte-order mark, and with `\n` line ends.
    pub text: String,
    /// Some bytes were in another encoding, and U+FFFD stands for them.
    pub has_gaps: bool,
}

/// `None` for binary data.
pub fn decode(bytes: &[u8]) -> Option<Decoded> {
    // Spares decoding the whole of a picture to find its zeros.
    if Encoding::for_bom(bytes).is_none() && bytes.contains(&0) {
        return None;
    }
    let (text, _, has_gaps) = UTF_8.decode(bytes);
    let is_binary = text.contains('\0') || (has_gaps && has_many_controls(bytes));
    (!is_binary).then(|| Decoded { text: line_ends(text.into_owned()), has_gaps })
}

/// Changes the text of a file and keeps the way that it is saved. Says whether `change` gave any.
pub fn edit(bytes: &mut Vec<u8>, change: impl FnOnce(&str) -> Option<String>) -> bool {
    let changed = decode(bytes).filter(|it| !it.has_gaps).and_then(|it| change(&it.text));
    changed.map(|text| *bytes = SavedAs::of(bytes).encode(&text)).is_some()
}

/// What decoding takes away from a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SavedAs {
    /// The encoding that its byte-order mark declares.
    mark: Option<&'static Encoding>,
    pub line_ends: LineEnds,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
pub enum LineEnds {
    #[default]
    #[strum(to_string = "LF")]
    Lf,
    #[strum(to_string = "CRLF")]
    CrLf,
    /// These are written again as LF.
    #[strum(to_string = "mixed or CR line ends")]
    Other,
}

impl SavedAs {
    pub fn of(bytes: &[u8]) -> Self {
        let text = if bytes.contains(&b'\r') { UTF_8.decode(bytes).0 } else { "".into() };
        let line_ends = match ["\r", "\n", "\r\n"].map(|end| text.matches(end).count()) {
            [0, ..] => LineEnds::Lf,
            [cr, lf, both] if cr == both && lf == both => LineEnds::CrLf,
            _ => LineEnds::Other,
        };
        Self { mark: Encoding::for_bom(bytes).map(|(encoding, _)| encoding), line_ends }
    }

    /// In words, if there is one.
    pub fn change_to(self, after: Self) -> Option<String> {
        (self != after).then(|| format!("was {self}; is now {after}"))
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let mark = if self.mark.is_some() { "\u{feff}" } else { "" };
        let text = mark.to_owned()
            + &text.replace('\n', if self.line_ends == LineEnds::CrLf { "\r\n" } else { "\n" });
        match self.mark {
            Some(it) if it == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(it) if it == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        }
    }
}

impl fmt::Display for SavedAs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.mark {
            Some(encoding) => write!(f, "{} with a byte-order mark", encoding.name()),
            None => write!(f, "UTF-8"),
        }?;
        write!(f, ", {}", self.line_ends)
    }
}

/// Random bytes are about one tenth control characters, and text has hardly any.
fn has_many_controls(bytes: &[u8]) -> bool {
    let controls = bytes.iter().filter(|b| b.is_ascii_control() && !b.is_ascii_whitespace());
    controls.count() * 100 > bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "# Café “Zoë”\ncosts 5 €\n";

    #[test]
    fn every_ordinary_save_reads_the_same() {
        let wide =
            |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        let saves: [Vec<u8>; 6] = [
            TEXT.replace('\n', "\r\r\r\r\n").into(),
            TEXT.replace('\n', "\r\n").into(),
            TEXT.replace('\n', "\r").into(),
            format!("\u{feff}{TEXT}").into(),
            wide(&format!("\u{feff}{TEXT}"), u16::to_le_bytes),
            wide(&format!("\u{feff}{TEXT}"), u16::to_be_bytes),
        ];
        for bytes in saves {
            assert_eq!(decode(&bytes), Some(Decoded { text: TEXT.into(), has_gaps: false }));
        }
    }

    #[test]
    fn another_encoding_is_not_guessed() {
        let read = Decoded { text: "Caf\u{fffd} noir".into(), has_gaps: true };
        assert_eq!(decode(b"Caf\xe9 noir"), Some(read));
    }

    #[test]
    fn binary_data_is_not_text() {
        assert_eq!(decode(b"abc\0def"), None);
        assert_eq!(decode(&(1..=255).collect::<Vec<u8>>()), None);
    }
}
