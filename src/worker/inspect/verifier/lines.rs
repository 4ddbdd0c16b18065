//! The class of each line of one text.

use std::collections::BTreeMap;
use std::ops::Range;

use super::located_lines;
use crate::skill::LineClass;

pub struct Lines<'a> {
    pub text: &'a str,
    starts: Vec<usize>,
    classes: Vec<LineClass>,
}

impl<'a> Lines<'a> {
    /// Every line starts as blank or as plain text.
    pub fn new(text: &'a str) -> Self {
        let class = |line: &str| match line.trim_start() {
            "" => LineClass::Blank,
            _ => LineClass::Text,
        };
        let (starts, classes) = located_lines(text).map(|(at, line)| (at, class(line))).unzip();
        Self { text, starts, classes }
    }

    /// Gives `class` to the lines that the bytes `range` touch. Blank and unrecognised lines
    /// stay as they are.
    pub fn mark(&mut self, range: Range<usize>, class: LineClass) {
        if range.is_empty() {
            return;
        }
        let first = self.starts.partition_point(|&start| start <= range.start).saturating_sub(1);
        let end = self.starts.partition_point(|&start| start < range.end);
        for line in &mut self.classes[first..end] {
            let settled = matches!(line, LineClass::Blank | LineClass::Unrecognised);
            if !settled || class == LineClass::Unrecognised {
                *line = class;
            }
        }
    }

    pub fn mark_all(&mut self, class: LineClass) {
        self.mark(0..self.text.len(), class);
    }

    /// Marks a comment, unless something else comes first on its line.
    pub fn mark_comment(&mut self, range: Range<usize>) {
        let before = self.text.get(..range.start).unwrap_or_default().trim_end_matches([' ', '\t']);
        if before.is_empty() || before.ends_with('\n') {
            self.mark(range, LineClass::Comment);
        }
    }

    pub fn count(&self) -> BTreeMap<LineClass, u32> {
        let mut counts = BTreeMap::new();
        for run in self.classes.chunk_by(|a, b| a == b) {
            *counts.entry(run[0]).or_default() += u32::try_from(run.len()).unwrap_or(0);
        }
        counts
    }
}
