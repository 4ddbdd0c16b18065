//! One sentence with its literals masked, and the way back from a reply to prose.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::fault::Fault;
use super::literals;
use super::outline::{Outline, push_words};
use crate::worker::rebuild::prose::Prose;

const CLOSING_PUNCTUATION: [char; 8] = ['.', '!', '?', ':', '。', '！', '？', '：'];

pub struct Sentence {
    pub original: Prose,
    /// With `X1`, `X2` and so on for the literals, and without the closing punctuation.
    pub masked: String,
    /// Always the author's, since what follows the sentence may lean on it.
    pub closing: String,
    literals: Vec<Literal>,
}

struct Literal {
    prose: Prose,
    /// They decide whether a mark opens or closes emphasis, and where a path or an address ends.
    neighbours: [Neighbour; 2],
}

#[derive(PartialEq, Eq)]
enum Neighbour {
    Space,
    Letter,
    Punctuation,
}

impl Sentence {
    pub fn mask(outline: &Outline, range: Range<usize>) -> Self {
        let copy = |part: Range<usize>| {
            let mut prose = Prose::default();
            outline.copy(range.start + part.start..range.start + part.end, &mut prose);
            prose
        };
        let whole = &outline.text[range.clone()];
        let text = without_closing(whole);
        let mut masked = String::new();
        let mut literals = Vec::new();
        let mut done = 0;
        for part in literals::find(text) {
            masked += &text[done..part.start];
            masked += &placeholder(literals.len());
            done = part.end;
            literals.push(Literal { neighbours: neighbours(text, &part), prose: copy(part) });
        }
        masked += &text[done..];
        Self {
            original: copy(0..whole.len()),
            masked,
            closing: whole[text.len()..].into(),
            literals,
        }
    }

    /// The reply in the form of `masked`.
    pub fn tidy(reply: &str) -> Result<String, Fault> {
        let reply = reply.trim();
        if reply.contains(|c: char| c.is_whitespace() && c != ' ') {
            return Err(Fault::Lines);
        }
        let words: Vec<_> = without_closing(reply).split_whitespace().collect();
        Ok(words.join(" "))
    }

    /// Puts the literals back. The reply is masked as the original was, so whatever is found in
    /// it besides the placeholders is the model's own.
    pub fn unmask(&self, reply: &str) -> Result<Prose, Fault> {
        let found = literals::find(reply);
        let is_placeholder = |part: &Range<usize>| {
            reply[part.clone()]
                .trim_matches(|c: char| c.is_ascii_digit() || "X ".contains(c))
                .is_empty()
        };
        if !found.iter().all(is_placeholder) {
            return Err(Fault::NewLiteral);
        }
        let expected = (0..self.literals.len()).map(placeholder);
        if !found.iter().map(|part| &reply[part.clone()]).eq(expected) {
            return Err(Fault::Placeholders);
        }

        let mut prose = Prose::default();
        let mut done = 0;
        for (literal, part) in self.literals.iter().zip(found) {
            if literal.neighbours != neighbours(reply, &part) {
                return Err(Fault::Markup);
            }
            push_words(&mut prose, &reply[done..part.start]);
            prose.0.extend(literal.prose.0.iter().cloned());
            done = part.end;
        }
        push_words(&mut prose, &reply[done..]);
        push_words(&mut prose, &self.closing);
        if is_one_paragraph(&prose.to_markdown()) { Ok(prose) } else { Err(Fault::Markup) }
    }
}

/// The space in `git add .` goes with the closing, and the dots in `docs/..` with the path.
fn without_closing(sentence: &str) -> &str {
    let text = sentence.trim_end_matches(|c| c == ' ' || CLOSING_PUNCTUATION.contains(&c));
    if text.ends_with('/') && sentence[text.len()..].starts_with("..") { sentence } else { text }
}

/// Shaped like a name, because small models strip the brackets from `{1}`.
fn placeholder(index: usize) -> String {
    format!("X{}", index + 1)
}

fn neighbours(text: &str, part: &Range<usize>) -> [Neighbour; 2] {
    [text[..part.start].chars().next_back(), text[part.end..].chars().next()].map(|c| match c {
        None | Some(' ') => Neighbour::Space,
        Some(c) if c.is_alphabetic() => Neighbour::Letter,
        Some(_) => Neighbour::Punctuation,
    })
}

/// Any sentence may find itself at the start of a line.
fn is_one_paragraph(markdown: &str) -> bool {
    let mut events = Parser::new_ext(markdown, Options::all()).into_offset_iter();
    matches!(events.next(), Some((Event::Start(Tag::Paragraph), range)) if range == (0..markdown.len()))
        && !markdown.starts_with(':')
        && !["[ ]", "[x]", "[X]"].iter().any(|task| markdown.starts_with(task))
}
