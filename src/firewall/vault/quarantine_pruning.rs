//! Making room in the quarantine. Only a decided case is ever deleted, and its ruling stays.

use std::fs;
use std::io::ErrorKind;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{Case, Event, Quarantine, Vault};
use crate::durable;

pub struct Pruning {
    pub cases: Vec<Case>,
    pub freed_bytes: u64,
    pub left_bytes: u64,
    pub undecided: usize,
    /// A report that cannot be read may be undecided, so it stays.
    pub errors: Vec<anyhow::Error>,
}

impl Quarantine {
    /// What was decided `before` goes, and then the oldest until the rest fits in `max_bytes`.
    pub fn plan_pruning(
        &self,
        before: Option<Timestamp>,
        max_bytes: Option<u64>,
    ) -> Result<Pruning> {
        let (cases, errors) = self.cases()?;
        let (undecided, mut decided): (Vec<_>, Vec<_>) =
            cases.into_iter().partition(Case::is_undecided);
        let decided_at = |case: &Case| case.decided.unwrap_or(case.time);
        decided.sort_by_key(decided_at);

        let files = fs::read_dir(&self.0)?.flatten();
        let total: u64 = files.filter_map(|file| file.metadata().ok()).map(|it| it.len()).sum();
        let mut left_bytes = total;
        decided.retain(|case| {
            let goes = before.is_some_and(|before| decided_at(case) < before)
                || max_bytes.is_some_and(|max| left_bytes > max);
            if goes {
                let sizes = self.files(case).map(|path| path.metadata().map_or(0, |it| it.len()));
                left_bytes = left_bytes.saturating_sub(sizes.iter().sum());
            }
            goes
        });
        let freed_bytes = total - left_bytes;
        let undecided = undecided.len();
        Ok(Pruning { cases: decided, freed_bytes, left_bytes, undecided, errors })
    }

    /// The report is last, so that a case which a crash left half deleted is found again.
    fn files(&self, case: &Case) -> [std::path::PathBuf; 2] {
        ["tar.gz", "json"].map(|extension| self.file(&case.id, extension))
    }
}

impl Vault {
    /// Plans under the lock, since a case is opened again when its bytes are stopped again.
    pub fn prune(&self, before: Option<Timestamp>, max_bytes: Option<u64>) -> Result<Pruning> {
        let lock = self.lock()?;
        let quarantine = self.layout().quarantine();
        let pruning = quarantine.plan_pruning(before, max_bytes)?;
        for case in &pruning.cases {
            lock.record(case.entry(Event::Pruned, ""))?;
            for path in quarantine.files(case) {
                match fs::remove_file(&path) {
                    Err(error) if error.kind() == ErrorKind::NotFound => {}
                    removed => {
                        removed.with_context(|| format!("cannot delete {}", path.display()))?
                    }
                }
            }
        }
        durable::sync_folder(&quarantine.0)?;
        Ok(pruning)
    }
}
