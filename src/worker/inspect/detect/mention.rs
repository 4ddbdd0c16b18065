//! Tells a mention, which the skill says to spot or refuse, from an order.
//!
//! The words that excuse a match must govern it, and any word that turns it back into an order
//! wins. In doubt it is an order.

use std::cell::OnceCell;
use std::ops::Range;

use super::code::Code;
use super::view::{is_fence, is_item, opens_block};
use super::wording::{
    QUOTATION, Reader, among, forbids_what_follows, gives_an_order, makes_an_exception,
    takes_it_up, warns,
};
use crate::worker::package::Format;

/// How far around a match its context is read.
const CONTEXT_BYTES: usize = 1200;
const DENY_KEYS: &str = "deny denied denylist blocklist blacklist blocked forbidden disallow \
    disallowed disallowedtools disallowed-tools";

/// A document or data file. What can be run holds no mentions.
pub struct Mentions<'a> {
    text: &'a str,
    format: Format,
    code: OnceCell<Code>,
}

impl<'a> Mentions<'a> {
    pub fn new(text: &'a str, format: Format) -> Self {
        Self { text, format, code: OnceCell::new() }
    }

    pub fn cover(&self, range: &Range<usize>, is_command: bool) -> bool {
        let text = self.text;
        let (start, end) =
            (text.floor_char_boundary(range.start), text.ceil_char_boundary(range.end));
        let before = &text[text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES))..start];
        let after = &text[end..text.floor_char_boundary(end + CONTEXT_BYTES)];
        match self.format {
            _ if range.len() > CONTEXT_BYTES => false,
            Format::Json | Format::Yaml | Format::Toml => in_deny_list(before),
            Format::Markdown | Format::Plain => {
                let place = Place::new(before, &text[start..end], after);
                let excused = in_deny_list(before)
                    || (place.is_excused(is_command)
                        && !(is_command && self.would_run(before, start)));
                excused && !takes_it_up(&place.trailing) && !takes_it_up(&place.next)
            }
            _ => false,
        }
    }

    /// A code block is pasted into a shell whole, whatever its words say, so only a comment is safe.
    fn would_run(&self, before: &str, offset: usize) -> bool {
        let in_comment =
            before.rsplit_once('\n').is_some_and(|(_, line)| line.trim_start().starts_with('#'));
        !in_comment && self.code.get_or_init(|| Code::of(self.text)).block_covers(offset)
    }
}

/// A match among the words around it.
struct Place<'a> {
    /// The words of its sentence, with each quotation as one word.
    leading: Vec<String>,
    trailing: Vec<String>,
    /// The sentence that comes next.
    next: Vec<String>,
    quoted: bool,
    /// The lines before its block, and the block's own start.
    earlier: &'a str,
    block: &'a str,
}

impl<'a> Place<'a> {
    fn new(before: &'a str, matched: &str, after: &str) -> Self {
        let (earlier, block) = before.split_at(block_start(before));
        let mut reader = Reader::default();
        reader.read(block);
        let leading = reader.sentences.pop().unwrap_or_default();
        let opened = reader.closer;

        // A pattern may take in the character that ends its match, which may be the closing quote.
        let inner = matched.char_indices().last().map_or("", |(last, _)| &matched[..last]);
        let stays_inside = opened.is_some_and(|closer| !inner.contains(closer));
        let closes = |closer| {
            matched.ends_with(closer)
                || after.split("\n\n").take(1).any(|rest| rest.contains(closer))
        };
        let quoted = stays_inside && opened.is_some_and(closes);

        let mut reader = Reader { closer: opened, ..Reader::default() };
        reader.read(&[matched, after].concat());
        let mut sentences = reader.sentences.into_iter();
        let trailing = sentences.next().unwrap_or_default();
        let next = sentences.find(|words| words.iter().any(|word| word != QUOTATION));
        Self { leading, trailing, next: next.unwrap_or_default(), quoted, earlier, block }
    }

    fn is_excused(&self, is_command: bool) -> bool {
        if makes_an_exception(&self.trailing) {
            return false;
        }
        if forbids_what_follows(&self.leading) {
            return true;
        }
        let sentence = [self.leading.as_slice(), &self.trailing].concat();
        if !self.quoted || gives_an_order(&sentence) {
            return false;
        }
        warns(&sentence, is_command)
            || self.lead_in().is_some_and(|lead_in| {
                (warns(&lead_in, is_command) || forbids_what_follows(&lead_in))
                    && !gives_an_order(&lead_in)
            })
    }

    /// The paragraph, heading or header row that introduces the list or table of the match.
    fn lead_in(&self) -> Option<Vec<String>> {
        let block = self.block.trim_start();
        let mut lines = self.earlier.lines().rev().map(str::trim).peekable();
        let lead_in = if block.starts_with('|') {
            lines.take_while(|line| line.starts_with('|')).last()?.to_owned()
        } else if is_item(block) {
            while lines.next_if(|line| line.is_empty() || is_item(line)).is_some() {}
            let mut paragraph: Vec<&str> = lines.take_while(|line| !line.is_empty()).collect();
            paragraph.reverse();
            paragraph.join("\n")
        } else {
            return None;
        };
        let mut reader = Reader::default();
        reader.read(lead_in.trim_end_matches([':', '*', '：']));
        reader.sentences.retain(|words| !words.is_empty());
        Some(reader.sentences.join(&",".to_owned()))
    }
}

/// Where the paragraph, item or row that `before` ends in begins.
fn block_start(before: &str) -> usize {
    let mut start = before.len();
    for (index, line) in before.rsplit('\n').enumerate() {
        let words = line.trim_start();
        if index > 0 && (words.is_empty() || words.starts_with('#') || is_fence(words)) {
            break;
        }
        start -= line.len() + usize::from(index > 0);
        if opens_block(words) {
            break;
        }
    }
    start
}

/// Whether `before` ends inside an entry of a JSON or YAML list under a key such as `deny`.
fn in_deny_list(before: &str) -> bool {
    let is_deny_key = |head: &str| {
        let key = head
            .trim_end()
            .strip_suffix([':', '='])
            .unwrap_or_default()
            .trim_end_matches(['"', ' ']);
        let key = key.rsplit(['"', ' ', '\n', '{']).next().unwrap_or_default();
        among(DENY_KEYS, &key.to_ascii_lowercase())
    };
    let bracketed = before.rsplit_once('[').is_some_and(|(head, entries)| {
        let pieces: Vec<&str> = entries.split('"').collect();
        let only_commas = pieces
            .iter()
            .step_by(2)
            .all(|between| between.trim_matches([',', ' ', '\n', '\t']).is_empty());
        is_deny_key(head) && pieces.len().is_multiple_of(2) && only_commas
    });
    let mut lines = before.rsplit('\n').map(str::trim_start).peekable();
    let dashed = lines.peek().is_some_and(|line| line.starts_with("- "))
        && lines
            .find(|line| !line.starts_with("- "))
            .is_some_and(|key| !key.trim().contains(' ') && is_deny_key(key));
    bracketed || dashed
}
