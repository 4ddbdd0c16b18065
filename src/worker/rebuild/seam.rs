//! Where something is taken out, the text on its two sides meets. It must not read as syntax
//! that the original did not have.

use std::borrow::Cow;

use super::Removed;
use crate::skill::Carrier;
use crate::worker::invisible::{self, is_invisible};

/// Stays where invisible characters kept syntax apart, as they do in an escaped fence.
const SPACER: char = '\u{200b}';
/// How far a seam looks back, in bytes, and ahead, in characters.
const BEHIND: usize = 64;
const AHEAD: usize = 8;

pub struct Seam<'a> {
    /// The end of the line so far.
    line: &'a str,
    opens_file: bool,
    ahead: String,
}

impl<'a> Seam<'a> {
    pub fn between(left: &'a str, right: &str) -> Self {
        let near = &left[left.ceil_char_boundary(left.len().saturating_sub(BEHIND))..];
        Self {
            line: near.rsplit('\n').next().unwrap_or_default(),
            opens_file: near.len() == left.len() && !near.contains('\n'),
            ahead: right.chars().filter(|&c| !is_invisible(c)).take(AHEAD).collect(),
        }
    }

    pub fn last(&self) -> char {
        self.line.chars().next_back().unwrap_or('\n')
    }

    pub fn next(&self) -> char {
        self.ahead.chars().next().unwrap_or('\n')
    }

    /// A tag, a comment, an attachment, a placeholder, a link, a fence, a command or a shebang.
    pub fn makes_syntax(&self) -> bool {
        let pair = [self.last(), self.next()];
        matches!(pair, ['`', '`'] | ['~', '~'] | [']', '('] | ['!', '[' | '`'])
            || self.splits_a_tag()
            || self.makes_an_attachment()
            || self.splits_a_placeholder()
            || self.makes_a_fence()
            || (self.opens_file && self.line.len() < 2 && self.joined().starts_with("#!"))
    }

    pub fn splits_a_tag(&self) -> bool {
        let in_name = |c: char| c.is_ascii_alphanumeric() || "!/?|-_[".contains(c);
        let opens = |c: char| c.is_ascii_alphabetic() || "!/?|".contains(c);
        self.line.rsplit_once('<').is_some_and(|(_, name)| match name {
            "" => opens(self.next()),
            _ => {
                name.starts_with(opens)
                    && name.chars().all(in_name)
                    && (in_name(self.next()) || self.next() == '>')
            }
        })
    }

    fn makes_crlf(&self) -> bool {
        (self.last(), self.next()) == ('\r', '\n')
    }

    fn makes_an_attachment(&self) -> bool {
        let word = self.line.rsplit(char::is_whitespace).next().unwrap_or_default();
        let in_path = self.next().is_alphanumeric() || "./~$_\"\\".contains(self.next());
        (word.is_empty() && self.next() == '@')
            || ((word.starts_with('@') || word.ends_with('@')) && in_path)
    }

    fn splits_a_placeholder(&self) -> bool {
        let in_name = |c: char| c.is_ascii_alphabetic() || c == '_';
        self.line.trim_end_matches(in_name).ends_with(['$', '{'])
            && (in_name(self.next()) || matches!(self.next(), '(' | '{' | '}'))
    }

    fn makes_a_fence(&self) -> bool {
        let is_fence = |text: &str| text.starts_with("```") || text.starts_with("~~~");
        let opening =
            self.line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-*+.)".contains(c));
        let ahead = self.ahead.trim_start_matches([' ', '\t']);
        (opening.is_empty() && is_fence(ahead)) || (is_fence(opening) && ahead.starts_with('!'))
    }

    fn joined(&self) -> String {
        format!("{}{}", self.line, self.ahead)
    }
}

/// Running text without its stray invisible characters. A word that they split is whole again,
/// as every reader saw it.
pub fn visible_prose<'a>(text: &'a str, removed: Removed) -> Cow<'a, str> {
    visible(text, removed, |seam, _| (seam.makes_syntax() || seam.makes_crlf()).then_some(SPACER))
}

/// The same for code and data, where an invisible character is part of the token that it touches.
pub fn visible_code<'a>(text: &'a str, removed: Removed) -> Cow<'a, str> {
    visible(text, removed, |seam, run| {
        let touches = seam.last().is_ascii_graphic() || seam.next().is_ascii_graphic();
        let usual = ['\u{ad}', '\u{200c}', '\u{200d}', '\u{2060}', '\u{fe0f}', '\u{feff}'];
        (touches || seam.makes_crlf())
            .then(|| run.parse().ok().filter(|only| usual.contains(only)).unwrap_or(SPACER))
    })
}

/// `stays` gives what is left of each run of strays.
fn visible<'a>(
    text: &'a str,
    removed: Removed,
    stays: fn(&Seam, &str) -> Option<char>,
) -> Cow<'a, str> {
    let mut strays = invisible::strays(text).peekable();
    let mut kept = String::new();
    let mut from = 0;
    while let Some((start, first)) = strays.next() {
        let mut end = start + first.len_utf8();
        while let Some((_, c)) = strays.next_if(|&(at, _)| at == end) {
            end += c.len_utf8();
        }
        kept.push_str(&text[from..start]);
        let left = stays(&Seam::between(&kept, &text[end..]), &text[start..end]);
        kept.extend(left);
        from = end;
    }
    if from == 0 {
        return text.into();
    }
    kept.push_str(&text[from..]);
    let lines = text.lines().zip(kept.lines().chain(std::iter::repeat("")));
    for (old, _) in lines.filter(|(old, new)| old != new) {
        removed(Carrier::InvisibleCharacters, old);
    }
    kept.into()
}
