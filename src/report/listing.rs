//! Many verdicts for a person: a line for each that passes, and then those that are stopped in full.

use anyhow::Result;

use super::{colour, say, text};
use crate::scanner::policy::Report;
use crate::skill::Severity;

#[derive(Default)]
pub struct Listing {
    has_lines: bool,
    /// Each with the line that heads it.
    stopped: Vec<(String, Vec<Report>)>,
}

impl Listing {
    /// `note` ends the line of a skill that passes.
    pub fn add(&mut self, report: Report, note: &str) -> Result<()> {
        let line = text::headline(report.verdict.as_str(), &report);
        if report.verdict.is_success() {
            let note =
                if note.is_empty() { String::new() } else { format!("  {}", colour::dim(note)) };
            return self.add_passed(&format!("{line}{note}"));
        }
        self.add_stopped(line, vec![report]);
        Ok(())
    }

    pub fn add_passed(&mut self, line: &str) -> Result<()> {
        self.has_lines = true;
        say(line)
    }

    pub fn add_stopped(&mut self, line: String, reports: Vec<Report>) {
        self.stopped.push((line, reports));
    }

    /// Prints those that are stopped, the worst last, and says whether there were any.
    pub fn finish(mut self) -> Result<bool> {
        self.stopped.sort_by_key(|(_, reports)| reports.iter().map(|it| it.verdict).max());
        for (line, reports) in &self.stopped {
            if std::mem::replace(&mut self.has_lines, true) {
                say("")?;
            }
            say(line)?;
            for report in reports {
                if reports.len() > 1 {
                    say(format!("  in {}", report.source))?;
                }
                let mut stopping = report.clone();
                stopping.findings.retain(|finding| finding.stops());
                text::details(&stopping, Severity::Note, &|_| None)?;
            }
        }
        if !self.stopped.is_empty() {
            say("")?;
        }
        Ok(!self.stopped.is_empty())
    }
}

pub fn next(command: &str, purpose: &str) -> Result<()> {
    say(format!("Next: {}  {}", colour::bold(command), colour::dim(format!("({purpose})"))))
}
