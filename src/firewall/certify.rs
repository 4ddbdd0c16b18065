//! Takes a drop through every stage, to a durable outcome for each skill in it.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::lifecycle::Admission;
use super::vault::{self, Case, Entry, Receipt};
use super::{Firewall, Progress};
use crate::audit::{self, Certificate};
use crate::scanner::policy::{Report, Verdict};
use crate::scanner::{Arrival, DropOrigin, Inspection, Judged, RecordedOrigin, Reviewed};
use crate::skill::{Escaped, Finding, Origin, Scope, Snapshot};

type Admit<'f, 'a> = &'f dyn Fn(Admission<'a>) -> Result<Judged<Report>>;

impl Firewall {
    /// Each report reaches `on_report` once its outcome is on disk. An error is the machine's
    /// fault, not the skill's, and leaves the drop to be tried again.
    pub fn certify(
        &self,
        drop: Arrival,
        progress: &mut Progress,
        on_report: impl FnMut(Report) -> Result<()>,
    ) -> Result<()> {
        self.certify_through(&|it| self.admit(it), drop, progress, on_report)
    }

    /// The same, where `admit` publishes each skill that is cleared.
    pub(super) fn certify_through<'a>(
        &'a self,
        admit: Admit<'_, 'a>,
        drop: Arrival,
        progress: &mut Progress,
        on_report: impl FnMut(Report) -> Result<()>,
    ) -> Result<()> {
        progress.begin_try(&self.vault)?;
        let origin = self.origin_of(drop.snapshot.as_ref().ok())?;
        let origin = DropOrigin { origin, collection: None };
        self.certify_each_skill(admit, drop, origin, progress, on_report)?;
        progress.unsure_after = None;
        Ok(())
    }

    /// For a drop whose origin is known.
    pub(super) fn certify_from(
        &self,
        drop: Arrival,
        origin: DropOrigin,
        progress: &mut Progress,
        on_report: impl FnMut(Report) -> Result<()>,
    ) -> Result<()> {
        self.certify_each_skill(&|it| self.admit(it), drop, origin, progress, on_report)
    }

    fn certify_each_skill<'a>(
        &'a self,
        admit: Admit<'_, 'a>,
        drop: Arrival,
        origin: DropOrigin,
        progress: &mut Progress,
        mut on_report: impl FnMut(Report) -> Result<()>,
    ) -> Result<()> {
        let mut names = HashSet::new();
        let mut position = 0;
        // A collection has files outside its skills, and those must not be lost either.
        let keep = |collection: &Snapshot| self.vault.lock()?.store()?.keep_original(collection);
        self.scanner.inspect_noting_collection(drop, origin, keep, |mut skill| {
            position += 1;
            progress.left_out.extend_from_slice(skill.left_out());
            self.apply_ruling(&mut skill)?;
            skill.claim_name(&mut names);
            let part = (position, skill.digest());
            let receipt = progress.receipt(position);
            let before = progress.verdicts.get(&part).copied();
            match before {
                // A crash may have come between the publication and the closing of its case.
                Some(Verdict::Certified) => {
                    return self.release_unchanged(&skill).map(|_| ());
                }
                Some(Verdict::Deferred) | None => {}
                Some(_) => return Ok(()),
            }
            if progress.without_model && skill.needs_model() {
                progress.wants_model = true;
                return Ok(());
            }
            let skill = Arc::new(skill.review()?);
            let Some(report) = self.decide(admit, &skill, receipt, progress)? else {
                progress.wants_to_be_alone = true;
                return Ok(());
            };
            if report.verdict == Verdict::Deferred {
                progress.is_waiting = true;
                if before.is_none() {
                    self.vault.lock()?.record(Entry::on(&report, receipt))?;
                }
            }
            progress.verdicts.insert(part, report.verdict);
            on_report(report)
        })
    }

    /// Publishes the skill or quarantines it, unless it must wait for a model. `None` if its worker
    /// ran short in company, which may be the other work's doing.
    fn decide<'a>(
        &self,
        admit: Admit<'_, 'a>,
        skill: &Arc<Reviewed<'a>>,
        receipt: Option<Receipt>,
        progress: &Progress,
    ) -> Result<Option<Report>> {
        // A new name need not wait here for another skill's publication: `admit` checks again.
        let is_new_name = skill.identity().map(|it| self.vault.layout().is_unused(&it.name));
        if is_new_name.transpose()? != Some(true)
            && let Some(same) = self.release_unchanged(skill)?
        {
            return Ok(Some(same));
        }
        let stopped = match skill.rebuild()? {
            Judged::Stopped(report) if report.verdict == Verdict::Deferred => {
                return Ok(Some(*report));
            }
            Judged::Stopped(report) => self.with_objections(skill, *report)?,
            Judged::Passed(cleared) => {
                match admit(Admission { skill: skill.clone(), cleared, receipt })? {
                    Judged::Passed(report) => {
                        return self.vault.release_case(&report).map(|()| Some(report));
                    }
                    Judged::Stopped(report) => *report,
                }
            }
        };
        if progress.in_company && stopped.ran_short() {
            return Ok(None);
        }
        let is_the_same = |case: Case| {
            !case.is_closed() && !case.in_place && case.report.findings == stopped.findings
        };
        if progress.is_listed
            && self.vault.layout().quarantine().case_of(&stopped).is_ok_and(is_the_same)
        {
            return Ok(Some(stopped));
        }
        self.vault.lock()?.quarantine(&stopped, skill.original(), Entry::on(&stopped, receipt))?;
        Ok(Some(stopped))
    }

    /// Quarantines a drop for `cause`, and has no worker open it.
    pub(super) fn hold_unopened(
        &self,
        source: Escaped,
        original: Option<&Snapshot>,
        cause: Finding,
        progress: &Progress,
    ) -> Result<Option<Report>> {
        let digest = original.map(Snapshot::digest);
        if progress.verdicts.get(&(1, digest)).is_some_and(|it| *it != Verdict::Deferred) {
            return Ok(None);
        }
        let origin = DropOrigin { origin: self.origin_of(original)?, collection: None };
        let refused = Arrival { source, snapshot: Err(cause) };
        let report = self.scanner.inspect_one(refused, origin, Scope::OneUnit)?.report();
        let report = Report { digest, ..report };
        self.vault.lock()?.quarantine(
            &report,
            original,
            Entry::on(&report, progress.receipt(1)),
        )?;
        Ok(Some(report))
    }

    fn origin_of(&self, drop: Option<&Snapshot>) -> Result<RecordedOrigin> {
        let recorded = drop.map(|it| vault::origin_of(self.vault.layout(), it.digest()));
        recorded.unwrap_or(Ok(RecordedOrigin::Known(Origin::Local)))
    }

    /// If these bytes are in service already, closes any case that they have.
    fn release_unchanged(&self, skill: &Inspection) -> Result<Option<Report>> {
        let same = self.unchanged(&self.vault.lock()?, skill)?;
        same.map(|same| self.vault.release_case(&same).map(|()| same)).transpose()
    }

    /// Reads the skill back as the agent will find it, and proves by its digest that these are the
    /// bytes that were inspected.
    pub(super) fn check_published(&self, folder: &Path, signed: &Certificate) -> Vec<Finding> {
        let fault =
            |cause: Escaped| Finding::new(rule!("publish.check-failed")).because(cause).fatal();
        let published = match Snapshot::read(folder, &self.scanner.limits().for_published()) {
            Ok(published) => published,
            Err(refusal) => return vec![fault(refusal.detail)],
        };
        match audit::verify(&published, &self.vault.public_key()) {
            Ok(found) if found.digest == signed.digest => Vec::new(),
            Ok(_) => vec![fault("another version took its place".into())],
            Err(problems) => problems.iter().map(|it| fault(it.to_string().into())).collect(),
        }
    }
}
