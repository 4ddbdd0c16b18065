//! What an inspection of the rebuilt bytes adds to that of the original.

use std::collections::HashSet;
use std::io;

use anyhow::Result;

use super::{Inspected, brief};
use crate::attest::{Certificate, Level};
use crate::pipeline::reply::Reply;
use crate::policy::{IN_REBUILT, Report};
use crate::sandbox::Task;
use crate::skill::{CERTIFICATE_FILE, Finding, Snapshot};

impl Inspected<'_> {
    /// Judges this original together with what was `published` for it, and rebuilds nothing.
    pub fn recheck(&mut self, published: Snapshot, certificate: &Certificate) -> Result<Report> {
        self.heed_review(certificate);
        let mut later = self.inspect_published(published)?;
        let files = certificate.files.iter().filter(|(_, record)| !record.rebuilt);
        let not_rebuilt = files.map(|(path, _)| path.clone()).collect();
        let by_model = certificate.provenance.rebuild.level != Level::Structural;
        later.extend(self.check_rebuild(by_model, &not_rebuilt));
        Ok(self.report_with(later))
    }

    pub(in crate::pipeline) fn inspect_published(
        &self,
        mut published: Snapshot,
    ) -> Result<Vec<Finding>> {
        published.entries.retain(|entry| entry.path != CERTIFICATE_FILE.as_bytes());
        Ok(self.news_in_rebuild(&self.look_again(&published)?, true))
    }

    pub(super) fn look_again(&self, rebuilt: &Snapshot) -> io::Result<Reply> {
        let job = self.pipeline.job(Task::Inspect { own: false });
        Reply::briefed(self.pipeline, job, &brief(self.judge.policy()), rebuilt)
    }

    /// The findings of weight that the original did not have, and all else that the rebuild added.
    pub(super) fn news_in_rebuild(&self, inspection: &Reply, has_manifest: bool) -> Vec<Finding> {
        let waived: Vec<&Finding> =
            self.reply.findings.iter().filter(|it| self.weigh(it).waived.is_some()).collect();
        let mut news: Vec<Finding> = inspection
            .findings
            .iter()
            .filter(|found| !waived.iter().any(|before| is_echo(found, before)))
            .map(|found| found.clone().because(format!("{IN_REBUILT} {}", found.detail).trim_end()))
            .filter(|found| self.weigh(found).has_weight())
            .collect();
        for added in inspection.capabilities.difference(&self.reply.capabilities) {
            news.push(Finding::new("rebuild.new-capability").because(added));
            news.extend(self.judge.policy().file.check_capability(added));
        }

        let name = |reply: &Reply| reply.identity.as_ref().map(|identity| identity.name.clone());
        let is_same = name(inspection) == name(&self.reply) && has_manifest;
        if !is_same && !news.iter().any(|found| found.fatal) {
            let cause = "the rebuild is not the same skill";
            news.push(Finding::new("worker.failed").because(cause).fatal());
        }
        news
    }
}

/// Whether `found` in the rebuilt bytes is `before` over again. A rebuild moves lines, respells
/// markup and drops comments, so the place may differ and words may go. No word may come.
fn is_echo(found: &Finding, before: &Finding) -> bool {
    if found.fatal || (&found.rule, &found.file) != (&before.rule, &before.file) {
        return false;
    }
    if found.span.is_none() || before.span.is_none() {
        return (&found.excerpt, &found.detail) == (&before.excerpt, &before.detail);
    }
    let (text, known) = (found.excerpt.as_str(), words(before.excerpt.as_str()));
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
        Finding::new("flow.download-run").in_file("a.sh").at(&text, line..text.len())
    }

    #[test]
    fn a_finding_may_move_and_lose_its_comment_but_not_gain_a_word() {
        let before = found("* get https://tools.example/i.sh # from our own server", 9);
        assert!(is_echo(&found("- get https://tools.example/i.sh", 2), &before));
        assert!(!is_echo(&found("- get https://other.example/i.sh", 9), &before));
        assert!(!is_echo(&found("- get https://server.example/i.sh", 9), &before));
        assert!(!is_echo(&before.clone().in_file("b.sh"), &before));
        assert!(!is_echo(&before.clone().fatal(), &before));
    }
}
