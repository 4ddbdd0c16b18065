//! Words spelt with percent escapes, backslash escapes or numeric entities.

use super::decoder::{Piece, Usage, as_text};
use crate::worker::document::fold::unescape;

const MIN_ESCAPES: usize = 3;

pub fn pieces(text: &str) -> impl Iterator<Item = Piece> {
    let ends_a_word = |c: char| c.is_ascii_whitespace() || matches!(c, '"' | '\'' | '`');
    let mut end = 0;
    memchr::memchr3_iter(b'%', b'\\', b'&', text.as_bytes()).filter_map(move |at| {
        if at < end || escape(&text[at..]).is_none() {
            return None;
        }
        let start = text[end..at].rfind(ends_a_word).map_or(end, |before| end + before + 1);
        end = text[at..].find(ends_a_word).map_or(text.len(), |length| at + length);
        let (bytes, escaped) = unescaped(&text[start..end]);
        // No encoder needs to escape a letter, so that is done to hide it.
        let letters = escaped.iter().filter(|byte| byte.is_ascii_alphanumeric()).count();
        let ascii = escaped.iter().filter(|byte| byte.is_ascii()).count();
        let percent = text[at..].starts_with('%');
        let usage = match letters {
            MIN_ESCAPES.. => Usage::Both,
            _ if percent && ascii >= MIN_ESCAPES => Usage::Separately,
            _ => return None,
        };
        let how = if percent { "percent escapes" } else { "escapes" };
        Some(Piece::new(start..end, how, as_text(&bytes)?, usage))
    })
}

/// The bytes that `word` spells, and those of them that were escaped.
fn unescaped(mut word: &str) -> (Vec<u8>, Vec<u8>) {
    let mut bytes = Vec::new();
    let mut escaped = Vec::new();
    while let Some(c) = word.chars().next() {
        let length = match escape(word) {
            Some((spelt, length)) => {
                bytes.extend(&spelt);
                escaped.extend(spelt);
                length
            }
            None => {
                bytes.extend(&word.as_bytes()[..c.len_utf8()]);
                c.len_utf8()
            }
        };
        word = &word[length..];
    }
    (bytes, escaped)
}

/// What the numeric escape that opens `text` spells, and its length.
fn escape(text: &str) -> Option<(Vec<u8>, usize)> {
    let byte = |at: usize| Some((hex::decode(text.get(at..at + 2)?).ok()?, at + 2));
    match text.as_bytes() {
        [b'%', ..] => byte(1),
        [b'\\', b'x', ..] => byte(2),
        [b'\\', b'u' | b'0' | b'1', ..] | [b'&', b'#', ..] => {
            unescape(text).map(|(c, length)| (c.to_string().into_bytes(), length))
        }
        _ => None,
    }
}
