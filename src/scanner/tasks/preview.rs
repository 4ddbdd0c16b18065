//! Questions about a drop's files that need no inspection.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Result, anyhow};

use crate::sandbox::tasks::{FindLostFiles, LostFile, Preview, ReadHeading};
use crate::scanner::Scanner;
use crate::skill::{Finding, Heading, Outline, SafePath, Snapshot};

/// More would tell the operator nothing new.
const MAX_LOST_FILES: usize = 20;

impl Scanner {
    /// `None` if the worker failed on it.
    pub fn outline(&self, drop: Snapshot) -> Result<Option<Outline>> {
        Ok(self.start(&self.policy.rules())?.output(&Preview { drop }).ok())
    }

    pub fn heading(&self, page: &Path) -> Result<Heading> {
        let task = self.read(page).snapshot.map(|page| ReadHeading { page });
        let worker = self.start(&self.policy.rules())?;
        task.and_then(|task| worker.output(&task)).map_err(|fault| anyhow!(fault.detail))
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
