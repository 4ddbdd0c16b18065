//! A paragraph as one string that can be searched and cut into sentences.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::grammar::is_ideograph;
use super::literals::QUOTED;
use crate::worker::rebuild::prose::{Inline, Prose};

/// Stand in for an emphasis mark, and for any other literal.
pub const MARK: char = '\u{fffb}';
pub const OBJECT: char = '\u{fffc}';

/// A line this long was probably ended by the margin, and not on purpose.
const FULL_LINE_BYTES: usize = 60;

pub struct Outline {
    /// A line break is a space where it only wraps the text, and `\n` where it starts a new line.
    pub text: String,
    /// What the character at each offset stands in for.
    inlines: HashMap<usize, Inline>,
}

impl Outline {
    pub fn of(prose: &Prose) -> Self {
        let mut text = String::new();
        let mut inlines = HashMap::new();
        let mut line_bytes = 0;
        for (index, inline) in prose.0.iter().enumerate() {
            let stand_in = match inline {
                Inline::Words(words) => {
                    line_bytes += words.len();
                    text.push_str(words);
                    continue;
                }
                Inline::Literal(literal) => {
                    line_bytes += literal.len();
                    if literal.chars().all(|c| "*_".contains(c)) { MARK } else { OBJECT }
                }
                Inline::Break { hard, .. } => {
                    let full = std::mem::take(&mut line_bytes) >= FULL_LINE_BYTES;
                    let wraps = !hard && continues(&text, full, prose.0.get(index + 1));
                    if wraps { ' ' } else { '\n' }
                }
            };
            inlines.insert(text.len(), inline.clone());
            text.push(stand_in);
        }
        Self { text, inlines }
    }

    /// Adds the part of the paragraph that `range` of the text stands for.
    pub fn copy(&self, range: Range<usize>, into: &mut Prose) {
        for (offset, c) in self.text[range.clone()].char_indices() {
            match self.inlines.get(&(range.start + offset)) {
                Some(inline) => into.0.push(inline.clone()),
                None => push_words(into, c.encode_utf8(&mut [0; 4])),
            }
        }
    }

    /// The Markdown that the character `c` at `offset` stands for, on one line.
    pub fn source(&self, offset: usize, c: char) -> String {
        match self.inlines.get(&offset) {
            Some(Inline::Literal(literal)) => literal.clone(),
            _ => c.into(),
        }
    }

    /// Whether some of it is struck through, which no statement can say.
    pub fn has_strikethrough(&self) -> bool {
        self.text.contains("~~")
            || self
                .inlines
                .values()
                .any(|it| matches!(it, Inline::Literal(it) if it.starts_with('~')))
    }

    /// Runs of at most `sentences` whole sentences of one line, and how many each has. Only one
    /// sentence alone can be longer than `bytes`.
    pub fn passages(&self, sentences: usize, bytes: usize) -> Vec<(Range<usize>, usize)> {
        let mut passages: Vec<(Range<usize>, usize)> = Vec::new();
        for next in self.sentences() {
            match passages.last_mut() {
                Some((open, count))
                    if *count < sentences
                        && next.end - open.start <= bytes
                        && !self.text[open.end..next.start].contains('\n') =>
                {
                    open.end = next.end;
                    *count += 1;
                }
                _ => passages.push((next, 1)),
            }
        }
        passages
    }

    /// Each sentence with its closing punctuation, and without the space around it.
    fn sentences(&self) -> Vec<Range<usize>> {
        // Quotations are matched only so that an end inside one is passed over.
        static END: LazyLock<Regex> = LazyLock::new(|| {
            let end = format!(r"[.!?]+[){MARK}]*[ ]|[。！？]+[）{MARK}]*|\n");
            Regex::new(&format!(r"{QUOTED}|\b(?i:e\.g|i\.e|vs|cf)\.|(?<end>{end})"))
                .expect("the pattern is fixed")
        });
        let text = self.text.as_str();
        let ends = END.captures_iter(text).filter_map(|found| found.name("end")).filter(|end| {
            !(end.as_str().ends_with(' ') && text[end.end()..].starts_with(char::is_lowercase))
        });
        let mut start = 0;
        let trimmed = ends.map(|end| end.end()).chain([text.len()]).map(|end| {
            let sentence = text[std::mem::replace(&mut start, end)..end].trim_start();
            let first = end - sentence.len();
            first..first + sentence.trim_end().len()
        });
        trimmed.filter(|range| !range.is_empty()).collect()
    }
}

pub fn push_words(prose: &mut Prose, words: &str) {
    match prose.0.last_mut() {
        Some(Inline::Words(last)) => last.push_str(words),
        _ if words.is_empty() => {}
        _ => prose.0.push(Inline::Words(words.into())),
    }
}

/// Agents read the source, where `Label: value` lines and the like are lines of their own.
fn continues(before: &str, line_is_full: bool, next: Option<&Inline>) -> bool {
    let Some(Inline::Words(next) | Inline::Literal(next)) = next else { return false };
    let is_label = next.split(' ').next().is_some_and(|word| word.contains([':', '：']));
    let runs_on = next.starts_with(char::is_lowercase)
        || before.ends_with([',', '，', '、'])
        || (before.ends_with(is_ideograph) && next.starts_with(is_ideograph));
    let is_text = next.starts_with(|c: char| c.is_alphanumeric() || "`[({$/.\"".contains(c));
    !is_label && !before.ends_with([':', '：']) && (runs_on || (line_is_full && is_text))
}
