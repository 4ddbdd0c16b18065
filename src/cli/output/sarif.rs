//! SARIF 2.1.0, one run for all skills.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::say;
use crate::policy::{Evidence, Report};
use crate::skill::{Catalogue, Digest, Escaped, Severity, Span};

#[derive(Default)]
pub struct Sarif {
    rules: BTreeMap<Escaped, Value>,
    results: Vec<Value>,
}

impl Sarif {
    /// `path` is the skill's folder, or the one file that it came in.
    pub fn add(&mut self, path: &Path, report: &Report) {
        for evidence in &report.findings {
            self.rules.entry(evidence.rule.clone()).or_insert_with(|| rule(evidence));
            self.results.push(result(path, evidence));
        }
    }

    pub fn finish(self) -> Result<()> {
        let driver = json!({
            "name": "vault-skills",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": self.rules.into_values().collect::<Vec<_>>(),
        });
        say(serde_json::to_string_pretty(&json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": self.results}],
        }))?)
    }
}

fn rule(evidence: &Evidence) -> Value {
    // The rule's own severity, which a mention of it does not lower.
    let rule = Catalogue::current().get(evidence.rule.as_str());
    let score = match rule.map_or(evidence.severity, |rule| rule.severity) {
        Severity::Critical => "9.5",
        Severity::High => "8.0",
        Severity::Medium => "5.0",
        Severity::Note => "2.0",
    };
    json!({
        "id": evidence.rule,
        "shortDescription": {"text": evidence.title},
        "fullDescription": {"text": evidence.title},
        "help": {"text": evidence.advice},
        "properties": {"security-severity": score, "tags": ["security", evidence.technique]},
    })
}

fn result(path: &Path, evidence: &Evidence) -> Value {
    // A place inside an archive has no line in a file that a viewer could open.
    let (outer, packed) = match evidence.file.as_str().split_once("!/") {
        Some((archive, _)) => (archive, true),
        None => (evidence.file.as_str(), false),
    };
    let outer = if outer.is_empty() { crate::skill::MANIFEST_FILE } else { outer };
    let file = if path.is_dir() { path.join(outer) } else { path.to_owned() };
    let plain = !packed
        && (path.is_dir() || !crate::skill::Snapshot::is_archive_name(&path.to_string_lossy()));
    let span =
        evidence.span.filter(|_| plain).unwrap_or(Span { line: 1, column: 1, end_column: 2 });

    let parts = [&evidence.title, &evidence.detail, &evidence.excerpt];
    let message: Vec<&str> =
        parts.iter().map(|part| part.as_str()).filter(|part| !part.is_empty()).collect();
    let identity = [&evidence.rule, &evidence.file, &evidence.excerpt].map(Escaped::as_str);
    json!({
        "ruleId": evidence.rule,
        "level": match evidence.severity {
            Severity::Critical | Severity::High => "error",
            Severity::Medium => "warning",
            Severity::Note => "note",
        },
        // Brackets would let skill text become a link in the viewer.
        "message": {"text": message.join(": ").replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(&file)},
            "region": {
                "startLine": span.line, "endLine": span.line,
                "startColumn": span.column, "endColumn": span.end_column,
            },
        }}],
        "partialFingerprints": {"primaryLocationLineHash": Digest::of_parts(identity).short()},
    })
}

/// Relative to the working folder where it can be, as code scanning expects.
fn uri(file: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let file = file.strip_prefix(&here).or(file.strip_prefix(".")).unwrap_or(file);
    let scheme = if file.is_absolute() { "file://" } else { "" };
    let bytes = file.as_os_str().as_encoded_bytes().iter();
    bytes.fold(scheme.to_owned(), |uri, &byte| match byte {
        b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => {
            format!("{uri}{}", char::from(byte))
        }
        _ => format!("{uri}%{byte:02X}"),
    })
}
