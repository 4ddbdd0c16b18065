//! The whole way of a drop, to a durable outcome for each skill in it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

pub use super::lifecycle::Progress;
use super::{Arrival, Inspected, Part, Pipeline, Whence};
use crate::attest::{self, Signed};
use crate::policy::{Report, Verdict};
use crate::skill::{Escaped, Finding, Origin, Snapshot};
use crate::vault::{self, Entry, Receipt, Vault};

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
        progress.begin_try(vault)?;
        let origin = match &drop.snapshot {
            Ok(snapshot) => vault::origin_of(vault.layout(), snapshot.digest())?,
            Err(_) => Ok(Origin::Local),
        };
        self.certify_from(drop, Whence { origin, collection: None }, vault, progress, tell)?;
        progress.unsure_after = None;
        Ok(())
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
        self.open_each(Part::whole(drop), whence, false, keep, |mut skill| {
            position += 1;
            skill.heed_ruling(vault)?;
            skill.claim_name(&mut names);
            let (part, receipt) = ((position, skill.digest()), progress.receipt(position));
            let before = progress.verdicts.get(&part).copied();
            match before {
                // A crash may have come between the publication and the closing of its case.
                Some(Verdict::Certified) => {
                    return self.release_unchanged(&skill, vault).map(|_| ());
                }
                Some(Verdict::Deferred) | None => {}
                Some(_) => return Ok(()),
            }
            if progress.without_model && self.needs_model(&skill) {
                progress.wants_model = true;
                return Ok(());
            }
            skill.review()?;
            let report = self.settle(&skill, receipt, vault)?;
            if report.verdict == Verdict::Deferred {
                progress.is_waiting = true;
                if before.is_none() {
                    vault.lock()?.record(Entry { receipt, ..Entry::on(&report) })?;
                }
            }
            progress.verdicts.insert(part, report.verdict);
            tell(report)
        })
    }

    fn needs_model(&self, skill: &Inspected) -> bool {
        (self.reword.is_some() && skill.passes()) || skill.is_up_for_review()
    }

    fn settle(&self, skill: &Inspected, receipt: Option<Receipt>, vault: &Vault) -> Result<Report> {
        // A newcomer need not wait here for another's publication: `admit` asks again.
        let is_newcomer = skill.identity().is_some_and(|it| vault.layout().is_unused(&it.name));
        if !is_newcomer && let Some(same) = self.release_unchanged(skill, vault)? {
            return Ok(same);
        }
        let stopped = match skill.rebuild()? {
            Err(report) if report.verdict == Verdict::Deferred => return Ok(report),
            Err(report) => self.with_objections(skill, report, vault)?,
            Ok(cleared) => match self.admit(skill, cleared, receipt, vault)? {
                Ok(report) => return vault.release_case(&report).map(|()| report),
                Err(report) => *report,
            },
        };
        let entry = Entry { receipt, ..Entry::on(&stopped) };
        vault.lock()?.quarantine(&stopped, skill.original(), entry)?;
        Ok(stopped)
    }

    /// If these bytes are in service already, closes any case that they have.
    fn release_unchanged(&self, skill: &Inspected, vault: &Vault) -> Result<Option<Report>> {
        let same = self.unchanged(&vault.lock()?, skill)?;
        same.map(|same| vault.release_case(&same).map(|()| same)).transpose()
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
