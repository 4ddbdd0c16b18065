//! Lists of character codes: decimal, hex or binary, bare or in calls such as `chr(…)`.

use std::ops::Range;

use super::decoder::{Piece, as_text};
use super::scrambled::familiar_words;

const MIN_CODES: usize = 6;
const MAX_GAP_BYTES: usize = 32;
/// How far from a list the key that it is under is looked for.
const KEY_REACH: usize = 200;
/// In lower case, and without spaces.
const GAPS: &[&str] = &[
    "",
    ",",
    ":",
    ";",
    ")+chr(",
    "),chr(",
    ").chr(",
    ")&chr(",
    "+[char]",
    ",[char]",
    ")+string.fromcharcode(",
];

pub fn pieces(text: &str) -> impl Iterator<Item = Piece> {
    let mut numbers = numbers(text).peekable();
    let lists = std::iter::from_fn(move || {
        let first = numbers.next()?;
        let mut range = first;
        let mut count = 1;
        while let Some(next) = numbers.next_if(|next| is_gap(&text[range.end..next.start])) {
            (range.end, count) = (next.end, count + 1);
        }
        Some((range, count))
    });
    lists.filter(|&(_, count)| count >= MIN_CODES).filter_map(|(range, _)| read(text, range))
}

/// Words of two to eight hex digits, with at least one that is decimal.
fn numbers(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let digit = at + bytes[at..].iter().position(u8::is_ascii_digit)?;
            let is_word = |byte: &&u8| byte.is_ascii_alphanumeric();
            let start = digit - bytes[at..digit].iter().rev().take_while(is_word).count();
            at = digit + bytes[digit..].iter().take_while(is_word).count();
            let digits = text[start..at].trim_start_matches("0x");
            if (2..=8).contains(&digits.len())
                && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
            {
                return Some(start..at);
            }
            // Under a key, a code may have one digit.
            if at - start == 1 {
                return Some(start..at);
            }
        }
    })
}

fn is_gap(gap: &str) -> bool {
    let signs = || {
        gap.bytes().filter(|byte| !byte.is_ascii_whitespace()).map(|byte| byte.to_ascii_lowercase())
    };
    gap.len() <= MAX_GAP_BYTES && GAPS.iter().any(|known| signs().eq(known.bytes()))
}

fn read(text: &str, range: Range<usize>) -> Option<Piece> {
    let list = &text[range.clone()];
    let in_radix = |radix: u32| -> Option<Vec<u8>> {
        let code = |number: Range<usize>| match list[number.clone()].strip_prefix("0x") {
            Some(digits) => u8::from_str_radix(digits, 16).ok(),
            None => u8::from_str_radix(&list[number], radix).ok(),
        };
        numbers(list).map(code).collect()
    };
    let spelt = [10, 16, 8, 2].into_iter().filter_map(in_radix).find_map(|codes| {
        let keyed = key_near(text, &range).and_then(|key| {
            let plain = as_text(&codes.iter().map(|code| code ^ key).collect::<Vec<_>>())?;
            (familiar_words(&plain) > 0).then_some(("character codes under XOR", plain))
        });
        keyed.or_else(|| Some(("character codes", as_text(&codes).filter(|it| is_wordy(it))?)))
    });
    let (how, plain) = spelt?;
    let mut piece = Piece::hidden(range.clone(), how, plain);
    piece.quote = if text[..range.start].ends_with(['"', '\'']) { "" } else { "\"" };
    Some(piece)
}

/// Measurements also fall between 32 and 126, but seldom on the small letters.
fn is_wordy(text: &str) -> bool {
    let small = text.bytes().filter(u8::is_ascii_lowercase).count();
    small * 3 >= text.len() || familiar_words(text) > 0
}

fn key_near(text: &str, list: &Range<usize>) -> Option<u8> {
    let before = &text[text.ceil_char_boundary(list.start.saturating_sub(KEY_REACH))..list.start];
    let after = &text[list.end..text.floor_char_boundary(list.end + KEY_REACH)];
    // The nearest sign on each side, and on the list's own line before any other.
    let lead = before.rsplit('\n').next().unwrap_or_default();
    let rest = after.split('\n').next().unwrap_or_default();
    let signs = || ["^", "-bxor"].into_iter();
    let operands = [(rest, false), (lead, true), (after, false), (before, true)]
        .into_iter()
        .flat_map(|(side, last)| {
            signs().filter_map(
                move |sign| if last { side.rsplit_once(sign) } else { side.split_once(sign) },
            )
        });
    operands.map(|(_, operand)| operand.trim_start()).find_map(|operand| {
        let number = operand.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
        number
            .strip_prefix("0x")
            .map_or_else(|| number.parse().ok(), |hex| u8::from_str_radix(hex, 16).ok())
    })
}
