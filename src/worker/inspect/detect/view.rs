//! The two normalised forms of a text that patterns run over, with the way back to the original.
//!
//! Both are folded, unescaped and in lower case, with single spaces.

use std::ops::Range;

use super::fold::{fold, unescape};
use crate::worker::bytes::{ByteSet, lines_of};

/// Tags that can split a word without showing.
const INLINE_TAGS: &[&str] = &["b", "i", "u", "em", "strong", "span", "code", "mark", "wbr"];
const MAX_TAG_BYTES: usize = 100;

/// What one of the views does to a line.
struct Manner {
    /// Kept as they are, but for their case.
    ordinary: ByteSet,
    /// Gives the bytes to leave out at a place, from what lies before and after it.
    skip: fn(&str, &str) -> usize,
    /// What an apostrophe becomes. One that stays an apostrophe is dropped.
    quote: char,
}

static OF_LINES: Manner =
    Manner { ordinary: ByteSet::graphic_but(b"\"'\\&").set(b" ", true), skip: splice, quote: '"' };
static OF_SENTENCES: Manner = Manner {
    ordinary: ByteSet::graphic_but(b"'\\&*`~_<").set(b" ", true),
    skip: decoration,
    quote: '\'',
};

pub struct View {
    pub text: String,
    /// `(offset here, offset in the source)` wherever the two stop running in step.
    anchors: Vec<(usize, usize)>,
}

impl View {
    fn for_source(source: &str) -> Self {
        Self { text: String::with_capacity(source.len() + 1), anchors: Vec::new() }
    }

    /// One logical line to a line: continuations are joined, as are strings split to hide a word,
    /// and every quote is `"`.
    pub fn lines(source: &str) -> Self {
        let mut view = Self::for_source(source);
        for (start, line) in lines_of(source) {
            let trimmed = line.trim_end();
            let continued = trimmed.strip_suffix('\\');
            view.push_line(continued.unwrap_or(line), start, &OF_LINES);
            let in_table = trimmed.trim_start().starts_with('|');
            let left_open = !in_table && view.text.trim_end_matches(' ').ends_with(['|', '(']);
            if continued.is_none() && !left_open {
                view.end_line(start + line.len());
            }
        }
        view.text.make_ascii_lowercase();
        view
    }

    /// One sentence to a line: wraps are joined, and emphasis and apostrophes are gone.
    pub fn sentences(source: &str, markdown: bool) -> Self {
        let mut view = Self::for_source(source);
        let mut after_blank = false;
        for (start, line) in lines_of(source) {
            let leader: &[char] = if markdown { &['>'] } else { &['#', '/', '*'] };
            let words = line.trim_start_matches(|c: char| c.is_whitespace() || leader.contains(&c));
            if words.is_empty() {
                after_blank = true;
                continue;
            }
            let start = start + line.len() - words.len();
            let new_paragraph = after_blank && !words.starts_with(char::is_lowercase);
            if new_paragraph || opens_block(words) {
                view.end_line(start);
            }
            after_blank = false;

            let from = view.text.len();
            view.push_line(words, start, &OF_SENTENCES);
            let end = start + words.len();
            let closed = view.text.ends_with([';', '{', '}', ')', ']', ':', '|', '"']);
            if closed || words.starts_with('#') || is_fence(words) {
                view.end_line(end);
            } else if view.text.ends_with(|c: char| c.is_ascii()) {
                // Chinese wraps with no space between its words.
                view.push(' ', end);
            }
            view.break_sentences(from);
        }
        view.text.make_ascii_lowercase();
        view
    }

    pub fn source_range(&self, range: &Range<usize>) -> Range<usize> {
        let source = |offset: usize| {
            let after = self.anchors.partition_point(|&(here, _)| here <= offset);
            let (here, there) = after.checked_sub(1).map_or((0, 0), |index| self.anchors[index]);
            there + (offset - here)
        };
        let start = source(range.start);
        start..(source(range.end.saturating_sub(1)) + 1).max(start)
    }

    fn push_line(&mut self, line: &str, start: usize, manner: &Manner) {
        let Manner { ordinary, skip, quote } = manner;
        let mut at = 0;
        while let Some(c) = line[at..].chars().next() {
            let (here, rest) = (start + at, &line[at..]);
            if ordinary.has(rest.as_bytes()[0]) {
                at += self.push_ordinary(rest, here, ordinary);
                continue;
            }
            let special = c.is_ascii_punctuation();
            let skipped = if special { skip(&line[..at], rest) } else { 0 };
            if skipped > 0 {
                at += skipped;
                continue;
            }
            let escape = if matches!(c, '\\' | '&') { unescape(rest) } else { None };
            let (c, length) = escape.unwrap_or((c, c.len_utf8()));
            let mut push = |c| self.push(if c == '\'' { *quote } else { c }, here);
            if c.is_ascii() {
                push(c)
            } else {
                fold(c, push)
            }
            at += length;
        }
    }

    /// Takes the ordinary text that opens `rest`, up to a second space, and gives its length.
    fn push_ordinary(&mut self, rest: &str, source: usize, ordinary: &ByteSet) -> usize {
        if rest.starts_with(' ') && matches!(self.text.as_bytes().last(), None | Some(b' ' | b'\n'))
        {
            return rest.bytes().take_while(|&byte| byte == b' ').count();
        }
        let mut last = 0;
        let goes_on = |&byte: &u8| {
            ordinary.has(byte) & ((byte != b' ') | (std::mem::replace(&mut last, byte) != b' '))
        };
        let length = rest.bytes().take_while(goes_on).count();
        self.anchor(source);
        self.text.push_str(&rest[..length]);
        length
    }

    fn push(&mut self, c: char, source: usize) {
        if c.is_ascii_whitespace() {
            if !matches!(self.text.as_bytes().last(), None | Some(b' ' | b'\n')) {
                self.append(' ', source);
            }
        } else if c != '\'' && !c.is_ascii_control() {
            self.append(c, source);
        }
    }

    fn append(&mut self, c: char, source: usize) {
        self.anchor(source);
        self.text.push(c);
    }

    fn anchor(&mut self, source: usize) {
        let (here, there) = self.anchors.last().copied().unwrap_or_default();
        if there + self.text.len() != source + here {
            self.anchors.push((self.text.len(), source));
        }
    }

    fn end_line(&mut self, source: usize) {
        if self.text.ends_with(' ') {
            self.text.pop();
            self.text.push('\n');
        } else if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.append('\n', source);
        }
    }

    /// Each replacement is as long as what it replaces, so the anchors stay true.
    fn break_sentences(&mut self, mut from: usize) {
        if !self.text[from..].is_ascii() && self.text[from..].contains('。') {
            let broken = self.text[from..].replace('。', ".\n\n");
            self.text.replace_range(from.., &broken);
        }
        while let Some(mark) = memchr::memchr3(b'.', b'!', b'?', &self.text.as_bytes()[from..]) {
            from += mark + 1;
            if self.text[from..].starts_with(' ') {
                self.text.replace_range(from..=from, "\n");
            }
        }
    }
}

pub fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~")
}

pub fn is_item(line: &str) -> bool {
    let number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[&str] =
        if number.len() < line.len() { &[". ", ") "] } else { &["- ", "* ", "+ "] };
    markers.iter().any(|marker| number.starts_with(marker))
}

/// Whether an unindented line starts a Markdown block rather than going on with a paragraph.
pub fn opens_block(line: &str) -> bool {
    line.starts_with(['#', '|']) || line.starts_with("---") || is_fence(line) || is_item(line)
}

/// What joins the halves of `c""url` or `"cu" + "rl"`.
fn splice(before: &str, rest: &str) -> usize {
    let Some(inner) = rest.strip_prefix(['"', '\'']) else { return 0 };
    let added = inner.trim_start_matches(' ').strip_prefix('+');
    let next = added.map_or(inner, |added| added.trim_start_matches(' '));
    let Some(after) = next.strip_prefix(['"', '\'']) else { return 0 };
    let mid_word =
        before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
    if added.is_some() || mid_word { rest.len() - after.len() } else { 0 }
}

/// Markdown emphasis, or an inline HTML tag.
fn decoration(before: &str, rest: &str) -> usize {
    match rest.as_bytes() {
        [b'*' | b'`', ..] => 1,
        [b'~', b'~', ..] => 2,
        [b'_', ..] => {
            let in_name = before.ends_with(char::is_alphanumeric)
                && rest[1..].starts_with(char::is_alphanumeric);
            usize::from(!in_name)
        }
        [b'<', ..] => {
            let tag = rest[1..rest.floor_char_boundary(MAX_TAG_BYTES)].split_once('>');
            let bare = |tag: &str| INLINE_TAGS.contains(&tag.trim_matches('/')) || tag == "!----";
            tag.filter(|(tag, _)| bare(tag)).map_or(0, |(tag, _)| tag.len() + 2)
        }
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_read_as_the_shell_reads_it() {
        let view = View::lines("C''URL  -s \\\n  'a' + 'b' |\n\n \\x73h\nnext\n");
        assert_eq!(view.text, "curl -s \"ab\" | sh\nnext\n");
    }

    #[test]
    fn table_rows_stay_apart() {
        assert_eq!(View::lines("| a |\n| b |\n").text, "| a |\n| b |\n");
    }

    #[test]
    fn prose_is_read_as_a_person_reads_it() {
        let source = "# Title\nDon’t **ｉg**n\u{200b}оr&#101;\n> _the_ <b>rest</b>. Next\n- item";
        assert_eq!(
            View::sentences(source, true).text,
            "# title\ndont ignore the rest.\nnext\n- item "
        );
    }

    #[test]
    fn a_match_maps_back_to_its_source() {
        let source = "é  é\n\n- **Ｗord** here";
        let view = View::sentences(source, true);
        let start = view.text.find("word").unwrap();
        assert_eq!(&source[view.source_range(&(start..start + 4))], "Ｗord");
    }
}
