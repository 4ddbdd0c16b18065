//! Lays out the lines that a worker has read, redacted and compared.

use std::ops::Range;

use serde::Serialize;

use crate::scanner::policy::Evidence;
use crate::skill::{Change, Escaped, FileView, Line};

const CONTEXT_LINES: usize = 2;
/// Characters shown of a line near a finding, and how many of them come before the match.
const CONTEXT_CHARS: usize = 400;
const LEAD_CHARS: usize = 100;
/// A paragraph of Markdown is one line.
const COMPARED_CHARS: usize = 1500;
/// For one skill's comparison.
const MAX_FILES: usize = 20;
const MAX_ROWS: usize = 300;
const MAX_BYTES: usize = 64 * 1024;

/// A run of characters that are shown alike.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Piece {
    text: String,
    marked: bool,
    /// It spells out a character that would not be seen.
    unseen: bool,
}

#[derive(Clone, Serialize)]
pub struct SourceLine {
    number: usize,
    hit: bool,
    pieces: Vec<Piece>,
}

#[derive(Clone, Serialize)]
pub struct FileChange {
    path: Escaped,
    outcome: String,
    rows: Vec<Pair>,
    more_rows: usize,
}

#[derive(Clone, Serialize)]
struct Pair {
    old: Option<SourceLine>,
    new: Option<SourceLine>,
    changed: bool,
    after_gap: bool,
}

impl SourceLine {
    pub fn shows(&self, excerpt: &Escaped) -> bool {
        let text: String = self.pieces.iter().map(|piece| piece.text.as_str()).collect();
        self.hit && Escaped::new(&text).as_str().contains(excerpt.as_str().trim_matches('…'))
    }
}

pub fn quote(escaped: &str) -> Vec<Piece> {
    pieces(escaped, 0..0, usize::MAX)
}

/// The finding's line and its neighbours. Empty if that line is not among `files`.
pub fn around(finding: &Evidence, files: &[FileView]) -> Vec<SourceLine> {
    let file = files.iter().find(|file| file.path == finding.file);
    let Some((file, span)) = file.zip(finding.span) else { return Vec::new() };
    let near = |line: &Line| {
        let number = line.old.filter(|number| number.abs_diff(span.line) <= CONTEXT_LINES)?;
        let hit = number == span.line;
        let columns = span.column.saturating_sub(1)..span.end_column.saturating_sub(1);
        let marked = if hit { columns } else { 0..0 };
        Some(SourceLine { number, hit, pieces: pieces(line.text.as_str(), marked, CONTEXT_CHARS) })
    };
    let lines: Vec<_> = file.lines().filter_map(near).take(2 * CONTEXT_LINES + 1).collect();
    if lines.iter().any(|line| line.hit) { lines } else { Vec::new() }
}

pub fn side_by_side(files: &[FileView]) -> Vec<FileChange> {
    let mut rows_left = MAX_ROWS;
    let mut bytes = 0;
    let mut side = |line: Option<&Line>, number: fn(&Line) -> Option<usize>| {
        let line = line?;
        let pieces = pieces(line.text.as_str(), 0..0, COMPARED_CHARS);
        bytes += pieces.iter().map(|piece| piece.text.len()).sum::<usize>();
        Some((SourceLine { number: number(line)?, hit: false, pieces }, bytes))
    };
    let mut changes = Vec::new();
    for file in files.iter().take(MAX_FILES) {
        let mut rows = Vec::new();
        let mut more_rows = 0;
        for hunk in &file.hunks {
            for (at, (old, new)) in pair_up(hunk).into_iter().enumerate() {
                if rows_left == 0 {
                    more_rows += 1;
                    continue;
                }
                let changed = old.is_none_or(|line| line.new.is_none());
                let old = side(old, |it| it.old);
                let new = side(new, |it| it.new);
                let full = old.iter().chain(&new).any(|&(_, bytes)| bytes > MAX_BYTES);
                rows_left = if full { 0 } else { rows_left - 1 };
                let old = old.map(|(line, _)| line);
                let new = new.map(|(line, _)| line);
                rows.push(Pair { old, new, changed, after_gap: at == 0 && !rows.is_empty() });
            }
        }
        changes.push(FileChange {
            path: file.path.clone(),
            outcome: outcome(file),
            rows,
            more_rows,
        });
    }
    changes
}

/// Sets each run of removed lines against the added ones that take their place.
fn pair_up(hunk: &[Line]) -> Vec<(Option<&Line>, Option<&Line>)> {
    let changed = |line: &Line| line.old.is_none() || line.new.is_none();
    let mut pairs = Vec::new();
    for run in hunk.chunk_by(|one, next| changed(one) == changed(next)) {
        let mut old = run.iter().filter(|line| line.old.is_some());
        let mut new = run.iter().filter(|line| line.new.is_some());
        let next = || Some((old.next(), new.next())).filter(|pair| *pair != (None, None));
        pairs.extend(std::iter::from_fn(next));
    }
    pairs
}

fn outcome(file: &FileView) -> String {
    let what = match file.change {
        Change::Removed => "not delivered",
        Change::Added => "only in the rebuild",
        Change::Changed | Change::Same => "rebuilt",
    };
    let binary = if file.binary { "; it is not text" } else { "" };
    format!("{what}{binary}{}", if file.cut { "; not all of it is shown" } else { "" })
}

/// At most `width` characters of an escaped line, from a little before the `marked` ones.
fn pieces(escaped: &str, marked: Range<usize>, width: usize) -> Vec<Piece> {
    let first = if marked.end <= width { 0 } else { marked.start.saturating_sub(LEAD_CHARS) };
    let mut pieces: Vec<Piece> = Vec::new();
    let mut push = |text: &str, marked, unseen| match pieces.last_mut() {
        Some(last) if (last.marked, last.unseen) == (marked, unseen) => last.text.push_str(text),
        _ => pieces.push(Piece { text: text.into(), marked, unseen }),
    };
    if first > 0 {
        push("…", false, false);
    }
    let mut rest = escaped;
    let mut column = 0;
    while let Some(next) = rest.chars().next() {
        if column == first.saturating_add(width) {
            push("…", false, false);
            break;
        }
        let spelt = spelt_out(rest);
        let (one, after) = rest.split_at(spelt.unwrap_or(next.len_utf8()));
        if column >= first {
            push(one, marked.contains(&column), spelt.is_some());
        }
        (rest, column) = (after, column + 1);
    }
    pieces
}

/// The length of the escape that `text` starts with, if it is one that `Escaped` would write.
fn spelt_out(text: &str) -> Option<usize> {
    let digits = text.strip_prefix("\\u{")?;
    let count = digits.bytes().take(7).position(|byte| byte == b'}')?;
    let meant = char::from_u32(u32::from_str_radix(&digits[..count], 16).ok()?)?;
    let escape = &text[..count + 4];
    (Escaped::new(&meant.to_string()).as_str() == escape).then_some(escape.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(escaped: &str, marked: Range<usize>, width: usize) -> String {
        let draw = |piece: Piece| match (piece.marked, piece.unseen) {
            (true, _) => format!("[{}]", piece.text),
            (_, true) => format!("<{}>", piece.text),
            _ => piece.text,
        };
        pieces(escaped, marked, width).into_iter().map(draw).collect()
    }

    #[test]
    fn an_unseen_character_takes_one_column() {
        assert_eq!(drawn(r"é\u{202e}ab\u{41}\u{é}", 2..4, 99), r"é<\u{202e}>[ab]\u{41}\u{é}");
    }

    #[test]
    fn padding_cannot_push_the_match_out_of_view() {
        let line = format!("{}needle{}", "a".repeat(5000), "b".repeat(5000));
        let expected = format!("…{}[needle]bbbb…", "a".repeat(LEAD_CHARS));
        assert_eq!(drawn(&line, 5000..5006, LEAD_CHARS + 10), expected);
    }
}
