//! Stopped skills: `<id>.json` is the report, and `<id>.tar.gz` the original.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{durable, pack};
use crate::policy::Report;
use crate::skill::{Digest, Escaped, Snapshot};

const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Case {
    pub version: u32,
    pub id: Escaped,
    pub time: Timestamp,
    #[serde(flatten)]
    pub report: Report,
}

pub struct Quarantine(pub(super) PathBuf);

impl Quarantine {
    /// The same bytes get the same id, so repeating this after a crash adds no second case.
    pub(super) fn admit(&self, report: &Report, original: Option<&Snapshot>) -> Result<Escaped> {
        let id = report.digest.unwrap_or_else(|| Digest::of(report.source.as_str().as_bytes()));
        let case = Case {
            version: VERSION,
            id: id.short().into(),
            time: Timestamp::now(),
            report: report.clone(),
        };
        if let Some(original) = original {
            pack::pack(original, &self.file(&case, "tar.gz"))?;
        }
        // The report comes last: a case exists only once its original is safe.
        let json = serde_json::to_vec_pretty(&case)?;
        durable::write_file(&self.file(&case, "json"), 0o600, |file| file.write_all(&json))?;
        Ok(case.id)
    }

    /// Every case, oldest first, and an error for each report that cannot be read.
    pub fn cases(&self) -> Result<(Vec<Case>, Vec<anyhow::Error>)> {
        let (mut cases, mut errors) = (Vec::new(), Vec::new());
        let listing = fs::read_dir(&self.0);
        for entry in
            listing.with_context(|| format!("cannot read the quarantine {}", self.0.display()))?
        {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                match read(&path) {
                    Ok(case) => cases.push(case),
                    Err(error) => {
                        errors.push(error.context(format!("cannot read {}", path.display())))
                    }
                }
            }
        }
        cases.sort_by_key(|case| case.time);
        Ok((cases, errors))
    }

    /// The one case with this skill name, or with an id that starts this way.
    pub fn find(&self, wanted: &str) -> Result<Case> {
        let (mut cases, _) = self.cases()?;
        cases.retain(|case| case.id.as_str().starts_with(wanted) || case.report.label() == wanted);
        if cases.len() > 1 {
            let ids: Vec<&str> = cases.iter().map(|case| case.id.as_str()).collect();
            bail!("{wanted} fits several cases; give one of {}", ids.join(", "));
        }
        cases.pop().with_context(|| format!("nothing in quarantine is called {wanted}"))
    }

    /// Absent for a drop that could not be copied.
    pub fn original(&self, case: &Case) -> Option<PathBuf> {
        case.report.digest.map(|_| self.file(case, "tar.gz"))
    }

    fn file(&self, case: &Case, extension: &str) -> PathBuf {
        self.0.join(format!("{}.{extension}", case.id))
    }
}

fn read(path: &Path) -> Result<Case> {
    let case: Case = serde_json::from_slice(&fs::read(path)?)?;
    ensure!(case.version <= VERSION, "its format {} is from a newer release", case.version);
    Ok(case)
}
