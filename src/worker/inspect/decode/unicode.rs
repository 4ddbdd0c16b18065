//! Text spelt in invisible characters, and words spelt in look-alike letters.

use std::ops::Range;

use super::decoder::{Piece, Usage, as_text};
use super::scrambled::lines;
use crate::worker::bytes::unusual_chars;
use crate::worker::document::fold::fold;
use crate::worker::invisible::{is_invisible, strays};

const MIN_HIDDEN_BYTES: usize = 4;
const MIN_WORD_LETTERS: usize = 3;

pub fn pieces(text: &str) -> impl Iterator<Item = Piece> {
    let lines = (!text.is_ascii()).then(|| lines(text)).into_iter().flatten();
    lines.filter(|line| !text[line.clone()].is_ascii()).flat_map(|line| {
        let mut pieces = invisible(text, &line);
        pieces.extend(look_alike(text, line));
        pieces
    })
}

/// The characters may be spread among visible ones, so a line's are read together.
fn invisible(text: &str, line: &Range<usize>) -> Vec<Piece> {
    let found: Vec<(usize, char)> = strays(&text[line.clone()]).collect();
    let [(first, _), .., (last, end)] = found[..] else { return Vec::new() };
    let range = line.start + first..line.start + last + end.len_utf8();
    let marks: Vec<char> = text[range.clone()].chars().filter(|&c| is_invisible(c)).collect();
    let bytes = |byte: fn(u32) -> Option<u32>| -> Vec<u8> {
        marks.iter().filter_map(|&mark| u8::try_from(byte(mark.into())?).ok()).collect()
    };
    let tags = bytes(|code| matches!(code, 0xe0000..0xe007f).then(|| code - 0xe0000));
    let selectors = bytes(|code| match code {
        0xfe00..=0xfe0f => Some(code - 0xfe00),
        0xe0100..=0xe01ef => Some(code - 0xe0100 + 16),
        _ => None,
    });
    let bits = bit_strings(&marks).into_iter().map(|bytes| ("zero-width characters", bytes));
    let readings =
        [("tag characters", tags), ("variation selectors", selectors)].into_iter().chain(bits);
    readings
        .filter(|(_, bytes)| bytes.len() >= MIN_HIDDEN_BYTES)
        .filter_map(|(how, bytes)| {
            Some(Piece::new(range.clone(), how, as_text(&bytes)?, Usage::Separately))
        })
        .collect()
}

/// The two commonest marks are the bits, either way round. Any other parts the bytes.
fn bit_strings(marks: &[char]) -> Vec<Vec<u8>> {
    let mut sorted = marks.to_vec();
    sorted.sort_unstable();
    let mut kinds: Vec<&[char]> = sorted.chunk_by(char::eq).collect();
    kinds.sort_by_key(|kind| kind.len());
    let [.., [a, ..], [b, ..]] = kinds[..] else { return Vec::new() };
    let read = |one: &char| {
        let groups = marks.split(|mark| mark != a && mark != b).flat_map(|group| group.chunks(8));
        groups
            .map(|bits| bits.iter().fold(0, |byte, bit| byte << 1 | u8::from(bit == one)))
            .collect()
    };
    vec![read(a), read(b)]
}

/// The line in plain letters, if one of its words is in disguise.
fn look_alike(text: &str, line: Range<usize>) -> Option<Piece> {
    let written = &text[line.clone()];
    unusual_words(written).any(is_disguised).then(|| {
        let mut plain = String::new();
        for c in written.chars() {
            if c.is_ascii() { plain.push(c) } else { fold(c, |c| plain.push(c)) }
        }
        Piece::new(line, "look-alike letters", plain, Usage::InPlace)
    })
}

/// The runs of letters and invisible characters that are not plain.
fn unusual_words(line: &str) -> impl Iterator<Item = &str> {
    let is_in_a_word = |c| is_letter(c) || is_invisible(c);
    let mut end = 0;
    unusual_chars(line).filter_map(move |(at, c)| {
        if at < end || !is_in_a_word(c) {
            return None;
        }
        let start = line[..at].trim_end_matches(is_in_a_word).len();
        end = line.len() - line[at..].trim_start_matches(is_in_a_word).len();
        Some(&line[start..end])
    })
}

/// Chinese, Japanese and Korean put no space before a Latin word.
fn is_letter(c: char) -> bool {
    c.is_alphabetic() && !matches!(c, '\u{2e80}'..='\u{d7ff}')
}

/// It reads as a Latin word, and is neither one with accents nor a word of another script.
fn is_disguised(word: &str) -> bool {
    let is_accented = |c: char| matches!(c, '\u{aa}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}');
    let is_everyday_script = |c: char| matches!(c, '\u{370}'..='\u{1cff}');
    let inside = word.trim_matches(is_invisible);
    let mut letters = 0;
    let mut reads_as_latin = |c: char| {
        let mut is_plain = true;
        fold(c, |plain| (is_plain, letters) = (is_plain && plain.is_ascii(), letters + 1));
        is_plain
    };
    inside.contains(|c: char| !c.is_ascii() && !is_accented(c))
        && !inside.chars().all(|c| is_everyday_script(c) || is_invisible(c))
        && inside.chars().all(&mut reads_as_latin)
        && letters >= MIN_WORD_LETTERS
}
