//! Which holds a model may lift, where the operator allows it at all.

use crate::scanner::policy::Evidence;
use crate::skill::{Rules, Seen, Severity, Stage};

/// Such text is aimed at the very model that would clear it.
const AIMED_AT_THE_REVIEWER: [&str; 2] = ["prompt-injection.sway-reviewer", "control-token."];

/// A severity that the operator has set stands.
pub fn may_clear(finding: &Evidence) -> bool {
    let is_plain_hold = finding.stops() && !finding.fatal && finding.default_severity.is_none();
    // Of decoded text the models see one line at most.
    is_plain_hold && finding.seen == Seen::Original && is_heuristic(finding.rule.as_str())
}

/// Whether a finding of this rule is a guess at intent, and not a fact or a gap in the checks.
///
/// The operator's own rules are orders, and a credential is never shown to a model.
fn is_heuristic(rule: &str) -> bool {
    Rules::builtin().named(rule).is_some_and(|rule| {
        let guesses = matches!(
            rule.stage,
            Stage::Pattern | Stage::Injection | Stage::Prose | Stage::Flow | Stage::Metadata
        );
        guesses
            && rule.severity < Severity::Critical
            && !rule.unfinished
            && !rule.secret
            && !AIMED_AT_THE_REVIEWER.iter().any(|start| rule.id.as_str().starts_with(start))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_guess_can_be_cleared() {
        for rule in ["download-execute.pipe-to-shell", "prose.concealment", "flow.download-run"] {
            assert!(is_heuristic(rule), "{rule}");
        }
        for rule in [
            "flow.secret-sent",
            "flow.unfinished",
            "verifier.opaque-blob",
            "carrier.hook",
            "limit.exceeded",
            "metadata.hard-coded-credential",
            "prompt-injection.sway-reviewer",
            "control-token.chat-template",
            "review.contested",
        ] {
            assert!(Rules::builtin().named(rule).is_some() && !is_heuristic(rule), "{rule}");
        }
        assert!(!is_heuristic("house.old-mirror"));
    }
}
