//! Active content in Rich Text, which Word opens as such under any name.

use super::{Fault, members};

const OBJECT_WORDS: &[&str] = &["objdata", "objautlink", "objlink", "objocx", "objupdate"];
/// Only the start of a field says what it does.
const FIELD_BYTES: usize = 32;

pub fn active_content(text: &str) -> Option<Fault> {
    // Word asks for no more of `{\rtf1` than this.
    if !text.trim_start().starts_with("{\\rt") {
        return None;
    }
    let mut at = 0;
    let mut field = None::<String>;
    while at < text.len() {
        let (token, length) = token(&text[at..]);
        let cause = match (token, &mut field) {
            (Token::Word(word), _) if OBJECT_WORDS.contains(&word) => Some("an embedded object"),
            (Token::Word("template"), _) => Some("a template that is loaded from outside"),
            (Token::Word(word @ ("fldinst" | "fldrslt")), _) => {
                let ended = std::mem::replace(&mut field, (word == "fldinst").then(String::new));
                ended.as_deref().and_then(members::in_field)
            }
            (Token::Character(c), Some(code)) if code.len() < FIELD_BYTES => {
                let is_padding = code.is_empty() && (c.is_whitespace() || c == '"');
                code.extend((!is_padding).then_some(c));
                members::in_field(code).filter(|_| !c.is_ascii_alphabetic())
            }
            _ => None,
        };
        if let Some(cause) = cause {
            return Some(Fault::new(
                rule!("verifier.active-content"),
                at..at + 1,
                format!("it has {cause}"),
            ));
        }
        at += length;
    }
    None
}

enum Token<'a> {
    Word(&'a str),
    Character(char),
    /// A brace, a line end or a control symbol.
    Other,
}

/// The token that opens `text`, and the bytes that it takes.
fn token(text: &str) -> (Token<'_>, usize) {
    let first = text.chars().next().unwrap_or_default();
    let Some(rest) = text.strip_prefix('\\') else {
        let token = if "{}\r\n".contains(first) { Token::Other } else { Token::Character(first) };
        return (token, first.len_utf8());
    };
    let escaped = rest.strip_prefix('\'').and_then(|it| u8::from_str_radix(it.get(..2)?, 16).ok());
    if let Some(byte) = escaped {
        return (Token::Character(byte.into()), 4);
    }
    let (word, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_alphabetic).count());
    if word.is_empty() {
        return (Token::Other, 1 + rest.chars().next().map_or(0, char::len_utf8));
    }
    let digits = after.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'-').count();
    let (number, after) = after.split_at(digits);
    let length = 1 + word.len() + digits + usize::from(after.starts_with(' '));
    match number.parse().ok().and_then(char::from_u32).filter(|_| word == "u") {
        // With the stand-in that follows it for older readers.
        Some(c) => (Token::Character(c), length + usize::from(text[length..].starts_with('?'))),
        None => (Token::Word(word), length),
    }
}
