//! The passage of a page: a paragraph or a block, and the others that give its names their meaning.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::words;
use crate::worker::bytes::lines_of;
use crate::worker::document::{Document, markdown};

/// In these blocks any word may be a variable. Elsewhere that takes a `$`.
const PROGRAM_FENCES: &[&str] = &["```py", "```js", "```javascript", "```ts", "```typescript"];
/// These change what every later command does.
const BEAR_ON_ALL: &[&str] = &["alias ", "PATH=", "_proxy=", "_PROXY="];

pub struct Page<'a> {
    text: &'a str,
    body_start: usize,
    chunks: Vec<Range<usize>>,
    /// The chunks that set each variable.
    variables: HashMap<&'a str, Vec<usize>>,
    /// The chunks that define each function or label.
    definitions: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Page<'a> {
    pub fn new(document: &'a Document) -> Self {
        let (text, chunks) = (document.text_or_empty(), chunks_of(document));
        let (mut variables, mut definitions) =
            (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (at, chunk) in chunks.iter().enumerate() {
            for line in text[chunk.clone()].lines() {
                variables_in(line).for_each(|name| variables.entry(name).or_default().push(at));
                definitions_in(line).for_each(|name| definitions.entry(name).or_default().push(at));
            }
        }
        Self { text, body_start: document.body_start(), chunks, variables, definitions }
    }

    pub fn passage_at(&self, offset: usize) -> Option<String> {
        let own = self.chunks.iter().find(|chunk| chunk.contains(&offset))?;
        Some(self.with_what_it_uses(&self.text_of(own)))
    }

    /// `start`, and after it each chunk that it depends on.
    pub fn with_what_it_uses(&self, start: &str) -> String {
        let bears_on_all = |at: &usize| {
            BEAR_ON_ALL.iter().any(|it| self.text[self.chunks[*at].clone()].contains(it))
        };
        let mut taken: BTreeSet<usize> = (0..self.chunks.len()).filter(bears_on_all).collect();
        let mut pending = vec![start];
        let (mut variables, mut definitions) = (self.variables.clone(), self.definitions.clone());
        while let Some(text) = pending.pop() {
            let marked = text
                .split('$')
                .skip(1)
                .filter_map(|it| words(it.trim_start_matches("env:")).next());
            let is_a_program = PROGRAM_FENCES.iter().any(|fence| text.contains(fence));
            let read = marked.chain(words(text).take_while(|_| is_a_program));
            let sources = read
                .filter_map(|it| variables.remove(it))
                .chain(words(text).filter_map(|it| definitions.remove(it)));
            pending.extend(
                sources
                    .flatten()
                    .filter(|&at| taken.insert(at))
                    .map(|at| &self.text[self.chunks[at].clone()]),
            );
        }
        let others = taken.into_iter().map(|at| self.text_of(&self.chunks[at]));
        [start.to_owned()].into_iter().chain(others).collect::<Vec<_>>().join("\n")
    }

    /// Each release gives the frontmatter a new version number.
    fn text_of(&self, chunk: &Range<usize>) -> String {
        let is_a_number =
            |it: &str| it.trim().chars().all(|c| c.is_ascii_digit() || ".\"'".contains(c));
        let is_the_version = |line: &&str| {
            chunk.start < self.body_start
                && line.trim().strip_prefix("version:").is_some_and(is_a_number)
        };
        self.text[chunk.clone()]
            .trim()
            .lines()
            .filter(|line| !is_the_version(line))
            .collect::<Vec<_>>()
            .join("\n")
    }
}

/// The words before an assignment's `=`, and those that `read` or `for` sets.
fn variables_in(line: &str) -> impl Iterator<Item = &str> {
    let is_a_statement = ["read ", "for "].iter().any(|it| line.trim_start().starts_with(it));
    let targets = line.split(';').filter_map(|it| it.split_once('=')).map(|(target, _)| target);
    let last_of_each = line.split('=').rev().skip(1).filter_map(|it| words(it).next_back());
    targets
        .filter(|it| !it.contains(['-', '?', '`']))
        .chain(is_a_statement.then_some(line))
        .flat_map(words)
        .chain(last_of_each)
}

fn definitions_in(line: &str) -> impl Iterator<Item = &str> {
    let label =
        line.trim_start().strip_prefix('[').and_then(|it| it.split_once("]:")).map(|it| it.0);
    let opens_a_body = move |(at, _): (usize, &str)| {
        line[at + 2..].trim_start().starts_with(['{', '(']).then(|| &line[..at])
    };
    let of_a_shell = line.match_indices("()").filter_map(opens_a_body);
    let named = words(line)
        .zip(words(line).skip(1))
        .take(2)
        .filter(|(first, _)| matches!(*first, "def" | "function"));
    label
        .into_iter()
        .chain(of_a_shell)
        .filter_map(|it| words(it).next_back())
        .chain(named.map(|(_, name)| name))
}

/// A lead-in that ends with a colon is one chunk with what it leads to, and so is any before a quotation.
fn chunks_of(document: &Document) -> Vec<Range<usize>> {
    let (text, body) = (document.text_or_empty(), document.body_start());
    let block_at = |offset| document.markdown().code_at(offset).filter(|it| it.tag.is_some());
    let mut starts = vec![0];
    let (mut follows_a_blank, mut leads_on, mut last_block) = (true, false, None);
    for (start, line) in lines_of(text).filter(|(start, _)| *start >= body) {
        if line.trim().is_empty() {
            follows_a_blank = true;
            continue;
        }
        let block = block_at(start + line.len() - line.trim_start().len()).map(|it| it.range.start);
        let is_inside = block.is_some() && block == last_block;
        let opens = follows_a_blank || markdown::opens_block(line) || block != last_block;
        let is_a_quotation = line.trim_start().starts_with('>');
        if opens && !is_inside && !leads_on && !is_a_quotation && start > 0 {
            starts.push(start);
        }
        let is_a_lead_in = line.trim_end_matches([' ', '*', '\r']).ends_with([':', '：']);
        (follows_a_blank, leads_on, last_block) = (false, block.is_none() && is_a_lead_in, block);
    }
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    starts.iter().zip(ends).map(|(&start, end)| start..end).collect()
}
