//! Quoted strings, and those that code puts together from pieces.

use std::ops::Range;

use super::decoder::{Piece, Usage};
use crate::worker::bytes::has;

const MAX_GAP_BYTES: usize = 40;
/// How far from a list of strings the call that joins it may stand.
const JOIN_REACH: usize = 24;

/// The inside of each string that opens and closes on one line.
pub fn literals(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let open = at + memchr::memchr3(b'"', b'\'', b'\\', bytes.get(at..)?)?;
            at = open + if bytes[open] == b'\\' { 2 } else { 1 };
            if bytes[open] != b'\\'
                && let Some(close) = closing(bytes, open)
            {
                at = close + 1;
                return Some(open + 1..close);
            }
        }
    })
}

fn closing(bytes: &[u8], open: usize) -> Option<usize> {
    let mut at = open + 1;
    loop {
        at += memchr::memchr3(bytes[open], b'\n', b'\\', bytes.get(at..)?)?;
        match bytes[at] {
            b'\n' => return None,
            b'\\' => at += 2,
            _ => return Some(at),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Added,
    Listed,
}

pub fn joined(text: &str) -> impl Iterator<Item = Piece> {
    let mut literals = literals(text).peekable();
    let chains = std::iter::from_fn(move || {
        let mut chain = Vec::new();
        let mut kind = None;
        let mut last = literals.next()?;
        while let Some(next) = literals.peek() {
            let this = link(&text[last.end + 1..next.start - 1]);
            if this.is_none() || kind.is_some_and(|kind| Some(kind) != this) {
                break;
            }
            kind = this;
            chain.push(std::mem::replace(&mut last, literals.next()?));
        }
        chain.extend(kind.map(|_| last));
        Some((chain, kind))
    });
    chains.filter_map(|(chain, kind)| {
        let range = chain.first()?.start..chain.last()?.end;
        let separator = if kind? == Link::Listed { joiner(text, &range)? } else { "" };
        let parts: Vec<&str> = chain.into_iter().map(|part| &text[part]).collect();
        // Honest code breaks a long string between its words.
        let is_cut = |pair: &[&str]| {
            pair[0].ends_with(|c: char| !c.is_whitespace() && c != '>')
                && !pair[0].ends_with("\\n")
                && pair[1].starts_with(|c: char| !c.is_whitespace() && c != '\\')
                && (pair[0].ends_with(char::is_alphanumeric)
                    || pair[1].starts_with(char::is_alphanumeric))
        };
        // The closing quote is kept, so it must be the one that opened.
        let quote = &text[range.start - 1..range.start];
        let whole = parts.join(separator) + quote;
        let piece = || {
            let mut piece =
                Piece::new(range.start..range.end + 1, "strings joined", whole, Usage::InPlace);
            piece.is_a_plain_sum = kind == Some(Link::Added) && !text[range].contains("\\\n");
            piece
        };
        parts.windows(2).any(is_cut).then(piece)
    })
}

fn link(gap: &str) -> Option<Link> {
    if gap.len() > MAX_GAP_BYTES {
        return None;
    }
    match gap.trim_matches(|c: char| c.is_whitespace() || c == '\\') {
        "+" | "." | ".." => Some(Link::Added),
        "" if gap.is_empty() || gap.contains('\n') => Some(Link::Added),
        "," => Some(Link::Listed),
        _ => None,
    }
}

/// What the call beside a list joins it with, if that is nothing or a space.
fn joiner(text: &str, list: &Range<usize>) -> Option<&'static str> {
    let before = &text[text.ceil_char_boundary(list.start.saturating_sub(JOIN_REACH))..list.start];
    let after = &text[list.end..text.floor_char_boundary(list.end + JOIN_REACH)];
    if !has(before, b"join") && !has(after, b"join") {
        return None;
    }
    let near = format!("{before}…{after}").replace('\'', "\"");
    let calls = |calls: &[&str]| calls.iter().any(|call| near.contains(call));
    if calls(&["\" \".join", "join(\" \")", "-join \" \""]) {
        Some(" ")
    } else {
        calls(&["\"\".join", "join(\"\")", "-join \"\"", "-join (", "-join @("]).then_some("")
    }
}
