//! Fitting the fast path to a labelled set, and saying how far to trust it.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::cases::{self, Case, Expect};
use crate::scanner::policy::{Report, Verdict};
use crate::scanner::review::fast::{self, FastPath, Sample, Trained};
use crate::scanner::{Scanner, on_all_cores};
use crate::skill::Origin;
use crate::skill::review::JURORS;

/// Four questions, and a jury that agrees at once.
const CALLS_TO_BLOCK: usize = 4 + JURORS;

const OTHER_THRESHOLDS: [f64; 3] = [0.9, 0.8, 0.5];

/// Out of fold: each skill was scored by trees that had seen nothing of its author.
#[derive(Serialize)]
pub struct Figures {
    version: u32,
    skills: usize,
    malicious: usize,
    threshold: f64,
    highest_chance: f64,
    blocked: usize,
    blocked_wrongly: usize,
    /// Absent if nothing was blocked.
    precision: Option<f64>,
    /// Suspicious, and not blocked by inspection.
    for_review: usize,
    reviews_saved: usize,
    calls_saved: usize,
    /// What the same trees would do at each of these that is lower.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lower_thresholds: Vec<Figures>,
}

/// Uses the cases of `set` that are to be stopped or delivered.
pub fn train(
    set: &Path,
    authors_file: &Path,
    threshold: f64,
    scanner: &Scanner,
) -> Result<(FastPath, Figures)> {
    fast::check_threshold(threshold)?;
    let mut cases = cases::read(set)?;
    cases.retain(|case| matches!(case.expect, Expect::Stop | Expect::Deliver));
    let authors = authors(authors_file, &cases)
        .with_context(|| format!("cannot use {}", authors_file.display()))?;

    let mut reports = Vec::new();
    let keep = |report| {
        reports.push(report);
        Ok(())
    };
    on_all_cores(&cases, |case| most_suspicious(case, scanner), keep)?;
    let sample = |((case, author), report): ((&Case, String), &Report)| Sample {
        author,
        malicious: case.expect == Expect::Stop,
        triage: report.triage.clone(),
    };
    let samples: Vec<Sample> = cases.iter().zip(authors).zip(&reports).map(sample).collect();

    let Trained { fast_path, out_of_fold } = fast::train(&samples, threshold)?;
    let at = |threshold| Figures::of(&samples, &reports, &out_of_fold, threshold);
    let lower_thresholds =
        OTHER_THRESHOLDS.into_iter().filter(|it| *it < threshold).map(at).collect();
    Ok((fast_path, Figures { lower_thresholds, ..at(threshold) }))
}

/// The author of each case, in order.
fn authors(file: &Path, cases: &[Case]) -> Result<Vec<String>> {
    let text = fs::read_to_string(file)?;
    let mut known = HashMap::new();
    for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
        let row = line.split_once('\t').filter(|(_, author)| !author.trim().is_empty());
        ensure!(row.is_some() || line.trim().is_empty(), "line {number} names no author");
        known.extend(row);
    }
    let author = |case: &Case| {
        let name = case.name.as_str();
        let found = known.get(name).or_else(|| known.get(name.split('/').next()?));
        found.map(|it| it.trim().to_owned()).with_context(|| format!("{name} has no author"))
    };
    cases.iter().map(author).collect()
}

/// A collection is as bad as its worst skill.
fn most_suspicious(case: &Case, scanner: &Scanner) -> Result<Report> {
    let mut reports = Vec::new();
    scanner.inspect(scanner.read(&case.path), Origin::Local.into(), |skill| {
        reports.push(skill.report());
        Ok(())
    })?;
    let worst = reports.into_iter().max_by(|a, b| a.triage.score.total_cmp(&b.triage.score));
    worst.with_context(|| format!("{} holds no skill", case.name))
}

impl Figures {
    fn of(samples: &[Sample], reports: &[Report], chances: &[f64], threshold: f64) -> Self {
        let count =
            |holds: &dyn Fn(usize) -> bool| (0..samples.len()).filter(|&at| holds(at)).count();
        let blocks = |at: usize| chances[at] >= threshold;
        let is_for_review =
            |at: usize| reports[at].triage.suspicious && reports[at].verdict != Verdict::Blocked;
        let blocked = count(&blocks);
        let blocked_wrongly = count(&|at| blocks(at) && !samples[at].malicious);
        let reviews_saved = count(&|at| blocks(at) && is_for_review(at));
        Self {
            version: 1,
            skills: samples.len(),
            malicious: count(&|at| samples[at].malicious),
            threshold,
            highest_chance: chances.iter().copied().fold(0.0, f64::max),
            blocked,
            blocked_wrongly,
            precision: (blocked > 0).then(|| 1.0 - blocked_wrongly as f64 / blocked as f64),
            for_review: count(&is_for_review),
            reviews_saved,
            calls_saved: reviews_saved * CALLS_TO_BLOCK,
            lower_thresholds: Vec::new(),
        }
    }

    pub fn describe(&self) -> String {
        let Self { skills, malicious, threshold, blocked, blocked_wrongly, .. } = self;
        let precision = self.precision.map_or("none".into(), |it| format!("{it:.3}"));
        let lower = self.lower_thresholds.iter().map(|it| {
            let Self { threshold, blocked, blocked_wrongly, calls_saved, .. } = it;
            format!("\n  at {threshold} it would block {blocked}, {blocked_wrongly} honest, and save {calls_saved} calls")
        });
        format!(
            "Trained on {skills} skills, {malicious} of them malicious. On authors left out:\n  \
             blocked at {threshold}: {blocked}, of which {blocked_wrongly} honest; precision {precision}\n  \
             highest chance given: {:.3}\n  \
             reviews saved: {} of {}, which is {} model calls or more{}",
            self.highest_chance,
            self.reviews_saved,
            self.for_review,
            self.calls_saved,
            lower.collect::<String>()
        )
    }
}
