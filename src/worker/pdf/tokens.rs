//! Strings and words with their places. Any bytes make tokens, as they do for a lenient reader.

use std::ops::Range;

#[derive(PartialEq)]
pub enum Token<'a> {
    String(Vec<u8>),
    /// A name, number, keyword or bracket, or `%` for a whole comment.
    Word(&'a [u8]),
}

pub fn is_space(byte: u8) -> bool {
    byte == 0 || byte.is_ascii_whitespace()
}

pub fn tokens(bytes: &[u8]) -> impl Iterator<Item = (Token<'_>, Range<usize>)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&byte| !is_space(byte))?;
        let rest = &bytes[start..];
        let until = |ends: fn(&u8) -> bool| {
            rest.iter().skip(1).position(ends).map_or(rest.len(), |at| at + 1)
        };
        let (token, length) = match rest {
            [b'(', inside @ ..] => {
                let (string, length) = literal(inside);
                (Token::String(string), length + 1)
            }
            [b'<', b'<', ..] | [b'>', b'>', ..] => (Token::Word(&rest[..2]), 2),
            [b'<', ..] => {
                let length = until(|&byte| byte == b'>');
                let mut digits: Vec<u8> =
                    rest[..length].iter().copied().filter(u8::is_ascii_hexdigit).collect();
                digits.resize(digits.len().next_multiple_of(2), b'0');
                (Token::String(hex::decode(digits).unwrap_or_default()), length + 1)
            }
            [b'%', ..] => (Token::Word(b"%"), until(|byte| b"\r\n".contains(byte))),
            [b'[' | b']', ..] => (Token::Word(&rest[..1]), 1),
            _ => {
                let length = until(|&byte| is_space(byte) || b"()<>[]/%".contains(&byte));
                (Token::Word(&rest[..length]), length)
            }
        };
        end = bytes.len().min(start + length);
        Some((token, start..end))
    })
}

/// A string from after its opening bracket, and the bytes that it takes.
fn literal(inside: &[u8]) -> (Vec<u8>, usize) {
    let mut string = Vec::new();
    let mut depth = 0_usize;
    let mut at = 0;
    while let Some(&byte) = inside.get(at) {
        at += 1;
        match byte {
            b')' if depth == 0 => break,
            b'\\' => {
                let octal =
                    inside[at..].iter().take(3).take_while(|digit| matches!(digit, b'0'..=b'7'));
                let (code, digits) =
                    octal.fold((0_u8, 0), |(code, n), digit| (code << 3 | (digit - b'0'), n + 1));
                string.extend(match inside.get(at) {
                    _ if digits > 0 => Some(code),
                    Some(b'n') => Some(b'\n'),
                    Some(b'r') => Some(b'\r'),
                    Some(b't') => Some(b'\t'),
                    Some(b'\n' | b'\r') | None => None,
                    Some(&other) => Some(other),
                });
                at += digits.max(1);
            }
            _ => {
                depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
                string.push(byte);
            }
        }
    }
    (string, at)
}
