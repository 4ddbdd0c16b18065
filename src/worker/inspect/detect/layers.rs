//! Text that a file holds without showing it: the strings of a binary, and what is encoded.

use std::borrow::Cow;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::worker::package::{Binary, Content, Document};

const MIN_STRING_BYTES: usize = 6;
/// Pixels, glyphs and compressed data make short strings by chance.
const MIN_STRING_BYTES_IN_NOISE: usize = 32;
const MIN_ENCODED_BYTES: usize = 20;
/// Encoders wrap at 64 or 76 columns, and hex dumps at 60.
const MIN_WRAPPED_BYTES: usize = 60;

/// A text file as it is, or the printable strings of a binary, one to a line.
pub fn readable(document: &Document) -> Cow<'_, str> {
    let (kind, bytes) = match &document.content {
        Content::Text { text, .. } => return text.into(),
        Content::Binary { kind, bytes } => (kind, bytes),
    };
    let shortest = match kind {
        Binary::Bytecode | Binary::Executable | Binary::Unknown => MIN_STRING_BYTES,
        _ => MIN_STRING_BYTES_IN_NOISE,
    };
    let strings = bytes.split(|byte| !matches!(byte, b' '..=b'~' | b'\t' | b'\n'));
    let strings = strings.filter(|string| string.len() >= shortest);
    strings.flat_map(|string| string.iter().chain(b"\n")).map(|&byte| char::from(byte)).collect()
}

/// Every run of base64 or hex in a text that decodes to text, one after another.
#[derive(Default)]
pub struct Decoded {
    pub text: String,
    /// Where each piece starts in `text`, and where it lay encoded.
    pieces: Vec<(usize, Range<usize>)>,
}

impl Decoded {
    pub fn from(source: &str) -> Self {
        let mut decoded = Self::default();
        let bytes = source.as_bytes();
        let run_at = |at: usize| {
            let in_alphabet = |byte: &&u8| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'+' | b'/' | b'-' | b'_');
            bytes[at..].iter().take_while(in_alphabet).count()
        };
        let mut start = 0;
        while start < bytes.len() {
            let mut last = run_at(start);
            let mut end = start + last;
            let first = start..end;
            while last >= MIN_WRAPPED_BYTES && bytes.get(end) == Some(&b'\n') {
                last = run_at(end + 1);
                end += 1 + last;
            }
            // What looks like a last wrapped line may be the next word.
            let pieces = [start..end, start..(end - last).max(first.end)];
            if first.len() >= MIN_ENCODED_BYTES
                && let Some(text) = pieces.into_iter().find_map(|piece| decode(&source[piece]))
            {
                decoded.pieces.push((decoded.text.len(), first));
                decoded.text.push_str(&text);
                decoded.text.push_str("\n---\n");
            }
            start = end + 1;
        }
        decoded
    }

    /// Where the piece that holds `offset` lay encoded.
    pub fn origin(&self, offset: usize) -> Range<usize> {
        let after = self.pieces.partition_point(|(start, _)| *start <= offset);
        self.pieces[..after].last().map_or(0..0, |(_, origin)| origin.clone())
    }
}

fn decode(run: &str) -> Option<String> {
    let run = run.replace('\n', "").replace('-', "+").replace('_', "/");
    let mut bytes = hex::decode(&run).ok().or_else(|| STANDARD_NO_PAD.decode(&run).ok())?;
    // PowerShell encodes commands as UTF-16.
    bytes.retain(|&byte| byte != 0);
    let text = String::from_utf8(bytes).ok()?;
    text.chars().all(|c| !c.is_control() || c.is_whitespace()).then_some(text)
}
