//! A scan, cut down to what holds nothing of the skill's: no name, path, excerpt or cause.

use std::path::{Path, PathBuf};

use super::gate::{Fault, MakeScanner};
use crate::scanner::policy::{Evidence, FailOn, Report};
use crate::scanner::{Inspection, ScanOptions, Scanner};
use crate::skill::{Digest, Escaped, RuleId, Scope};

/// OpenClaw turns a warning of over 4,000 characters into a block.
const MAX_RULES: usize = 10;
const MAX_TITLE_CHARS: usize = 150;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum GateVerdict {
    #[default]
    Passed,
    Held,
    /// Blocked, or not checked to the end.
    Failed,
}

struct Reason {
    outcome: GateVerdict,
    rule: RuleId,
    /// The rule's own words.
    title: Escaped,
}

#[derive(Default)]
pub struct Judgement {
    /// The rules that stop it, the worst first.
    reasons: Vec<Reason>,
    pub outcome: GateVerdict,
    digests: Vec<String>,
}

pub fn start_scanner(make_scanner: MakeScanner) -> Result<Scanner, Fault> {
    let fault = "it cannot read its policy, or start a sandboxed worker, which needs Landlock on \
                 Linux 5.13 or later, or the container on such a kernel; `vault-skills scan` says more";
    make_scanner().map_err(|_| fault)
}

impl Judgement {
    /// Of every file at or below `paths`.
    pub fn of(paths: &[PathBuf], make_scanner: MakeScanner) -> Result<Self, Fault> {
        let mut judgement = Self::default();
        let report = |_: &Path, package: Inspection| package.report();
        let options = ScanOptions::of(Scope::Everything);
        start_scanner(make_scanner)?
            .scan_paths(paths, options, report, |report| {
                judgement.add(&report);
                Ok(())
            })
            .map_err(|_| "it cannot read the files, or start a worker for them")?;
        judgement.reasons.sort_by_key(|it| (std::cmp::Reverse(it.outcome), it.rule.clone()));
        Ok(judgement)
    }

    fn add(&mut self, report: &Report) {
        self.digests.extend(report.digest.map(String::from));
        for finding in report.findings.iter().filter(|finding| FailOn::Held.fails(finding)) {
            let outcome = if FailOn::Blocked.fails(finding) {
                GateVerdict::Failed
            } else {
                GateVerdict::Held
            };
            self.outcome = self.outcome.max(outcome);
            if self.reasons.iter().all(|known| known.rule != finding.rule) {
                let Evidence { rule, title, .. } = finding.clone();
                self.reasons.push(Reason { outcome, rule, title });
            }
        }
    }

    /// How much each rule weighs, its id and its title.
    pub fn reasons(&self) -> impl Iterator<Item = (GateVerdict, &str, String)> {
        self.reasons.iter().take(MAX_RULES).map(|Reason { outcome, rule, title }| {
            (*outcome, rule.as_str(), title.as_str().chars().take(MAX_TITLE_CHARS).collect())
        })
    }

    /// Of all that was read.
    pub fn digest(&self) -> Digest {
        Digest::of_parts(&self.digests)
    }
}
