//! The whole way of a drop, to a durable outcome for each skill in it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;

use super::reply::Reply;
use super::{Arrival, Inspected, Pipeline};
use crate::attest::{self, Signed};
use crate::policy::{Report, Verdict};
use crate::sandbox::Task;
use crate::skill::{CERTIFICATE_FILE, Escaped, Finding, Origin, Snapshot};
use crate::vault::{self, Vault};

/// What earlier tries at one unchanged drop recorded, so that a retry repeats nothing.
#[derive(Default)]
pub struct Progress(HashMap<usize, Verdict>);

impl Progress {
    pub fn is_waiting(&self) -> bool {
        self.0.values().any(|&verdict| verdict == Verdict::Deferred)
    }
}

impl Pipeline {
    /// Each report reaches `tell` once its outcome is on disk. An error is the machine's
    /// fault, not the skill's, and leaves the drop to be tried again.
    pub fn certify(
        &self,
        drop: Arrival,
        vault: &Vault,
        progress: &mut Progress,
        mut tell: impl FnMut(Report) -> Result<()>,
    ) -> Result<()> {
        // The members of a collection share its origin.
        let origin = match &drop.snapshot {
            Ok(snapshot) => vault::origin_of(vault.layout(), snapshot.digest())?,
            Err(_) => Ok(Origin::Local),
        };
        let mut names = HashSet::new();
        let mut position = 0;
        // A collection has files outside its skills, and those must not be lost either.
        let keep = |collection: &Snapshot| vault.keep_original(collection);
        self.open_each(drop, false, keep, |mut skill| {
            position += 1;
            skill.claim_name(&mut names);
            let before = progress.0.get(&position).copied();
            if before.is_none_or(|verdict| verdict == Verdict::Deferred) {
                let report = match &origin {
                    Ok(origin) => self.settle(&skill, origin, vault)?,
                    Err(damage) => stop(&skill, skill.report_with(vec![damage.clone()]), vault)?,
                };
                if report.verdict == Verdict::Deferred && before.is_none() {
                    vault.record(&report)?;
                }
                progress.0.insert(position, report.verdict);
                tell(report)?;
            }
            Ok(())
        })
    }

    fn settle(&self, skill: &Inspected, origin: &Origin, vault: &Vault) -> Result<Report> {
        let stopped = match skill.rebuild()? {
            Err(report) if report.verdict == Verdict::Deferred => return Ok(report),
            Err(report) => report,
            Ok(cleared) => {
                let (signed, report) = cleared.sign(origin.clone(), vault.key())?;
                skill.original().map(|original| vault.keep_original(original)).transpose()?;
                let check = |folder: &Path| self.check_published(folder, skill, &signed, vault);
                let faults = vault.publish(&signed, &report, check)?;
                if faults.is_empty() {
                    return Ok(report);
                }
                skill.report_with(faults)
            }
        };
        stop(skill, stopped, vault)
    }

    /// Reads the skill back as the agent will find it, verifies it, and scans it once more.
    fn check_published(
        &self,
        folder: &Path,
        skill: &Inspected,
        signed: &Signed,
        vault: &Vault,
    ) -> Result<Vec<Finding>> {
        let fault = |cause: Escaped| Finding::new("publish.check-failed").because(cause);
        let mut published = match vault::snapshot(folder, &self.limits().for_published()) {
            Ok(published) => published,
            Err(refusal) => return Ok(vec![fault(refusal.detail)]),
        };
        match attest::verify(&published, &vault.key().public()) {
            Ok(found) if found.digest == signed.certificate().digest => {}
            Ok(_) => return Ok(vec![fault("another version took its place".into())]),
            Err(problems) => {
                return Ok(problems.iter().map(|it| fault(it.to_string().into())).collect());
            }
        }
        published.entries.retain(|entry| entry.path != CERTIFICATE_FILE.as_bytes());
        let inspection = Reply::of(self, Task::Inspect { own: false }, &published)?;
        Ok(skill.faults_of_rebuild(&inspection, signed.tree()))
    }
}

fn stop(skill: &Inspected, report: Report, vault: &Vault) -> Result<Report> {
    vault.quarantine(&report, skill.original())?;
    Ok(report)
}
