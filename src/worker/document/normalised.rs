//! The two normalised forms of a text that patterns run over, with the way back to the original.
//!
//! Both are folded, unescaped and in lower case, with single spaces.

use super::MappedText;
use super::fold::{fold, unescape};
use super::markdown::{is_fence, opens_block};
use super::sentences::{WIDE_STOP, ends_at};
use crate::worker::bytes::{ByteSet, lines_of};

/// Tags that can split a word without showing.
const INLINE_TAGS: &[&str] = &["b", "i", "u", "em", "strong", "span", "code", "mark", "wbr"];
const MAX_TAG_BYTES: usize = 100;

/// What one of the forms does to a line.
struct LineRules {
    /// Kept as they are, but for their case.
    ordinary: ByteSet,
    /// Gives the bytes to leave out at a place, from what lies before and after it.
    skip: fn(&str, &str) -> usize,
    /// What an apostrophe becomes. One that stays an apostrophe is dropped.
    quote: char,
}

static OF_LINES: LineRules = LineRules {
    ordinary: ByteSet::graphic_but(b"\"'\\&").set(b" ", true),
    skip: splice_length,
    quote: '"',
};
static OF_SENTENCES: LineRules = LineRules {
    ordinary: ByteSet::graphic_but(b"'\\&*`~_<").set(b" ", true),
    skip: markup_length,
    quote: '\'',
};

/// One logical line to a line: continuations are joined, as are strings split to hide a word,
/// and every quote is `"`.
pub fn lines(source: &str) -> MappedText {
    let mut writer = Writer::default();
    for (start, line) in lines_of(source) {
        let trimmed = line.trim_end();
        let continued = trimmed.strip_suffix('\\');
        writer.push_line(continued.unwrap_or(line), start, &OF_LINES);
        let in_table = trimmed.trim_start().starts_with('|');
        let left_open = !in_table && writer.0.text.trim_end_matches(' ').ends_with(['|', '(']);
        if continued.is_none() && !left_open {
            writer.end_line(start + line.len());
        }
    }
    writer.finish()
}

/// One sentence to a line: wraps are joined, and emphasis and apostrophes are gone.
pub fn sentences(source: &str, is_markdown: bool) -> MappedText {
    let mut writer = Writer::default();
    let mut after_blank = false;
    for (start, line) in lines_of(source) {
        let leader: &[char] = if is_markdown { &['>'] } else { &['#', '/', '*'] };
        let words = line.trim_start_matches(|c: char| c.is_whitespace() || leader.contains(&c));
        if words.is_empty() {
            after_blank = true;
            continue;
        }
        let start = start + line.len() - words.len();
        let new_paragraph = after_blank && !words.starts_with(char::is_lowercase);
        if new_paragraph || opens_block(words) {
            writer.end_line(start);
        }
        after_blank = false;

        let from = writer.0.text.len();
        writer.push_line(words, start, &OF_SENTENCES);
        let end = start + words.len();
        let closed = writer.0.text.ends_with([';', '{', '}', ')', ']', ':', '|', '"']);
        if closed || words.starts_with('#') || is_fence(words) {
            writer.end_line(end);
        } else if writer.0.text.ends_with(|c: char| c.is_ascii()) {
            // Chinese wraps with no space between its words.
            writer.push(' ', end);
        }
        writer.break_sentences(from);
    }
    writer.finish()
}

/// A word or phrase as both forms spell it, for comparing with them.
pub fn folded(text: &str) -> String {
    let mut plain = String::new();
    for c in text.chars() {
        if c.is_ascii() { plain.push(c) } else { fold(c, |c| plain.push(c)) }
    }
    plain.retain(|c| c != '\'');
    plain.make_ascii_lowercase();
    plain
}

#[derive(Default)]
struct Writer(MappedText);

impl Writer {
    fn finish(mut self) -> MappedText {
        self.0.text.make_ascii_lowercase();
        self.0
    }

    fn push_line(&mut self, line: &str, start: usize, rules: &LineRules) {
        let LineRules { ordinary, skip, quote } = rules;
        let mut at = 0;
        while let Some(c) = line[at..].chars().next() {
            let here = start + at;
            let rest = &line[at..];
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
        if rest.starts_with(' ')
            && matches!(self.0.text.as_bytes().last(), None | Some(b' ' | b'\n'))
        {
            return rest.bytes().take_while(|&byte| byte == b' ').count();
        }
        let mut last = 0;
        let goes_on = |&byte: &u8| {
            ordinary.has(byte) & ((byte != b' ') | (std::mem::replace(&mut last, byte) != b' '))
        };
        let length = rest.bytes().take_while(goes_on).count();
        self.0.push_copy(&rest[..length], source);
        length
    }

    fn push(&mut self, c: char, source: usize) {
        if c.is_ascii_whitespace() {
            if !matches!(self.0.text.as_bytes().last(), None | Some(b' ' | b'\n')) {
                self.append(' ', source);
            }
        } else if c != '\'' && !c.is_ascii_control() {
            self.append(c, source);
        }
    }

    fn append(&mut self, c: char, source: usize) {
        self.0.push_copy(c.encode_utf8(&mut [0; 4]), source);
    }

    fn end_line(&mut self, source: usize) {
        if self.0.text.ends_with(' ') {
            self.0.text.pop();
            self.0.text.push('\n');
        } else if !self.0.text.is_empty() && !self.0.text.ends_with('\n') {
            self.append('\n', source);
        }
    }

    /// Each replacement is as long as what it replaces, so the map to the source stays true.
    fn break_sentences(&mut self, mut from: usize) {
        if !self.0.text[from..].is_ascii() && self.0.text[from..].contains(WIDE_STOP) {
            let broken = self.0.text[from..].replace(WIDE_STOP, ".\n\n");
            self.0.text.replace_range(from.., &broken);
        }
        while let Some(mark) = memchr::memchr3(b'.', b'!', b'?', &self.0.text.as_bytes()[from..]) {
            from += mark + 1;
            if self.0.text[from..].starts_with(' ') && ends_at(&self.0.text, from - 1) {
                self.0.text.replace_range(from..=from, "\n");
            }
        }
    }
}

/// What joins the halves of `c""url` or `"cu" + "rl"`.
fn splice_length(before: &str, rest: &str) -> usize {
    let Some(inner) = rest.strip_prefix(['"', '\'']) else { return 0 };
    let added = inner.trim_start_matches(' ').strip_prefix('+');
    let next = added.map_or(inner, |added| added.trim_start_matches(' '));
    let Some(after) = next.strip_prefix(['"', '\'']) else { return 0 };
    let mid_word =
        before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
    if added.is_some() || mid_word { rest.len() - after.len() } else { 0 }
}

/// Markdown emphasis, or an inline HTML tag.
fn markup_length(before: &str, rest: &str) -> usize {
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
        let view = lines("C''URL  -s \\\n  'a' + 'b' |\n\n \\x73h\nnext\n");
        assert_eq!(view.text, "curl -s \"ab\" | sh\nnext\n");
    }

    #[test]
    fn table_rows_stay_apart() {
        assert_eq!(lines("| a |\n| b |\n").text, "| a |\n| b |\n");
    }

    #[test]
    fn prose_is_read_as_a_person_reads_it() {
        let source = "# Title\nDon’t **ｉg**n\u{200b}оr&#101;\n> _the_ <b>rest</b>. Next\n- item";
        assert_eq!(sentences(source, true).text, "# title\ndont ignore the rest.\nnext\n- item ");
    }

    #[test]
    fn a_match_maps_back_to_its_source() {
        let source = "é  é\n\n- **Ｗord** here";
        let view = sentences(source, true);
        let start = view.text.find("word").unwrap();
        assert_eq!(&source[view.source_range(&(start..start + 4))], "Ｗord");
    }
}
