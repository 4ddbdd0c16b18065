//! The whole way of a drop, to a durable outcome for each skill in it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;

use super::{Arrival, Inspected, Pipeline, Whence};
use crate::attest::{self, Signed};
use crate::policy::{Report, Verdict};
use crate::skill::{Escaped, Finding, Origin, Snapshot};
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
        tell: impl FnMut(Report) -> Result<()>,
    ) -> Result<()> {
        let origin = match &drop.snapshot {
            Ok(snapshot) => vault::origin_of(vault.layout(), snapshot.digest())?,
            Err(_) => Ok(Origin::Local),
        };
        self.certify_from(drop, Whence { origin, collection: None }, vault, progress, tell)
    }

    pub(super) fn certify_from(
        &self,
        drop: Arrival,
        whence: Whence,
        vault: &Vault,
        progress: &mut Progress,
        mut tell: impl FnMut(Report) -> Result<()>,
    ) -> Result<()> {
        let mut names = HashSet::new();
        let mut position = 0;
        // A collection has files outside its skills, and those must not be lost either.
        let keep = |collection: &Snapshot| vault.keep_original(collection);
        self.open_each(drop, whence, false, keep, |mut skill| {
            position += 1;
            skill.heed_ruling(vault)?;
            skill.claim_name(&mut names);
            let before = progress.0.get(&position).copied();
            if before.is_none_or(|verdict| verdict == Verdict::Deferred) {
                skill.review()?;
                let report = self.settle(&skill, vault)?;
                if report.verdict == Verdict::Deferred && before.is_none() {
                    vault.record(&report)?;
                }
                progress.0.insert(position, report.verdict);
                tell(report)?;
            }
            Ok(())
        })
    }

    fn settle(&self, skill: &Inspected, vault: &Vault) -> Result<Report> {
        let same = self.unchanged(&vault.lock()?, skill)?;
        if let Some(same) = same {
            return vault.release_case(&same).map(|()| same);
        }
        let stopped = match skill.rebuild()? {
            Err(report) if report.verdict == Verdict::Deferred => return Ok(report),
            Err(report) => self.with_objections(skill, report, vault)?,
            Ok(cleared) => match self.admit(skill, cleared, vault)? {
                Ok(report) => return vault.release_case(&report).map(|()| report),
                Err(report) => *report,
            },
        };
        stop(skill, stopped, vault)
    }

    /// Reads the skill back as the agent will find it, verifies it, and scans it once more.
    pub(super) fn check_published(
        &self,
        folder: &Path,
        skill: &Inspected,
        signed: &Signed,
        vault: &Vault,
    ) -> Result<Vec<Finding>> {
        let fault = |cause: Escaped| Finding::new("publish.check-failed").because(cause).fatal();
        let published = match vault::snapshot(folder, &self.limits().for_published()) {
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
        let news = skill.inspect_published(published)?;
        Ok(if skill.passes_with(&news) { Vec::new() } else { news })
    }
}

pub(super) fn stop(skill: &Inspected, report: Report, vault: &Vault) -> Result<Report> {
    vault.quarantine(&report, skill.original())?;
    Ok(report)
}
