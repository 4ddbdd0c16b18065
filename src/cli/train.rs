//! `train`: fitting the fast path to a labelled set, and saying how far to trust it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::eval::cases::{self, Case, Expect};
use super::inputs;
use super::output::say;
use super::settings::Settings;
use crate::pipeline::Pipeline;
use crate::policy::{Report, Verdict};
use crate::review::fast::{self, Sample, Trained};
use crate::skill::review::JURORS;

/// Four questions, and a jury that agrees at once.
const CALLS_TO_BLOCK: usize = 4 + JURORS;

#[derive(clap::Args)]
pub struct Args {
    /// A labelled set, as for `eval`. Only the cases to stop or to deliver are used
    #[arg(value_name = "SET")]
    set: PathBuf,
    /// Lines of a case's name or top folder, a tab, and its author [default: SET/authors.tsv]
    #[arg(long, value_name = "FILE")]
    authors: Option<PathBuf>,
    /// Where to write the trees
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The chance of being malicious from which a skill is blocked
    #[arg(long, value_name = "CHANCE", default_value_t = fast::DEFAULT_THRESHOLD)]
    threshold: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Out of fold: each skill was scored by trees that had seen nothing of its author.
#[derive(Serialize)]
struct Figures {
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
}

pub fn run(args: &Args, settings: &Settings) -> Result<bool> {
    fast::check_threshold(args.threshold)?;
    let mut cases = cases::read(&args.set)?;
    cases.retain(|case| matches!(case.expect, Expect::Stop | Expect::Deliver));
    let file = args.authors.clone().unwrap_or_else(|| args.set.join("authors.tsv"));
    let authors =
        authors(&file, &cases).with_context(|| format!("cannot use {}", file.display()))?;

    let (pipeline, mut reports) = (settings.pipeline()?, Vec::new());
    let keep = |report| {
        reports.push(report);
        Ok(())
    };
    inputs::on_all_cores(&cases, |case| most_suspicious(case, &pipeline), keep)?;
    let sample = |((case, author), report): ((&Case, String), &Report)| Sample {
        author,
        malicious: case.expect == Expect::Stop,
        triage: report.triage.clone(),
    };
    let samples: Vec<Sample> = cases.iter().zip(authors).zip(&reports).map(sample).collect();

    let Trained { fast_path, out_of_fold } = fast::train(&samples, args.threshold)?;
    fs::write(&args.out, serde_json::to_vec(&fast_path)?)
        .with_context(|| format!("cannot write {}", args.out.display()))?;
    let figures = Figures::of(&samples, &reports, &out_of_fold, args.threshold);
    say(if args.json { serde_json::to_string(&figures)? } else { figures.describe() })?;
    Ok(true)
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
fn most_suspicious(case: &Case, pipeline: &Pipeline) -> Result<Report> {
    let mut reports = Vec::new();
    pipeline.inspect(inputs::read(&case.path, pipeline), |skill| {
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
        }
    }

    fn describe(&self) -> String {
        let Self { skills, malicious, threshold, blocked, blocked_wrongly, .. } = self;
        let precision = self.precision.map_or("none".into(), |it| format!("{it:.3}"));
        format!(
            "Trained on {skills} skills, {malicious} of them malicious. On authors left out:\n  \
             blocked at {threshold}: {blocked}, of which {blocked_wrongly} honest; precision {precision}\n  \
             highest chance given: {:.3}\n  \
             reviews saved: {} of {}, which is {} model calls or more",
            self.highest_chance, self.reviews_saved, self.for_review, self.calls_saved
        )
    }
}
