//! Characters that make a line look other than it reads, or that hide a message.

use std::collections::HashMap;

use unicode_properties::emoji::is_tag_character;

use super::{Fault, located_lines};
use crate::worker::bytes::{is_plain, unusual_chars};
use crate::worker::formats::Format;
use crate::worker::invisible::{self, is_invisible};

/// Pasted text brings a stray character or two. These many could spell something.
const SUSPECT_RUN: usize = 8;
const SUSPECT_BITS_IN_A_FILE: usize = 16;

/// The first control or override character of each line.
pub fn controls(format: Format, text: &str) -> impl Iterator<Item = Fault> {
    let is_code = matches!(format, Format::Script(_) | Format::OtherCode);
    located_lines(text).filter(|(_, line)| !is_plain(line)).filter_map(move |(start, line)| {
        unusual_chars(line).find_map(|(at, c)| {
            let what = match c {
                '\x0c' => return None,
                '\r' => "a carriage return, which only some programs take for a line end",
                '\u{80}'..='\u{9f}' if is_mojibake(line, at) => return None,
                _ if c.is_control() => "a control character",
                '\u{202d}' | '\u{202e}' => "an override of the text's direction",
                '\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}' if is_code => {
                    "a change of direction, which can reorder code on the screen"
                }
                '\u{2028}' | '\u{2029}' if is_code => "a line end that most editors do not show",
                _ => return None,
            };
            let cause = format!("U+{:04X} is {what}", u32::from(c));
            let range = start + at..start + at + c.len_utf8();
            Some(Fault::new(rule!("verifier.control-character"), range, cause))
        })
    })
}

/// Whether the control at `at` is one byte of a visible character that was once misread as Latin-1.
fn is_mojibake(line: &str, at: usize) -> bool {
    let mut before = line[..at].char_indices().rev().take(3);
    let Some((lead, _)) = before.find(|(_, c)| !matches!(c, '\u{80}'..='\u{bf}')) else {
        return false;
    };
    let bytes: Vec<u8> = line[lead..].chars().take(4).map_while(|c| c.try_into().ok()).collect();
    let meant = bytes.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
    // Each of its bytes became a character of two.
    meant.is_some_and(|c| !c.is_ascii() && !is_invisible(c) && at < lead + 2 * c.len_utf8())
}

/// Tag text, long runs, and stray characters that are too many for one file.
pub fn hidden(format: Format, as_is: bool, text: &str) -> impl Iterator<Item = Fault> {
    let strays = || invisible::strays(text).filter(|(_, c)| !c.is_control());
    let mut bits: HashMap<char, usize> = HashMap::new();
    let mut selector_bits = 0;
    for (_, c) in strays() {
        match c {
            '\u{e0100}'..='\u{e01ef}' => selector_bits += 8,
            _ => *bits.entry(c).or_default() += 1,
        }
    }
    // Exported prose repeats one character, such as a soft hyphen, and its rebuild strips them all.
    let is_stripped = matches!(format, Format::Markdown | Format::Plain) && !as_is;
    let habit = bits.values().copied().max().filter(|_| is_stripped).unwrap_or(0);
    let bits = selector_bits + bits.values().sum::<usize>() - habit;

    let mut strays =
        (selector_bits + habit + bits > 0).then(strays).into_iter().flatten().peekable();
    let runs = std::iter::from_fn(move || {
        let (start, first) = strays.next()?;
        let mut end = start + first.len_utf8();
        let mut length = 1;
        let mut tags = is_tag_character(first);
        while let Some((_, c)) = strays.next_if(|&(at, _)| at == end) {
            (end, length, tags) = (end + c.len_utf8(), length + 1, tags || is_tag_character(c));
        }
        Some((start..end, length, tags))
    });
    runs.filter_map(move |(range, length, tags)| {
        let cause = if tags {
            "Unicode tag characters outside a flag".to_owned()
        } else if length >= SUSPECT_RUN {
            format!("a run of {length} invisible characters")
        } else if bits >= SUSPECT_BITS_IN_A_FILE {
            "invisible characters are spread through the file".to_owned()
        } else {
            return None;
        };
        Some(Fault::new(rule!("verifier.hidden-characters"), range, cause))
    })
}
