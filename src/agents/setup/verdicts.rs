//! Remembering which items pass, so that a check before each prompt scans only what has changed.
//!
//! It decides only what is switched off. The hook for a skill that is being loaded reads it afresh.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::protect::open_cases;
use crate::agents::{Item, Judge};
use crate::audit::ISSUER;
use crate::firewall::vault::{read_record, write_record};
use crate::scanner::policy::Verdict;
use crate::skill::{Digest, Limits, RuleId};

/// Past this, it is begun again.
const MAX_REMEMBERED: usize = 20_000;
/// So that a check which runs out of time has less to do the next time.
const BATCH: usize = 64;

#[derive(Clone, Serialize, Deserialize)]
pub struct Remembered {
    pub verdict: Verdict,
    pub rules: Vec<RuleId>,
    /// Of each part that is stopped.
    pub digests: Vec<Option<Digest>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    basis: Option<Digest>,
    by_fingerprint: HashMap<Digest, Remembered>,
}

pub struct Verdicts {
    file: Option<PathBuf>,
    record: Record,
}

impl Verdicts {
    /// With no folder, nothing is remembered.
    pub fn open(folder: Option<&Path>, judge: &Judge) -> Result<Self> {
        let policy = judge.scanner()?.policy();
        let serial = judge.in_service.as_ref().map(|it| it.index.serial);
        let digests = [policy.rules.digest()?, policy.digest()?].map(String::from);
        let basis =
            Some(Digest::of_parts(digests.into_iter().chain([format!("{ISSUER} {serial:?}")])));
        let file = folder.map(|folder| folder.join("verdicts.json"));
        let known = file.as_ref().and_then(|file| read_record::<Record>(file).ok().flatten());
        let known =
            known.filter(|it| it.basis == basis && it.by_fingerprint.len() < MAX_REMEMBERED);
        Ok(Self { file, record: known.unwrap_or(Record { basis, ..Record::default() }) })
    }

    /// Those of the items that are stopped. Each that is newly so gets a case.
    pub fn stopped(&mut self, items: Vec<Item>, judge: &Judge) -> Result<Vec<(Item, Remembered)>> {
        let fingerprints: HashMap<&Path, Digest> =
            items.iter().map(|it| (&*it.path, fingerprint(&it.path))).collect();
        let is_new =
            |item: &&Item| !self.record.by_fingerprint.contains_key(&fingerprints[&*item.path]);
        let new: Vec<Item> = items.iter().filter(is_new).cloned().collect();
        for batch in new.chunks(BATCH) {
            let mut has_scanned = false;
            judge.check_all(batch, |item, checked| {
                open_cases(&checked, judge)?;
                has_scanned |= !checked.parts().is_empty();
                let stopped = || checked.reports().filter(|report| !report.verdict.is_success());
                let (rules, digests) = (
                    stopped().flat_map(|it| it.reasons()).collect(),
                    stopped().map(|it| it.digest).collect(),
                );
                let remembered = Remembered { verdict: checked.verdict(), rules, digests };
                self.record.by_fingerprint.insert(fingerprints[&*item.path], remembered);
                Ok(())
            })?;
            if let Some(file) =
                self.file.as_ref().filter(|_| has_scanned || batch.last() == new.last())
            {
                write_record(file, &self.record)?;
            }
        }
        let with_verdict = |item: &Item| {
            let remembered = self.record.by_fingerprint.get(&fingerprints[&*item.path])?;
            (!remembered.verdict.is_success()).then(|| (item.clone(), remembered.clone()))
        };
        Ok(items.iter().filter_map(with_verdict).collect())
    }
}

/// Differs whenever a name, a size or a time below `path` does. No program can set the time of a change.
fn fingerprint(path: &Path) -> Digest {
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    let entries = WalkDir::new(real).into_iter().take(Limits::default().drop_files + 2).flatten();
    Digest::of_parts(entries.map(|entry| {
        let state = entry
            .path()
            .symlink_metadata()
            .map(|it| (it.ino(), it.size(), it.ctime(), it.ctime_nsec()));
        format!("{:?} {:?}", entry.path(), state.ok())
    }))
}
