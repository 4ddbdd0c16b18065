//! What a detector reports. Only `policy` turns findings into a verdict.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr};
use serde::{Deserialize, Serialize};

use super::{Escaped, RuleId};

/// Characters of evidence kept before a match, and in all.
const EXCERPT_LEAD: usize = 60;
const EXCERPT_CHARS: usize = 240;
/// More of the same tells an operator nothing, and would let a skill flood its report.
pub const MAX_FINDINGS_OF_A_RULE_IN_A_FILE: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// The rule owns the severity and the wording.
    pub rule: RuleId,
    pub seen: Seen,
    /// Empty for the skill as a whole. A member of an archive reads `kit.zip!/run.sh`.
    pub file: Escaped,
    pub span: Option<Span>,
    /// The same place in bytes, for the worker's own use. It does not cross to the supervisor.
    #[serde(skip)]
    pub bytes: Range<u32>,
    pub excerpt: Escaped,
    /// The particular cause, where the rule's title does not say it all.
    pub detail: Escaped,
    /// The text is quoted as something to spot or refuse, which makes the finding a note.
    pub mention: bool,
    /// The work ended here, so there is no whole result for an approval to let through.
    pub fatal: bool,
    /// The worker ran out of time or was killed from outside. Only the supervisor can say so.
    #[serde(skip)]
    pub ran_short: bool,
}

/// The text in which a finding was seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Seen {
    /// The skill as its author wrote it.
    Original,
    /// What decoding uncovered in the original. The place is that of the encoded text.
    Decoded,
    /// The rebuilt skill, in which lines may have moved.
    Rebuilt,
}

/// A place on one line. Columns count characters from 1, and the end is exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub line: usize,
    pub column: usize,
    pub end_column: usize,
}

impl Finding {
    pub fn new(rule: &RuleId) -> Self {
        Self {
            rule: rule.clone(),
            seen: Seen::Original,
            file: Escaped::default(),
            span: None,
            bytes: 0..0,
            excerpt: Escaped::default(),
            detail: Escaped::default(),
            mention: false,
            fatal: false,
            ran_short: false,
        }
    }

    /// A finding for a crossed limit, naming the setting that raises it.
    pub fn limit(name: &str, value: usize) -> Self {
        Self::new(rule!("limit.exceeded")).because(format!("over the limit {name} = {value}"))
    }

    pub fn fatal(self) -> Self {
        Self { fatal: true, ..self }
    }

    pub fn in_file(mut self, file: &str) -> Self {
        self.file = Escaped::new(file);
        self
    }

    pub fn because(mut self, detail: impl ToString) -> Self {
        self.detail = detail.to_string().into();
        self
    }

    /// Points at the bytes `range` of `text`, cut at the end of their first line.
    /// Takes time in step with `range.start`, so cap the findings that one file can raise.
    pub fn at(mut self, text: &str, range: Range<usize>) -> Self {
        let (before, rest) = text.split_at(text.floor_char_boundary(range.start));
        let lead = &before[memrchr(b'\n', before.as_bytes()).map_or(0, |at| at + 1)..];
        let tail = &rest[..memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())];
        let matched = &tail[..tail.floor_char_boundary(range.len())];
        let offset = |at: usize| u32::try_from(at).unwrap_or(u32::MAX);
        self.bytes = offset(before.len())..offset(before.len() + matched.len());
        let column = lead.chars().count() + 1;
        self.span = Some(Span {
            line: memchr_iter(b'\n', before.as_bytes()).count() + 1,
            column,
            end_column: column + matched.chars().count().max(1),
        });

        let skipped = lead.char_indices().nth_back(EXCERPT_LEAD - 1).map_or(0, |(at, _)| at);
        let mut shown = lead[skipped..].chars().chain(tail.chars());
        let excerpt: String = shown.by_ref().take(EXCERPT_CHARS).collect();
        let mark = |cut: bool| if cut { "…" } else { "" };
        let (open, close) = (mark(skipped > 0), mark(shown.next().is_some()));
        self.excerpt = format!("{open}{}{close}", excerpt.trim()).into();
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skill::{Rules, Severity};

    #[test]
    fn points_at_the_line_and_counts_characters() {
        let text = "one\nté two\x1b\nthree";
        let finding = Finding::new(rule!("carrier.hook")).at(text, 8..20);
        assert_eq!(finding.span, Some(Span { line: 2, column: 4, end_column: 8 }));
        assert_eq!(finding.excerpt.as_str(), r"té two\u{1b}");
    }

    #[test]
    fn padding_cannot_push_the_match_out_of_the_excerpt() {
        let text = format!("{}needle{}", "a".repeat(5000), "b".repeat(5000));
        assert!(
            Finding::new(rule!("carrier.hook"))
                .at(&text, 5000..5006)
                .excerpt
                .as_str()
                .contains("needle")
        );
    }

    #[test]
    fn a_mention_lowers_only_a_quotable_rule() {
        let mut finding = Finding::new(rule!("package.traversal"));
        finding.mention = true;
        assert_eq!(Rules::builtin().severity_of(&finding), Severity::Critical);
    }
}
