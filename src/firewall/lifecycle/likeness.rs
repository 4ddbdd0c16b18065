//! What makes a finding the same one in another version of its skill.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use crate::scanner::Inspected;
use crate::scanner::policy::Evidence;
use crate::skill::{Digest, Escaped, RuleId, Seen, Snapshot};

/// A finding, wherever in its file it now stands.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct Likeness {
    rule: RuleId,
    file: Escaped,
    excerpt: Escaped,
    cause: String,
    passage: Digest,
}

impl Likeness {
    /// `files` are those of `skill`, or of another version. `full` are the files and rules that
    /// reached the cap. A finding that has no place in the files has no likeness.
    pub fn of_each(
        skill: &Inspected,
        files: &Snapshot,
        findings: &[Evidence],
        full: &BTreeSet<(Escaped, RuleId)>,
    ) -> Result<Vec<Option<Self>>> {
        let line_of = |it: &Evidence| {
            // Past the cap, more findings may lie anywhere in the file.
            let is_whole = comes_later(it) || full.contains(&(it.file.clone(), it.rule.clone()));
            it.span.filter(|_| !is_whole).map(|span| span.line)
        };
        let mut passages = skill.passages_in(files, findings, line_of)?.into_iter();
        Ok(findings.iter().map(|it| Some(Self::of(it, passages.next()??))).collect())
    }

    pub fn of(Evidence { rule, file, excerpt, detail, .. }: &Evidence, passage: Digest) -> Self {
        // A cause cites lines, as `file:12`.
        let parts = detail.as_str().split(':');
        let cause = parts.map(|it| it.trim_start_matches(|c: char| c.is_ascii_digit())).collect();
        Self { rule: rule.clone(), file: file.clone(), excerpt: excerpt.clone(), cause, passage }
    }
}

/// Whether only the rebuild raises it. Such a finding is about a whole file.
pub fn comes_later(finding: &Evidence) -> bool {
    finding.seen == Seen::Rebuilt || matches!(finding.rule.category(), "rebuild" | "policy")
}
