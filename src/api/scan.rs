//! Offline inspection, as `vault-skills scan` does it.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::{Error, serve_as_worker};
use crate::scanner::policy::{self, Evidence, PolicySource};
use crate::scanner::{self, Inspection, ScanOptions};
use crate::skill::{Limits, Scope};

/// Inspects skills, plugins and repositories, each in a sandboxed worker process.
///
/// It uses the built-in rules and the default limits, and reads no variable or config file.
pub struct Scanner(scanner::Scanner);

/// What was found in one skill, plugin or repository.
///
/// Text from a skill has its control and invisible characters escaped. It is still its author's
/// text, so keep it from agents.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Its path. One in an archive reads `all.zip!/folder`.
    pub source: String,
    /// Absent if the package could not be opened.
    pub name: Option<String>,
    /// What the firewall would do with it.
    pub verdict: Verdict,
    /// The worst first.
    pub findings: Vec<Finding>,
}

/// What the firewall would do with a skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Nothing found stops it.
    Passed,
    /// An operator must decide. A check that did not finish ends here too.
    Held,
    /// It has a critical finding, or is malformed.
    Blocked,
}

/// One rule's match.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// An id for `vault-skills rules explain`.
    pub rule: String,
    /// The rule's own words.
    pub title: String,
    /// Within the skill. Empty for the skill as a whole.
    pub file: String,
    /// Counted from 1.
    pub line: Option<usize>,
    /// Whether this finding is enough to hold or block the skill.
    pub stops: bool,
}

impl Scanner {
    /// Call this first thing in `main`. Each worker is your own executable started again, and in
    /// a worker this call does the work and never returns.
    ///
    /// # Errors
    ///
    /// If a worker cannot be started, or the system has no Landlock and seccomp.
    #[allow(clippy::exit, reason = "a worker must not go on into its host's program")]
    pub fn start() -> Result<Self, Error> {
        if let Some(code) = serve_as_worker() {
            std::process::exit(i32::from(code != ExitCode::SUCCESS));
        }
        scanner::Scanner::new(true, Limits::default()).map(Self).map_err(Error::of)
    }

    /// Judges by this policy file from now on.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or has a fault.
    pub fn with_policy(self, file: impl AsRef<Path>) -> Result<Self, Error> {
        let policy = PolicySource::open(Some(file.as_ref()), self.0.policy().rules);
        Ok(Self(self.0.with_policy(policy.map_err(Error::of)?)))
    }

    /// Inspects all that lies at or below `path`. There is always at least one report.
    ///
    /// # Errors
    ///
    /// If `path` does not exist, or a worker cannot be started.
    pub fn scan(&self, path: impl AsRef<Path>) -> Result<Vec<Report>, Error> {
        let mut reports = Vec::new();
        let keep = |report| {
            reports.push(report);
            Ok(())
        };
        let summarise = |_: &Path, skill: Inspection| Report::of(&skill.report());
        let options = ScanOptions::of(Scope::Packages);
        self.0
            .scan_paths(&[PathBuf::from(path.as_ref())], options, summarise, keep)
            .map_err(Error::of)?;
        Ok(reports)
    }
}

impl Report {
    fn of(report: &policy::Report) -> Self {
        let finding = |it: &Evidence| Finding {
            rule: it.rule.to_string(),
            title: it.title.to_string(),
            file: it.file.to_string(),
            line: it.span.map(|span| span.line),
            stops: it.stops(),
        };
        Self {
            source: report.source.to_string(),
            name: report.name.as_ref().map(ToString::to_string),
            verdict: match report.verdict {
                policy::Verdict::Passed | policy::Verdict::Certified => Verdict::Passed,
                policy::Verdict::Deferred | policy::Verdict::Held => Verdict::Held,
                policy::Verdict::Blocked => Verdict::Blocked,
            },
            findings: report.findings.iter().map(finding).collect(),
        }
    }
}
