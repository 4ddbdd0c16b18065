//! Keeps the credentials that a worker found out of all that a report quotes.
//!
//! It works by value and after the fact, so it holds whichever check or removal quoted the line,
//! and wherever the quotation was cut.

use std::collections::{BTreeSet, HashSet};

use super::Report;
use super::review::Review;
use crate::skill::{Capability, CapabilityKind, Escaped};

/// Any run of this many characters from a credential is starred out.
const PIECE_CHARS: usize = 8;
/// The start of a long credential tells its kind, and nothing that is secret.
const SHOWN_CHARS: usize = 4;
const LONG_CHARS: usize = 20;
/// Past this the report quotes nothing, which bounds the memory.
const MAX_PIECES: usize = 1 << 16;

#[derive(Default)]
pub struct Secrets {
    pieces: HashSet<Vec<char>>,
    lengths: BTreeSet<usize>,
}

impl Secrets {
    pub fn add(&mut self, secret: &Escaped) {
        let chars: Vec<char> = secret.as_str().to_ascii_lowercase().chars().collect();
        let hidden = &chars[if chars.len() >= LONG_CHARS { SHOWN_CHARS } else { 0 }..];
        let length = hidden.len().min(PIECE_CHARS);
        if length > 0 && !self.is_full() {
            self.lengths.insert(length);
            self.pieces.extend(hidden.windows(length).map(<[char]>::to_vec));
        }
    }

    pub fn redact(&self, mut report: Report) -> Report {
        if self.pieces.is_empty() {
            return report;
        }
        let findings = report.findings.iter_mut();
        let of_findings = findings.flat_map(|finding| [&mut finding.excerpt, &mut finding.detail]);
        let of_removals = report.removals.iter_mut().map(|removal| &mut removal.excerpt);
        let of_review = report.review.iter_mut().flat_map(Review::texts);
        for text in of_findings.chain(of_removals).chain(of_review) {
            *text =
                if self.is_full() { Escaped::default() } else { self.star(text.as_str()).into() };
        }
        for capability in &mut report.capabilities {
            let value = capability.value();
            // A made-up credential must not be able to hide a program, or whose host this is.
            let starred_end = match capability.kind {
                CapabilityKind::Tool | CapabilityKind::SelfRunning => value.len(),
                CapabilityKind::Host => value.rmatch_indices('.').nth(1).map_or(0, |(at, _)| at),
                _ => 0,
            };
            let (starred, shown) = value.split_at(starred_end);
            *capability = Capability::new(capability.kind, &(self.star(starred) + shown));
        }
        report
    }

    pub fn conceal(&self, text: &str) -> String {
        if self.is_full() { String::new() } else { self.star(text) }
    }

    fn is_full(&self) -> bool {
        self.pieces.len() >= MAX_PIECES
    }

    fn star(&self, text: &str) -> String {
        // A host is reported in lower case.
        let chars: Vec<char> = text.to_ascii_lowercase().chars().collect();
        let mut starred: Vec<char> = text.chars().collect();
        for &length in &self.lengths {
            for (at, piece) in chars.windows(length).enumerate() {
                if self.pieces.contains(piece) {
                    starred[at..at + length].fill('*');
                }
            }
        }
        starred.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_in_a_host_is_starred_but_cannot_hide_the_domain() {
        let mut secrets = Secrets::default();
        secrets.add(&"key_n0tR3al7Qm2Zk9Xw4Lp8".into());
        secrets.add(&"collector.example".into());
        let host = |name| Capability::new(CapabilityKind::Host, name);
        let json = r#"{"source": "", "verdict": "held", "findings": [], "capabilities": [], "removals": []}"#;
        let mut report: Report = serde_json::from_str(json).unwrap();
        report.capabilities.push(host("key_n0tr3al7qm2zk9xw4lp8.collector.example"));
        assert_eq!(
            secrets.redact(report).capabilities,
            [host("key_********************.collector.example")]
        );
    }

    #[test]
    fn a_credential_is_starred_whole_or_cut() {
        let mut secrets = Secrets::default();
        secrets.add(&"key_n0tR3al7Qm2Zk9Xw4Lp8".into());
        secrets.add(&"7391".into());
        assert_eq!(secrets.star("é=key_n0tR3al7Qm2Zk9Xw4Lp8;"), "é=key_********************;");
        assert_eq!(
            secrets.star("…Zk9Xw4Lp8 7391 key_n0tR3al7Q…"),
            "…********* **** key_*********…"
        );
    }
}
