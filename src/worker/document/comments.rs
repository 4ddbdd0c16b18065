//! The comments that a rebuild keeps in code or data, and the titles of fences, as a document of prose.
//!
//! No grammar is used. All that follows any comment mark counts, so that no string or unknown
//! language can hide a comment, at the cost of a few words of code.

use super::{Content, Document, Role};
use crate::worker::bytes::{has, lines_of};
use crate::worker::formats::Format;

const LINE_MARKS: [&str; 3] = ["#", "//", "-- "];
const BLOCK_MARKS: [(&str, &str); 2] = [("/*", "*/"), ("<!--", "-->")];

impl Document {
    /// Each word of a comment keeps its line and column, and all else is blank.
    pub fn kept_comments(&self) -> Option<Self> {
        let text = self.text_or_empty();
        let is_comment = match self.text()? {
            (Format::Markdown, _) => in_fence_titles(text),
            _ if self.keeps_its_comments() => in_comments(text),
            _ => return None,
        };
        if !is_comment.contains(&true) {
            return None;
        }
        // The marks that open a line would read as a heading or a list.
        let mut has_words = false;
        let shown = |(at, c): (usize, char)| {
            has_words = c != '\n' && is_comment[at] && (has_words || !"#/*-! \t".contains(c));
            if has_words || c == '\n' { c } else { ' ' }
        };
        let text: String = text.char_indices().map(shown).collect();
        let content = Content::Text { format: Format::Plain, text };
        Some(Self::of(self.path.clone(), content, Role::Resource))
    }
}

/// For each byte.
fn in_comments(text: &str) -> Vec<bool> {
    let mut is_comment = vec![false; text.len()];
    for (start, line) in lines_of(text) {
        let first = LINE_MARKS.iter().filter_map(|mark| line.find(mark)).min();
        first.into_iter().for_each(|at| is_comment[start + at..start + line.len()].fill(true));
    }
    for (opener, closer) in BLOCK_MARKS {
        let mut end = 0;
        for (at, _) in text.match_indices(opener) {
            let inside = at + opener.len();
            if inside > end {
                end = text[inside..].find(closer).map_or(text.len(), |length| inside + length);
                is_comment[inside..end].fill(true);
            }
        }
    }
    is_comment
}

/// For each byte, whether it lies between quotes on the line of a fence.
fn in_fence_titles(text: &str) -> Vec<bool> {
    let is_of_a_fence = |line: &str| has(line, b"```") || has(line, b"~~~");
    let mut is_title = vec![false; text.len()];
    for (start, line) in lines_of(text).filter(|(_, it)| it.contains('=') && is_of_a_fence(it)) {
        if let Some((first, last)) = line.find("=\"").zip(line.rfind('"')) {
            is_title[start + (first + 2).min(last)..start + last].fill(true);
        }
    }
    is_title
}

#[cfg(test)]
mod tests {
    use super::*;

    fn comments(code: &str) -> String {
        let document = Document::new("examples/a.js".into(), code.into(), Role::Resource);
        document.kept_comments().map(|it| it.text_or_empty().to_owned()).unwrap_or_default()
    }

    #[test]
    fn a_comment_keeps_its_place() {
        assert_eq!(comments("é(); // One\n/*\n * two */ f"), "        One\n  \n   two     ");
        assert_eq!(comments("f(1)\n"), "");
    }

    #[test]
    fn a_mark_in_a_string_hides_no_comment() {
        assert!(comments("a = '/*'; /*/ hidden */").contains("hidden"));
    }
}
