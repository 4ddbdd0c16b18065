//! Questions about a drop's files that need no inspection.

use std::borrow::Cow;

use anyhow::Result;

use crate::sandbox::tasks::{FindLostFiles, LostFile, Preview};
use crate::scanner::Scanner;
use crate::skill::{Finding, Outline, SafePath, Snapshot};

/// More would tell the operator nothing new.
const MAX_LOST_FILES: usize = 20;

impl Scanner {
    /// `None` if the worker failed on it.
    pub fn outline(&self, drop: Snapshot) -> Result<Option<Outline>> {
        Ok(self.start(&self.policy.rules())?.output(&Preview { drop }).ok())
    }

    /// A finding for each of the `wanted` files that the skill lacks and names.
    pub fn lost_files(&self, skill: &Snapshot, wanted: Vec<SafePath>) -> Result<Vec<Finding>> {
        let task = FindLostFiles { skill: Cow::Borrowed(skill), wanted };
        let finding = |LostFile { path, named_in }| Finding {
            file: named_in,
            ..Finding::new(rule!("update.lost-file")).because(path)
        };
        Ok(match self.start(&self.policy.rules())?.output(&task) {
            Ok(lost) => lost.into_iter().take(MAX_LOST_FILES).map(finding).collect(),
            Err(failure) => vec![failure],
        })
    }
}
