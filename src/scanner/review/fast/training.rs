//! Fitting the trees, and measuring them on authors that they were not fitted on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use forust_ml::{GradientBooster, Matrix};

use super::{Calibration, FastPath, Features, VERSION, check_threshold};
use crate::scanner::policy::Triage;

const TREES: usize = 100;
const DEPTH: usize = 3;
const LEARNING_RATE: f32 = 0.1;
const FOLDS: usize = 5;
/// One is left out to measure, one more to calibrate, and the trees need a third.
const MIN_AUTHORS: usize = 3;

pub struct Sample {
    /// One author's skills are often copies of each other, so they stay in one fold.
    pub author: String,
    pub malicious: bool,
    pub triage: Triage,
}

pub struct Trained {
    pub fast_path: FastPath,
    /// For each sample, the chance that trees and a calibration without its author gave it.
    pub out_of_fold: Vec<f64>,
}

pub fn train(samples: &[Sample], threshold: f64) -> Result<Trained> {
    check_threshold(threshold)?;
    for (malicious, kind) in [(true, "malicious"), (false, "honest")] {
        let of_kind: Vec<_> = samples.iter().filter(|it| it.malicious == malicious).collect();
        let found = by_author(&of_kind).len();
        ensure!(
            found >= MIN_AUTHORS,
            "training needs {kind} skills of {MIN_AUTHORS} authors or more, and the set has {found}"
        );
    }
    let features = Features::seen_in(samples.iter().map(|sample| &sample.triage));
    let all: Vec<&Sample> = samples.iter().collect();
    let out_of_fold = cross_validate(&all, |known| {
        let trees = fit(known, &features)?;
        let calibration = calibrate(known, &features)?;
        let features = &features;
        Ok(move |triage: &Triage| calibration.chance(features.log_odds(&trees, triage)))
    })?;
    let trees = fit(&all, &features)?;
    let calibration = calibrate(&all, &features)?;
    let fast_path = FastPath { version: VERSION, threshold, calibration, features, trees };
    Ok(Trained { fast_path, out_of_fold })
}

fn fit(samples: &[&Sample], features: &Features) -> Result<GradientBooster> {
    let rows: Vec<&Triage> = samples.iter().map(|sample| &sample.triage).collect();
    let labels: Vec<f64> = samples.iter().map(|sample| f64::from(sample.malicious)).collect();
    let mut trees = GradientBooster::default()
        .set_iterations(TREES)
        .set_max_depth(DEPTH)
        .set_learning_rate(LEARNING_RATE)
        // A fold may hold one class alone, whose base rate has no log-odds.
        .set_initialize_base_score(false)
        .set_base_score(0.0)
        .set_parallel(false);
    let columns = features.columns(&rows);
    trees.fit_unweighted(&Matrix::new(&columns, rows.len(), features.len()), &labels, None)?;
    Ok(trees)
}

fn calibrate(samples: &[&Sample], features: &Features) -> Result<Calibration> {
    let scores = cross_validate(samples, |known| {
        let trees = fit(known, features)?;
        Ok(move |triage: &Triage| features.log_odds(&trees, triage))
    })?;
    let labels = samples.iter().map(|sample| sample.malicious);
    Ok(Calibration::fit(&scores.into_iter().zip(labels).collect::<Vec<_>>()))
}

/// Scores each sample by what `learn` made of the other folds.
pub(super) fn cross_validate<Scorer: Fn(&Triage) -> f64>(
    samples: &[&Sample],
    learn: impl Fn(&[&Sample]) -> Result<Scorer>,
) -> Result<Vec<f64>> {
    let mut authors: Vec<Vec<usize>> = by_author(samples).into_values().collect();
    // Authors go to the folds in turn, the most malicious first, so that each fold gets some attacks.
    authors.sort_by_key(|own| Reverse(own.iter().filter(|&&at| samples[at].malicious).count()));
    let mut scores = vec![0.0; samples.len()];
    for fold in 0..FOLDS.min(authors.len()) {
        let others = authors.iter().enumerate().filter(|(rank, _)| rank % FOLDS != fold);
        let known: Vec<&Sample> = others.flat_map(|(_, own)| own).map(|&at| samples[at]).collect();
        let score = learn(&known)?;
        for &at in authors.iter().skip(fold).step_by(FOLDS).flatten() {
            scores[at] = score(&samples[at].triage);
        }
    }
    Ok(scores)
}

fn by_author<'a>(samples: &[&'a Sample]) -> BTreeMap<&'a str, Vec<usize>> {
    let mut authors = BTreeMap::<_, Vec<_>>::new();
    for (at, sample) in samples.iter().enumerate() {
        authors.entry(sample.author.as_str()).or_default().push(at);
    }
    authors
}
