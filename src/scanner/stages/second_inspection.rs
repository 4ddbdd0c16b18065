//! What an inspection of the rebuilt bytes adds to that of the original.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::judging::brief;
use super::{Inspected, Inspection};
use crate::sandbox::tasks::Inspect;
use crate::scanner::policy::Report;
use crate::scanner::tasks::InspectReply;
use crate::skill::{Finding, RuleId, SafePath, Seen, Snapshot};

/// A published skill, with what its certificate says of how it was made.
pub struct Published {
    pub folder: Snapshot,
    pub cleared_by_review: BTreeSet<RuleId>,
    pub not_rebuilt: BTreeSet<SafePath>,
    pub by_model: bool,
}

impl Inspected<'_> {
    /// Judges this original together with what was published for it, and rebuilds nothing.
    pub fn recheck(&mut self, published: Published) -> Result<Report> {
        self.0.clear_again(&published.cleared_by_review);
        let second = self.inspect_rebuilt(&published.folder.without_certificate())?;
        let mut later = self.new_in_rebuild(&second, true);
        later.extend(self.check_rebuild(published.by_model, &published.not_rebuilt));
        Ok(self.report_with(&later))
    }
}

impl Inspection<'_> {
    pub(super) fn inspect_rebuilt(&self, rebuilt: &Snapshot) -> Result<InspectReply> {
        let policy = self.judge.policy();
        let drop = Cow::Borrowed(rebuilt);
        // The review of reworded text must be shown the findings of every file.
        let checked = self.reply.checked.as_deref().filter(|_| self.scanner.reword.is_none());
        let checked = checked.unwrap_or_default().into();
        let task = Inspect { drop, mode: self.mode, brief: brief(policy), own: false, checked };
        InspectReply::of(self.scanner, &policy.rules, &task)
    }

    /// The findings of weight that the original did not have, and all else that the rebuild added.
    pub(super) fn new_in_rebuild(
        &self,
        inspection: &InspectReply,
        has_manifest: bool,
    ) -> Vec<Finding> {
        let waived: Vec<&Finding> =
            self.reply.findings.iter().filter(|it| self.weigh(it).waived.is_some()).collect();
        let mut new: Vec<Finding> = inspection
            .findings
            .iter()
            .filter(|found| !waived.iter().any(|before| is_repeat(found, before)))
            .map(seen_in_rebuild)
            .filter(|found| self.weigh(found).has_weight())
            .collect();
        for added in inspection.capabilities.difference(&self.reply.capabilities) {
            new.push(Finding::new(rule!("rebuild.new-capability")).because(added));
            new.extend(self.judge.policy().file.check_capability(added));
        }

        let name =
            |reply: &InspectReply| reply.identity.as_ref().map(|identity| identity.name.clone());
        let is_same = name(inspection) == name(&self.reply) && has_manifest;
        if !is_same && !new.iter().any(|found| found.fatal) {
            let cause = "the rebuild is not the same skill";
            new.push(Finding::new(rule!("worker.failed")).because(cause).fatal());
        }
        new
    }
}

fn seen_in_rebuild(found: &Finding) -> Finding {
    let cause = format!("in the rebuilt skill {}", found.detail);
    Finding { seen: Seen::Rebuilt, ..found.clone() }.because(cause.trim_end())
}

/// Whether `found` in the rebuilt bytes is `before` over again. A rebuild moves lines, respells
/// markup and drops comments, so the place may differ and words may go. No word may come.
fn is_repeat(found: &Finding, before: &Finding) -> bool {
    if found.fatal || (&found.rule, &found.file) != (&before.rule, &before.file) {
        return false;
    }
    if found.span.is_none() || before.span.is_none() {
        return (&found.excerpt, &found.detail) == (&before.excerpt, &before.detail);
    }
    let text = found.excerpt.as_str();
    let known = words(before.excerpt.as_str());
    // An excerpt of a long line is cut, perhaps in mid-word.
    let whole = text.strip_prefix('…').map_or(text, |it| it.trim_start_matches(is_in_word));
    let whole = whole.strip_suffix('…').map_or(whole, |it| it.trim_end_matches(is_in_word));
    words(whole).is_subset(&known)
}

/// A host or a path is one word, so that its parts cannot be put together anew.
fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '.' | '/' | '-')
}

fn words(text: &str) -> HashSet<&str> {
    text.split(|c| !is_in_word(c)).filter(|word| word.contains(char::is_alphanumeric)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str, line: usize) -> Finding {
        let text = format!("{}{text}", "\n".repeat(line));
        Finding::new(rule!("flow.download-run")).in_file("a.sh").at(&text, line..text.len())
    }

    #[test]
    fn a_finding_may_move_and_lose_its_comment_but_not_gain_a_word() {
        let before = found("* get https://tools.example/i.sh # from our own server", 9);
        assert!(is_repeat(&found("- get https://tools.example/i.sh", 2), &before));
        assert!(!is_repeat(&found("- get https://other.example/i.sh", 9), &before));
        assert!(!is_repeat(&found("- get https://server.example/i.sh", 9), &before));
        assert!(!is_repeat(&before.clone().in_file("b.sh"), &before));
        assert!(!is_repeat(&before.clone().fatal(), &before));
    }
}
