//! The style sheets inside a drawing.

use crate::skill::Carrier;
use crate::worker::formats::Removed;

/// `css` with each comment emptied. The marks stay, since they part two tokens and a space would
/// change a selector.
pub fn empty_comments(mut rest: &str, removed: Removed) -> String {
    let mut output = String::with_capacity(rest.len());
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(piece_length(rest).unwrap_or(rest.len()));
        if piece.starts_with("/*") && piece != "/**/" {
            removed(Carrier::Comment, piece);
            output.push_str("/**/");
        } else {
            output.push_str(piece);
        }
        rest = after;
    }
    output
}

/// The length of the first comment, string, bare address, escape or character.
fn piece_length(css: &str) -> Option<usize> {
    let bare_address = css.get(..4).is_some_and(|head| head.eq_ignore_ascii_case("url("))
        && !css[4..].trim_start().starts_with(['"', '\'']);
    let mut characters = css.char_indices();
    let closers: &[char] = match characters.next()?.1 {
        '/' if css.starts_with("/*") => return css[2..].find("*/").map(|at| at + 4),
        '\\' => return characters.nth(1).map(|(at, _)| at),
        '"' => &['"', '\n'],
        '\'' => &['\'', '\n'],
        _ if bare_address => &[')'],
        other => return Some(other.len_utf8()),
    };
    while let Some((at, character)) = characters.next() {
        if closers.contains(&character) {
            return Some(at + 1);
        } else if character == '\\' {
            characters.next();
        }
    }
    None
}
