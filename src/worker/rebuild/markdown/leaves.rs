//! Reading the source of single blocks: their margins, markers and fences.

use pulldown_cmark::{Event, Parser, Tag};

use super::{Block, EXTENSIONS, Node, Removed, inline, is_label};
use crate::skill::Carrier;
use crate::worker::rebuild::prose::{Inline, Prose};

const TAB_STOP: usize = 4;

/// Where the content of the enclosing quotes and items begins.
#[derive(Clone, Copy, Default)]
pub struct Margin {
    pub column: usize,
    pub quotes: usize,
}

impl Margin {
    /// The lines of a block, each keeping only the indent that it has beyond the margin.
    pub fn strip(self, source: &str) -> Vec<String> {
        let strip = |(index, line): (usize, &str)| {
            let mut text = line.trim_start_matches([' ', '\t']);
            for _ in 0..if index == 0 { 0 } else { self.quotes } {
                text = text.strip_prefix('>').unwrap_or(text).trim_start_matches([' ', '\t']);
            }
            let indent = column(line, line.len() - text.len()).saturating_sub(self.column);
            " ".repeat(indent) + text
        };
        source.split('\n').enumerate().map(strip).collect()
    }

    /// How many of a paragraph's last lines continue it lazily, from the edge of the page.
    pub fn outdented(self, source: &str) -> usize {
        let Some((_, rest)) = source.split_once('\n').filter(|_| self.column > 0) else { return 0 };
        rest.rsplit('\n').take_while(|line| !line.starts_with([' ', '\t', '>'])).count()
    }
}

/// The column of the byte `at`, counted from 0.
pub fn column(text: &str, at: usize) -> usize {
    advance(0, text[..at].rsplit('\n').next().unwrap_or_default())
}

fn advance(from: usize, text: &str) -> usize {
    text.chars()
        .fold(from, |column, c| column + if c == '\t' { TAB_STOP - column % TAB_STOP } else { 1 })
}

/// The bullet or number of an item, with the spaces that set its content's margin.
pub fn item_marker(source: &str, column: usize) -> String {
    let line = source.split('\n').next().unwrap_or_default();
    let (marker, rest) = line.split_at(line.find([' ', '\t']).unwrap_or(line.len()));
    let content = rest.trim_start_matches([' ', '\t']);
    let end = column + marker.len();
    let spaces = advance(end, &rest[..rest.len() - content.len()]) - end;
    // Five or more spaces start indented code, one space in.
    marker.to_owned()
        + &" ".repeat(if content.is_empty() || spaces > TAB_STOP { 1 } else { spaces })
}

/// Only around running text, where the missing space moves no margin.
pub fn is_tight_quote(source: &str, nodes: &[Node]) -> bool {
    let mut marked = source.lines().filter_map(|line| line.trim_start().strip_prefix('>'));
    let is_text = |node: &Node| {
        matches!(node.block, Block::Paragraph(_) | Block::Quote { .. }) && node.indent == 0
    };
    matches!(nodes, [only] if is_text(only))
        && marked.all(|rest| rest.starts_with(|c: char| !c.is_whitespace()))
}

/// A line that continued a paragraph lazily, from outside its container, might start a new
/// block once it is inside. Indenting it prevents that.
pub fn paragraph(mut lines: Vec<String>) -> String {
    for line in lines.iter_mut().skip(1) {
        if line.trim_start().starts_with(|c: char| "#>-+*_=`~<[".contains(c) || c.is_ascii_digit())
            && interrupts(line)
        {
            *line = format!("    {}", line.trim_start());
        }
    }
    lines.join("\n")
}

/// Whether the line would go on with a paragraph even from outside its container.
pub fn continues_lazily(line: &str) -> bool {
    let probe = format!("> x\n{line}");
    let first = Parser::new_ext(&probe, EXTENSIONS).into_offset_iter().next();
    first.is_some_and(|(_, quote)| quote.end == probe.len())
}

fn interrupts(line: &str) -> bool {
    let probe = format!("x\n{line}");
    let first = Parser::new_ext(&probe, EXTENSIONS).into_offset_iter().next();
    !matches!(first, Some((Event::Start(Tag::Paragraph), range)) if range.end > "x\n".len())
}

pub fn heading_text(line: &str) -> &str {
    let text = line.trim_start_matches('#').trim_matches([' ', '\t']);
    let open = text.trim_end_matches('#');
    // `C#` keeps its mark; only a run that stands apart closes the heading.
    let closed = open.ends_with([' ', '\t']) && !open.trim_end().ends_with('#');
    if closed { open.trim_end_matches([' ', '\t']) } else { text }
}

/// A page shows no cell beyond the header's last, so the header is widened to show them all.
pub fn table_rows(mut rows: Vec<String>) -> Vec<String> {
    let cells = |row: &str| {
        let row = row.replace("\\|", "");
        let row = row.strip_prefix('|').unwrap_or(&row);
        row.strip_suffix('|').unwrap_or(row).split('|').count()
    };
    rows.iter_mut().for_each(|row| *row = row.trim_matches([' ', '\t']).to_owned());
    let widest = rows.iter().map(|row| cells(row)).max().unwrap_or(0);
    for (row, cell) in rows.iter_mut().zip([" |", " --- |"]) {
        let missing = widest - cells(row);
        if missing > 0 {
            *row += if row.ends_with('|') { "" } else { " |" };
            *row += &cell.repeat(missing);
        }
    }
    if let Some(rule) = rows.get_mut(1) {
        while rule.contains("----") {
            *rule = rule.replace("----", "---");
        }
    }
    rows
}

pub fn without_padding(mut row: Prose) -> Prose {
    for inline in &mut row.0 {
        if let Inline::Words(words) = inline {
            *words = inline::squeeze(words, 2);
        }
    }
    row
}

pub fn fenced(source: &str, code: String, removed: Removed) -> Block {
    let opening = source.split('\n').next().unwrap_or_default();
    let mark = if opening.starts_with('~') { '~' } else { '`' };
    let (fence, info) = opening.split_at(opening.len() - opening.trim_start_matches(mark).len());
    // A page shows nothing of what follows the language, but for a title.
    let (language, rest) = info.trim().split_once([' ', '\t']).unwrap_or((info.trim(), ""));
    let info = if !is_label(language) {
        removed(Carrier::FenceInfo, info);
        ""
    } else if is_label(rest) || is_a_title(rest) {
        info.trim()
    } else {
        removed(Carrier::FenceInfo, rest);
        language
    };
    let source = source.strip_suffix('\n').unwrap_or(source);
    let closed = source.split('\n').count() > code.lines().count() + 1;
    Block::Fenced { fence: fence.into(), info: info.into(), code, closed }
}

/// As in `title="Bad: blocks the thread" {2-4}`, which documentation sites show above the code.
fn is_a_title(info: &str) -> bool {
    const MAX_TITLE_CHARS: usize = 100;
    let parts = ["title=\"", "filename=\""].iter().find_map(|key| info.split_once(key));
    parts.and_then(|(before, rest)| Some((before, rest.split_once('"')?))).is_some_and(
        |(before, (title, after))| {
            title.chars().count() <= MAX_TITLE_CHARS && is_label(&format!("{before}{after}"))
        },
    )
}

/// `[label]: address "title"`, without the title.
pub fn definition(source: &str, removed: Removed) -> Block {
    let (label, rest) = source.trim_start().split_once("]:").unwrap_or((source, ""));
    let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
    let end = if rest.starts_with('<') {
        rest.find('>').map(|at| at + 1)
    } else {
        rest.find(char::is_whitespace)
    };
    let (address, title) = rest.split_at(end.unwrap_or(rest.len()));
    if !title.trim().is_empty() {
        removed(Carrier::LinkTitle, title);
    }
    let label =
        label.strip_prefix('[').unwrap_or(label).split_whitespace().collect::<Vec<_>>().join(" ");
    Block::Definition { label, address: address.into() }
}
