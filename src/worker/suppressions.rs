//! `.scanignore` and inline `scan:ignore` markers, honoured only for an author's own work.

use std::collections::{BTreeSet, HashMap};

use super::package::{Package, is_manifest};
use crate::skill::{Finding, MANIFEST_FILE, Rules};

const IGNORE_FILE: &str = ".scanignore";
const MARKER: &str = "scan:ignore";
const MAX_RUN: usize = 50;

/// The suppressed line numbers of each file.
pub struct Suppressions(HashMap<String, BTreeSet<usize>>);

impl Suppressions {
    pub fn read(package: &Package) -> Result<Self, Finding> {
        let mut files: HashMap<String, BTreeSet<usize>> = HashMap::new();
        for document in &package.documents {
            let Some((_, text)) = document.text() else { continue };
            for (number, line) in (1..).zip(text.lines()) {
                if document.path.eq_ignore_ascii_case(IGNORE_FILE) {
                    let bad = || {
                        Finding::new(rule!("own.bad-suppression"))
                            .in_file(IGNORE_FILE)
                            .because(line)
                    };
                    let entry = line.split('#').next().unwrap_or_default().trim();
                    if !entry.is_empty() {
                        let (file, first, last) = parse_range(entry).ok_or_else(bad)?;
                        // One line past the limit is enough to fail, however long the range.
                        files
                            .entry(as_reported(file))
                            .or_default()
                            .extend((first..=last).take(MAX_RUN + 1));
                    }
                } else if let Some((before, _)) = line.split_once(MARKER) {
                    // A marker with nothing before it speaks for the next line too.
                    let alone = !before.contains(char::is_alphanumeric);
                    let lines = files.entry(document.path.clone()).or_default();
                    lines.extend(number..=number + usize::from(alone));
                }
            }
        }
        for (file, lines) in &files {
            let lines: Vec<usize> = lines.iter().copied().collect();
            if let Some(run) =
                lines.windows(MAX_RUN + 1).find(|run| run[MAX_RUN] - run[0] == MAX_RUN)
            {
                let cause = format!("it starts at line {}", run[0]);
                return Err(Finding::new(rule!("own.suppression-too-long"))
                    .in_file(file)
                    .because(cause));
            }
        }
        Ok(Self(files))
    }

    pub fn cover(&self, finding: &Finding, rules: &Rules) -> bool {
        let finished = rules.get(&finding.rule).is_some_and(|rule| !rule.unfinished);
        let place = self.0.get(finding.file.as_str()).zip(finding.span);
        finished && place.is_some_and(|(lines, span)| lines.contains(&span.line))
    }
}

/// A path as findings spell it.
fn as_reported(written: &str) -> String {
    let parts = written.split(['/', '\\']).filter(|part| *part != ".");
    let parts = parts.map(|part| if is_manifest(part.as_bytes()) { MANIFEST_FILE } else { part });
    parts.collect::<Vec<_>>().join("/")
}

/// `L10`, `L10-L20`, or either after `path:`.
fn parse_range(entry: &str) -> Option<(&str, usize, usize)> {
    let (file, range) = entry.rsplit_once(':').unwrap_or((MANIFEST_FILE, entry));
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let number = |text: &str| text.trim().strip_prefix(['L', 'l'])?.parse::<usize>().ok();
    let (first, last) = (number(first)?, number(last)?);
    (first <= last).then_some((file.trim(), first, last))
}
