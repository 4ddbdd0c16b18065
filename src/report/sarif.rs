//! SARIF 2.1.0 as GitHub's code scanning takes it: one run for all packages.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde_json::{Value, json};

use super::Placed;
use crate::scanner::policy::Evidence;
use crate::skill::{Escaped, RuleId, Rules, Severity, Span};

/// GitHub keeps this many, and refuses a file with over five times as many.
const MAX_RESULTS: usize = 5_000;
/// Each at four bytes, the messages then stay within the 10 MB of an upload, even unpacked.
const MAX_MESSAGE_CHARS: usize = 350;

pub struct Sarif {
    rules: Arc<Rules>,
    /// The description of each rule that has a result.
    described: BTreeMap<RuleId, Value>,
    results: Vec<(Severity, Value)>,
    /// A skill that is also reached by a link is found twice.
    seen: HashSet<String>,
}

impl Sarif {
    pub fn new(rules: Arc<Rules>) -> Self {
        Self { rules, described: BTreeMap::new(), results: Vec::new(), seen: HashSet::new() }
    }

    /// `known` says whether the baseline, if there is one, has the finding. GitHub opens an alert
    /// for every result, suppressed or not, so what is known or waived is left out.
    pub fn add(&mut self, evidence: &Evidence, place: Placed, known: Option<bool>) {
        let is_accepted = known == Some(true) || evidence.waived.is_some();
        if is_accepted || !self.seen.insert(place.fingerprint.clone()) {
            return;
        }
        self.described.entry(evidence.rule.clone()).or_insert_with(|| rule(evidence, &self.rules));
        let mut result = result(evidence, &place);
        if known.is_some() {
            result["baselineState"] = "new".into();
        }
        self.results.push((evidence.severity, result));
    }

    pub fn finish(mut self) -> Result<String> {
        let mut invocation = json!({"executionSuccessful": true});
        if let Some(excess @ 1..) = self.results.len().checked_sub(MAX_RESULTS) {
            self.results.sort_by_key(|&(severity, _)| Reverse(severity));
            self.results.truncate(MAX_RESULTS);
            let text =
                format!("SARIF holds the worst {MAX_RESULTS} findings, and leaves out {excess}");
            tracing::warn!("{text}");
            invocation["toolExecutionNotifications"] = json!([{"message": {"text": text}}]);
        }
        let driver = json!({
            "name": "vault-skills",
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "version": env!("CARGO_PKG_VERSION"),
            "rules": self.described.into_values().collect::<Vec<_>>(),
        });
        Ok(serde_json::to_string_pretty(&json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": driver},
                "invocations": [invocation],
                "columnKind": "unicodeCodePoints",
                "results": self.results.into_iter().map(|(_, result)| result).collect::<Vec<_>>(),
            }],
        }))?)
    }
}

fn rule(evidence: &Evidence, rules: &Rules) -> Value {
    // The rule's own severity, which a mention of it does not lower.
    let rule = rules.get(&evidence.rule);
    let score = match rule.map_or(evidence.severity, |rule| rule.severity) {
        Severity::Critical => "9.5",
        Severity::High => "8.0",
        Severity::Medium => "5.0",
        Severity::Note => "2.0",
    };
    // An operator's rule may leave these empty, which GitHub refuses.
    let or_id =
        |text: &Escaped| if text.is_empty() { evidence.rule.to_string() } else { text.to_string() };
    json!({
        "id": evidence.rule,
        "shortDescription": {"text": or_id(&evidence.title)},
        "fullDescription": {"text": or_id(&evidence.title)},
        "help": {"text": or_id(&evidence.advice)},
        "properties": {"security-severity": score, "tags": ["security", or_id(&evidence.technique)]},
    })
}

fn result(evidence: &Evidence, place: &Placed) -> Value {
    let span = place.span.unwrap_or(Span { line: 1, column: 1, end_column: 2 });
    // Without a line of its own, a place inside an archive has to be told in words.
    let packed = place.span.is_none() && evidence.span.is_some();
    let inner = if packed { format!("in {}", evidence.file) } else { String::new() };
    let title =
        if evidence.title.is_empty() { evidence.rule.as_str() } else { evidence.title.as_str() };
    let parts = [title, &inner, evidence.detail.as_str(), evidence.excerpt.as_str()];
    let message: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    json!({
        "ruleId": evidence.rule,
        "level": match evidence.severity {
            Severity::Critical | Severity::High => "error",
            Severity::Medium => "warning",
            Severity::Note => "note",
        },
        "message": {"text": inert(&message.join(": "))},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": place.uri},
            "region": {
                "startLine": span.line.max(1), "endLine": span.line.max(1),
                "startColumn": span.column.max(1), "endColumn": span.end_column.max(2),
            },
        }}],
        "partialFingerprints": {"primaryLocationLineHash": place.fingerprint},
    })
}

/// Brackets would let skill text become a link in the viewer, and `{0}` a placeholder.
fn inert(text: &str) -> String {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{\d+\}").expect("the pattern is valid"));
    let text: String = text.chars().take(MAX_MESSAGE_CHARS).collect();
    let text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    PLACEHOLDER.replace_all(&text, "{$0}").into_owned()
}
