//! A triage result as a row of numbers.

use std::collections::{BTreeMap, BTreeSet};

use forust_ml::{GradientBooster, Matrix};
use serde::{Deserialize, Serialize};

use crate::scanner::policy::Triage;

/// The columns, by name, so that a trained file outlives a release that adds a signal.
#[derive(Serialize, Deserialize)]
pub struct Features(Vec<String>);

impl Features {
    pub fn seen_in<'a>(all: impl Iterator<Item = &'a Triage>) -> Self {
        let names: BTreeSet<String> = all.flat_map(|it| figures(it).into_keys()).collect();
        Self(names.into_iter().collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// One column after another. A signal that was not raised weighs nothing.
    pub fn columns(&self, rows: &[&Triage]) -> Vec<f64> {
        let rows: Vec<_> = rows.iter().map(|triage| figures(triage)).collect();
        let column = |name| rows.iter().map(move |row| row.get(name).copied().unwrap_or_default());
        self.0.iter().flat_map(column).collect()
    }

    pub fn log_odds(&self, trees: &GradientBooster, triage: &Triage) -> f64 {
        trees.predict(&Matrix::new(&self.columns(&[triage]), 1, self.len()), false)[0]
    }
}

fn figures(triage: &Triage) -> BTreeMap<String, f64> {
    let counts = serde_json::to_value(triage.counts).unwrap_or_default();
    let counts = counts.as_object().into_iter().flatten();
    let counts =
        counts.filter_map(|(name, count)| Some((format!("count:{name}"), count.as_f64()?)));
    let signals = triage.signals.iter().map(|it| (format!("signal:{}", it.name), it.weight));
    counts.chain(signals).chain([("score".to_owned(), triage.score)]).collect()
}
