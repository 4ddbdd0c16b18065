//! A scan, cut down to what holds nothing of the skill's: no name, path, excerpt or cause.

use std::path::{Path, PathBuf};

use super::Fault;
use crate::cli::inputs;
use crate::cli::settings::Settings;
use crate::pipeline::{Inspected, Pipeline};
use crate::policy::Report;
use crate::skill::{Catalogue, Digest, Rule, Scope};

/// OpenClaw turns a warning of over 4,000 characters into a block.
const MAX_RULES: usize = 10;
const MAX_TITLE_CHARS: usize = 150;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    #[default]
    Passed,
    Held,
    /// Blocked, or not checked to the end.
    Failed,
}

#[derive(Default)]
pub struct Judgement {
    /// The rules that stop it, the worst first.
    reasons: Vec<(Outcome, &'static Rule)>,
    pub outcome: Outcome,
    digests: Vec<String>,
}

pub fn pipeline(settings: &Settings) -> Result<Pipeline, Fault> {
    let pipeline = settings.pipeline();
    let fault = "it cannot read its policy, or start a sandboxed worker, which needs Landlock on \
                 Linux 5.13 or later, or the container on such a kernel; `vault-skills scan` says more";
    Ok(pipeline.map_err(|_| fault)?.scanning(Scope::Everything))
}

impl Judgement {
    /// Of every file at or below `paths`.
    pub fn of(paths: &[PathBuf], settings: &Settings) -> Result<Self, Fault> {
        let mut judgement = Self::default();
        let report = |_: &Path, package: Inspected| package.report();
        inputs::inspect_all(paths, &pipeline(settings)?, false, report, |report| {
            judgement.add(&report);
            Ok(())
        })
        .map_err(|_| "it cannot read the files, or start a worker for them")?;
        judgement.reasons.sort_by_key(|&(outcome, rule)| (std::cmp::Reverse(outcome), &rule.id));
        Ok(judgement)
    }

    fn add(&mut self, report: &Report) {
        self.digests.extend(report.digest.map(String::from));
        for finding in report.findings.iter().filter(|finding| finding.stops()) {
            let outcome =
                if finding.is_blocking_or_unfinished() { Outcome::Failed } else { Outcome::Held };
            self.outcome = self.outcome.max(outcome);
            let is_new = |rule: &&Rule| self.reasons.iter().all(|(_, known)| known.id != rule.id);
            let rule = Catalogue::current().get(finding.rule.as_str()).filter(is_new);
            self.reasons.extend(rule.map(|rule| (outcome, rule)));
        }
    }

    /// How much each rule weighs, its id and its title.
    pub fn reasons(&self) -> impl Iterator<Item = (Outcome, &str, String)> {
        self.reasons.iter().take(MAX_RULES).map(|&(outcome, rule)| {
            (outcome, rule.id.as_str(), rule.title.trim().chars().take(MAX_TITLE_CHARS).collect())
        })
    }

    /// Of all that was read.
    pub fn digest(&self) -> Digest {
        Digest::of_parts(&self.digests)
    }
}
