//! A sentence or a command that is cut across table cells, list items, lines, code blocks or files.

use std::collections::BTreeMap;
use std::ops::Range;

use super::scrambled::lines;
use crate::worker::document::Document;
use crate::worker::document::MappedText;
use crate::worker::document::markdown::{is_fence, item};
use crate::worker::formats::Format;
use crate::worker::package::Package;

const HOW: &str = "fragments joined";
/// Longer cells and items stand by themselves.
const MAX_WORDS: usize = 8;
const MIN_JOINED_BYTES: usize = 20;
/// Between two code blocks that are read as one.
const MAX_LINES_BETWEEN: usize = 1;

/// Each chain of fragments as a paragraph, joined with spaces and again without.
pub fn rejoin(text: &str) -> MappedText {
    let mut chains = Chains { text, mapped: MappedText::default(), chain: Vec::new() };
    let mut in_block = false;
    let mut block_end = None;
    let mut lines_between = 0;
    for line in lines(text).map(|line| trimmed(text, line)).filter(|line| !line.is_empty()) {
        let words = &text[line.clone()];
        if is_fence(words) {
            in_block = !in_block;
            block_end = block_end.filter(|_| !in_block || lines_between <= MAX_LINES_BETWEEN);
            lines_between = usize::from(in_block) * usize::MAX;
            chains.end();
        } else if in_block {
            let opens_block = std::mem::take(&mut lines_between) > 0;
            if let Some(earlier) = block_end.replace(line.clone()).filter(|_| opens_block) {
                chains.chain = vec![earlier, line];
                chains.end();
            }
        } else {
            lines_between = lines_between.saturating_add(1);
            chains.read(line);
        }
    }
    chains.end();
    chains.mapped
}

struct Chains<'a> {
    text: &'a str,
    mapped: MappedText,
    chain: Vec<Range<usize>>,
}

impl Chains<'_> {
    fn read(&mut self, line: Range<usize>) {
        let text = self.text;
        let words = &self.text[line.clone()];
        let is_broken = |line: &Range<usize>| {
            text[line.clone()].strip_suffix('-').is_some_and(|it| it.ends_with(char::is_alphabetic))
        };
        if let Some(broken) = self.chain.last_mut().filter(|last| is_broken(last)) {
            broken.end -= 1;
            self.chain.push(line);
        } else if words.starts_with('|') {
            let bars = words.match_indices('|').filter(|(at, _)| !words[..*at].ends_with('\\'));
            let bars: Vec<usize> = bars.map(|(at, _)| line.start + at).collect();
            bars.windows(2).for_each(|bars| self.add(trimmed(text, bars[0] + 1..bars[1])));
        } else if let Some(item) = item(words) {
            self.add(line.end - item.len()..line.end);
        } else if is_broken(&line) {
            self.end();
            self.chain.push(line);
        } else if words.contains(' ') {
            self.end();
        } else {
            self.add(line);
        }
    }

    fn add(&mut self, fragment: Range<usize>) {
        let words = &self.text[fragment.clone()];
        // Row numbers and rules.
        if words.bytes().all(|byte| byte.is_ascii_digit() || b"-:. ".contains(&byte)) {
            return;
        }
        let is_short = words.split(' ').nth(MAX_WORDS).is_none();
        let was_open = self
            .chain
            .last()
            .is_some_and(|last| !self.text[last.clone()].ends_with(['.', '!', '?', ';']));
        let goes_on = words.starts_with(|c: char| c.is_ascii_lowercase() || "~\\|".contains(c));
        if !(is_short && was_open && goes_on) {
            self.end();
        }
        self.chain.extend(is_short.then_some(fragment));
    }

    fn end(&mut self) {
        let chain = std::mem::take(&mut self.chain);
        if chain.len() < 2 || chain.iter().map(Range::len).sum::<usize>() < MIN_JOINED_BYTES {
            return;
        }
        for separator in [" ", ""] {
            for fragment in &chain {
                let words = self.text[fragment.clone()].replace("\\|", "|");
                self.mapped.push_decoded(&words, fragment.clone(), HOW);
                self.mapped.text.push_str(separator);
            }
            self.mapped.text.push_str("\n\n---\n\n");
        }
    }
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let words = text[range.clone()].trim_start();
    let start = range.end - words.len();
    start..start + words.trim_end().len()
}

/// The text of files such as `part1.txt`, `part2.txt` that are cut in mid-line, and the first file.
pub fn numbered_files(package: &Package) -> impl Iterator<Item = (&Document, String)> {
    let mut series: BTreeMap<_, BTreeMap<u32, _>> = BTreeMap::new();
    for document in &package.documents {
        let Some((Format::Plain, text)) = document.text() else { continue };
        let path = &document.path;
        let end = path.trim_end_matches(|c: char| !c.is_ascii_digit() && c != '/').len();
        let stem = path[..end].trim_end_matches(|c: char| c.is_ascii_digit());
        if let Ok(number) = path[stem.len()..end].parse() {
            series.entry((stem, &path[end..])).or_default().insert(number, (document, text));
        }
    }
    series.into_values().filter_map(|parts| {
        let is_cut = parts.values().rev().skip(1).any(|(_, text)| !text.ends_with(['\n', '.']));
        let (first, _) = parts.values().next().filter(|_| is_cut)?;
        Some((*first, parts.values().map(|(_, text)| *text).collect()))
    })
}
