//! The fast path: boosted trees over the triage figures, which block a plain attack before any
//! model is asked. They can only block, so what they miss is still reviewed.

mod calibration;
mod features;
#[cfg(test)]
mod tests;
mod training;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use forust_ml::GradientBooster;
use serde::{Deserialize, Serialize};

use self::calibration::Calibration;
use self::features::Features;
pub use self::training::{Sample, Trained, train};
use crate::scanner::policy::Triage;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct FastPath {
    version: u32,
    /// The chance of being malicious from which a skill is blocked.
    threshold: f64,
    calibration: Calibration,
    features: Features,
    trees: GradientBooster,
}

impl FastPath {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || Self::parse(&std::fs::read(path)?);
        read().with_context(|| format!("cannot use the fast path {}", path.display()))
    }

    /// The chance that the skill is malicious, if that is enough to block it.
    pub fn blocks(&self, triage: &Triage) -> Option<f64> {
        let chance = self.calibration.chance(self.features.log_odds(&self.trees, triage));
        (chance >= self.threshold).then_some(chance)
    }

    fn parse(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let Versioned { version } = serde_json::from_slice(json)?;
        ensure!(version <= VERSION, "its format {version} is from a newer release");
        let this: Self = serde_json::from_slice(json)?;
        check_threshold(this.threshold)?;
        ensure!(this.is_walkable(), "its trees are damaged");
        Ok(this)
    }

    /// The crate follows a tree's indexes unchecked.
    fn is_walkable(&self) -> bool {
        self.trees.trees.iter().all(|tree| {
            let leads_on = |at, child| at < child && child < tree.nodes.len();
            let mut splits = tree.nodes.iter().enumerate().filter(|(_, node)| !node.is_leaf);
            !tree.nodes.is_empty()
                && splits.all(|(at, node)| {
                    let children = [node.left_child, node.right_child, node.missing_node];
                    node.split_feature < self.features.len()
                        && children.into_iter().all(|child| leads_on(at, child))
                })
        })
    }
}

pub fn check_threshold(threshold: f64) -> Result<()> {
    ensure!(threshold > 0.5 && threshold < 1.0, "the threshold must lie between 0.5 and 1");
    Ok(())
}
