//! Findings that the user has accepted, so that only new ones fail.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::PlacedReport;
use crate::skill::{Escaped, MAX_FINDINGS_OF_A_RULE_IN_A_FILE, RuleId, Severity, saved_text};

const VERSION: u32 = 1;

/// By fingerprint.
#[derive(Default)]
pub struct Baseline(BTreeMap<String, Accepted>);

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(default)]
    findings: Vec<Accepted>,
}

/// It quotes nothing, so the file raises no finding where it is itself scanned.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Accepted {
    /// `file` and `rule` are only for whoever reviews the baseline, and may hold any text.
    file: String,
    rule: Escaped,
    fingerprint: String,
}

impl Baseline {
    pub fn read(file: &Path) -> Result<Self> {
        let read = || -> Result<Stored> {
            let stored: Stored = serde_json::from_str(&saved_text::read(&fs::read(file)?)?)?;
            ensure!(stored.version == VERSION, "this release reads only version {VERSION}");
            Ok(stored)
        };
        let stored =
            read().with_context(|| format!("cannot use the baseline {}", file.display()))?;
        Ok(Self(stored.findings.into_iter().map(|it| (it.fingerprint.clone(), it)).collect()))
    }

    pub fn write(self, file: &Path) -> Result<()> {
        let mut findings: Vec<Accepted> = self.0.into_values().collect();
        findings.sort();
        let count = findings.len();
        let text = serde_json::to_string_pretty(&Stored { version: VERSION, findings })? + "\n";
        fs::write(file, text).with_context(|| format!("cannot write {}", file.display()))?;
        tracing::info!("findings written to {}: {count}", Escaped::path(file));
        Ok(())
    }

    pub fn accept(&mut self, scanned: &PlacedReport) {
        let all = scanned.report.findings.iter().zip(&scanned.places).zip(acceptable(scanned));
        for ((finding, place), _) in all.filter(|(_, acceptable)| *acceptable) {
            let file = place.uri.clone();
            let fingerprint = place.fingerprint.clone();
            self.0.insert(
                fingerprint.clone(),
                Accepted { file, rule: finding.rule.as_str().into(), fingerprint },
            );
        }
    }

    /// For each finding, whether it was accepted.
    pub fn known(&self, scanned: &PlacedReport) -> Vec<bool> {
        let all = scanned.places.iter().zip(acceptable(scanned));
        all.map(|(place, acceptable)| acceptable && self.0.contains_key(&place.fingerprint))
            .collect()
    }
}

/// For each finding, whether accepting it could hide no other. An unfinished check could, and so
/// could a rule that has filled its quota in a file, since one more would go unreported.
fn acceptable(PlacedReport { report, .. }: &PlacedReport) -> Vec<bool> {
    let mut counts: HashMap<(&RuleId, &Escaped, Severity), usize> = HashMap::new();
    for finding in &report.findings {
        *counts.entry((&finding.rule, &finding.file, finding.severity)).or_default() += 1;
    }
    let findings = report.findings.iter();
    findings
        .map(|it| {
            let crowded =
                counts[&(&it.rule, &it.file, it.severity)] >= MAX_FINDINGS_OF_A_RULE_IN_A_FILE;
            !(it.unfinished || it.fatal || crowded)
        })
        .collect()
}
