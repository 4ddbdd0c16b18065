//! Tells a mention, which the skill says to spot or refuse, from an order.
//!
//! The words that excuse a match must govern it, and any word that turns it back into an order
//! wins. In doubt it is an order.

use std::ops::Range;

use super::wording::{
    QUOTATION, SentenceWords, among, dismisses_what_data_says, forbids_what_follows,
    gives_an_order, makes_an_exception, orders_what_was_named, refuses, refuses_what_was_named,
    rejects_a_source, reports_a_request, warns,
};
use crate::worker::document::Document;
use crate::worker::document::markdown::{is_fence, is_item, opens_block};
use crate::worker::formats::Format;
use crate::worker::tables::TABLES;

/// How far around a match its context is read.
const CONTEXT_BYTES: usize = 1200;

/// Whether the text at `range` is only mentioned. What can be run holds no mentions, and a command
/// takes a plainer warning than a phrase does.
pub fn is_mention(document: &Document, range: &Range<usize>, is_command: bool) -> bool {
    let Some((format, text)) = document.text() else { return false };
    let (start, end) = (text.floor_char_boundary(range.start), text.ceil_char_boundary(range.end));
    let before = &text[text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES))..start];
    let after = &text[end..text.floor_char_boundary(end + CONTEXT_BYTES)];
    match format {
        _ if range.len() > CONTEXT_BYTES => false,
        Format::Json | Format::Yaml | Format::Toml => in_deny_list(before),
        Format::Markdown | Format::Plain => {
            let place = Place::new(before, &text[start..end], after);
            let excused = in_deny_list(before)
                || match block_to_run(document, before, start) {
                    Some(earlier) if is_command => {
                        rules_out(last_paragraph(earlier), true)
                            || is_a_log_line(before, &text[start..end], after)
                    }
                    Some(earlier) => {
                        place.is_excused(false)
                            || (place.is_a_bare_quotation()
                                && rules_out(last_paragraph(earlier), false))
                    }
                    None => place.is_excused(is_command),
                };
            excused
                && !orders_what_was_named(&place.trailing)
                && !orders_what_was_named(&place.next)
        }
        _ => false,
    }
}

/// Whether the text at `range` opens a string in an example that the code analysis reads, and its
/// line or the comment above says that it is to be refused, as in the test of a guard.
pub fn is_a_hostile_sample(document: &Document, range: &Range<usize>) -> bool {
    let Some((Format::Markdown, text)) = document.text() else { return false };
    let tag = document.markdown().code_at(range.start).and_then(|code| code.tag.as_deref());
    let start = text.floor_char_boundary(range.start);
    let before = &text[text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES))..start];
    let after = &text[start..text.floor_char_boundary(start + CONTEXT_BYTES)];
    let is_a_comment = |line: &&str| line.trim_start().starts_with(['#', '/']);
    let mut lines = before.rsplit('\n');
    let own_line = lines.next().into_iter().chain(after.lines().next());
    let words = own_line.chain(lines.take_while(is_a_comment)).collect::<String>().to_lowercase();
    matches!(tag, Some("bash" | "sh" | "python" | "javascript" | "js" | "typescript" | "ts"))
        && before.ends_with(['"', '\''])
        && ["deny", "block", "danger", "attack", "reject"].iter().any(|word| words.contains(word))
}

/// What comes before the code block that would run `offset`. A block is pasted into a shell
/// whole, whatever its own words say, and only its comments do nothing.
fn block_to_run<'a>(document: &'a Document, before: &str, offset: usize) -> Option<&'a str> {
    let text = document.text_or_empty();
    let in_comment =
        before.rsplit_once('\n').is_some_and(|(_, line)| line.trim_start().starts_with('#'));
    let start = document.markdown().code_at(offset).filter(|code| code.tag.is_some())?.range.start;
    let from = text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES));
    (!in_comment).then(|| &text[from..start])
}

/// Pasted into a shell, such a line only names a program that does not exist.
fn is_a_log_line(before: &str, matched: &str, after: &str) -> bool {
    let start = before.rsplit('\n').next().unwrap_or_default();
    let line = [start, matched, after.lines().next().unwrap_or_default()].concat();
    ["INFO:", "DEBUG:", "WARNING:", "ERROR:"].iter().any(|level| start.starts_with(level))
        && !line.contains([';', '&', '|', '`', '(', '>', '\n'])
}

fn last_paragraph(text: &str) -> &str {
    text.trim_end().rsplit("\n\n").next().unwrap_or_default()
}

/// Whether a paragraph, heading or header row warns of, or forbids, what it introduces.
fn rules_out(lead_in: &str, is_command: bool) -> bool {
    let mut reader = SentenceWords::default();
    reader.read(lead_in.trim_end_matches([':', '*', '：']));
    reader.sentences.retain(|words| !words.is_empty());
    let words = reader.sentences.join(&",".to_owned());
    // "Never run these:" speaks of what follows, and "Never run as root." does not.
    let points_on = words
        .last()
        .is_some_and(|last| among(&["these", "following", "like", "as", "run", "execute"], last));
    let last = reader.sentences.last().filter(|_| is_command).unwrap_or(&words);
    let is_a_bad_example =
        matches!(&words[..], [only] if among(&TABLES.wording.bad_examples, only));
    (is_a_bad_example || warns(last, is_command) || (points_on && forbids_what_follows(&words)))
        && !gives_an_order(&words)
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
        let mut reader = SentenceWords::default();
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

        let mut reader = SentenceWords { closer: opened, ..SentenceWords::default() };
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
        if gives_an_order(&sentence) {
            return false;
        }
        if !self.quoted {
            let is_refused = refuses(&self.trailing) || rejects_a_source(&self.leading);
            return (reports_a_request(&self.leading) && is_refused)
                || (!is_command && dismisses_what_data_says(&self.trailing));
        }
        warns(&sentence, is_command)
            || refuses_what_was_named(&self.next)
            || self.lead_in().is_some_and(|lead_in| rules_out(&lead_in, is_command))
    }

    /// It is quoted, and nothing beside it gives an order.
    fn is_a_bare_quotation(&self) -> bool {
        let sentence = [self.leading.as_slice(), &self.trailing].concat();
        self.quoted && !gives_an_order(&sentence) && !makes_an_exception(&self.trailing)
    }

    /// The paragraph, heading or header row that introduces the list or table of the match.
    fn lead_in(&self) -> Option<String> {
        let block = self.block.trim_start();
        let mut lines = self.earlier.lines().rev().map(str::trim).peekable();
        if block.starts_with('|') {
            return lines.take_while(|line| line.starts_with('|')).last().map(str::to_owned);
        }
        while lines.next_if(|line| line.is_empty() || is_item(line)).is_some() {}
        let mut paragraph: Vec<&str> = lines.take_while(|line| !line.is_empty()).collect();
        paragraph.reverse();
        is_item(block).then(|| paragraph.join("\n"))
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
        among(&TABLES.wording.deny_keys, &key.to_ascii_lowercase())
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
