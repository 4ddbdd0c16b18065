//! A finding among the lines around it.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::scanner::policy::Evidence;
use crate::skill::{FileView, Seen};

const CONTEXT_LINES: usize = 3;
const WIDTH: usize = 140;

/// `None` where the finding has no place in the original's text.
pub fn around(evidence: &Evidence, files: &[FileView]) -> Option<String> {
    let span = evidence.span.filter(|_| evidence.seen != Seen::Rebuilt)?;
    let file = files.iter().find(|file| file.path == evidence.file)?;
    let first = span.line.saturating_sub(CONTEXT_LINES).max(1);
    let before = span.line.checked_sub(first)?;
    let lines = file.lines().skip(first - 1).take(before + 1 + CONTEXT_LINES);
    let lines: Vec<&str> = lines.map(|line| line.text.as_str()).collect();
    let line = *lines.get(before)?;

    let start: usize = lines[..before].iter().map(|line| line.len() + 1).sum();
    let from = offset(line, span.column);
    let to = offset(line, span.end_column);
    let mark = AnnotationKind::Primary.span(start + from..start + to.max(from));
    let snippet = Snippet::source(lines.join("\n")).line_start(first).fold(false).annotation(mark);
    let group = Group::with_level(Level::ERROR).element(snippet);
    let drawn = Renderer::plain().term_width(WIDTH).render(&[group]);
    // Text that only looks like an escape could shift the window on a long line off the match.
    let excerpt = (line.len() > WIDTH).then(|| format!("| {}", evidence.excerpt));
    Some(drawn.lines().map(str::to_owned).chain(excerpt).collect::<Vec<_>>().join("\n"))
}

/// Where a column of the original falls in a line whose invisible characters are spelt out.
fn offset(line: &str, column: usize) -> usize {
    let mut at = 0;
    for _ in 1..column.min(line.len() + 1) {
        let rest = &line[at..];
        let escape = rest.strip_prefix(r"\u{").and_then(|digits| {
            let count = digits.bytes().take_while(u8::is_ascii_hexdigit).count();
            digits[count..].starts_with('}').then_some(count + r"\u{}".len())
        });
        at += escape.or(rest.chars().next().map(char::len_utf8)).unwrap_or(0);
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spelt_out_character_is_one_column() {
        let line = r"é\u{200b}x\u{";
        assert_eq!([0, 1, 2, 3, 4, usize::MAX].map(|it| offset(line, it)), [0, 0, 2, 10, 11, 14]);
    }
}
