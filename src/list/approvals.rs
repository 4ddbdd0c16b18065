//! Applying the list's approvals. Each becomes an ordinary approval of the quarantined case, so
//! the ledger and the certificate show it as they would one by hand.

use anyhow::Result;

use super::file::Item;
use super::outcome::State;
use super::sync::Syncer;
use super::upstream::Unit;
use crate::firewall::vault::{ApprovalRequest, Case, CaseState};
use crate::firewall::{Action, CodedFinding};
use crate::scanner::policy::{Approval, Report, Verdict};
use crate::skill::SkillName;

/// Each stage can stop a skill once: the inspection, the review, the rebuild and the comparison.
const STAGES: usize = 4;

impl Syncer<'_> {
    pub(super) fn certify(&mut self, item: &Item, unit: &Unit) -> Result<Verdict> {
        let mut rounds = 0;
        loop {
            let (drop, origin) = unit.as_a_drop(item);
            let report = self.firewall.certify_listed(drop, origin)?;
            let verdict = report.verdict;
            let (mut to_approve, mut needs_force) = (Vec::new(), false);
            if let Some(case) = self.approvable_case(&report)? {
                to_approve = self.firewall.coded_findings(&case)?;
                needs_force = case.why_force_is_needed().is_some();
                if self.applies_approvals
                    && rounds < STAGES
                    && self.approve(item, &case, &mut to_approve)?
                {
                    rounds += 1;
                    continue;
                }
            }
            self.say(item, State::Judged { report: report.into(), to_approve, needs_force })?;
            return Ok(verdict);
        }
    }

    /// A list never overrules a rejection in this vault, and `add` does not list what is blocked.
    fn approvable_case(&self, report: &Report) -> Result<Option<Case>> {
        match report.verdict {
            Verdict::Held => {}
            Verdict::Blocked if self.applies_approvals => {}
            _ => return Ok(None),
        }
        let case = self.firewall.vault().layout().quarantine().case_of(report)?;
        let is_open =
            case.state == CaseState::Pending && Approval::obstacle(&case.report).is_none();
        Ok(is_open.then_some(case))
    }

    /// Approves the case if the list covers all of `findings`. If not, leaves those that it lacks.
    fn approve(
        &mut self,
        item: &Item,
        case: &Case,
        findings: &mut Vec<CodedFinding>,
    ) -> Result<bool> {
        let force = case.why_force_is_needed().is_some();
        let mut applied = Vec::new();
        for approval in self.list.approvals_of(&item.name) {
            let covered =
                Vec::from_iter(findings.extract_if(.., |it| approval.covers(&it.code, force)));
            if !covered.is_empty() {
                applied.push((approval.reason.trim().to_owned(), covered));
            }
        }
        if applied.is_empty() || !findings.is_empty() {
            return Ok(false);
        }

        let codes =
            applied.iter().flat_map(|(_, covered)| covered).map(|it| (it.code.clone(), force));
        self.note(item, |listed| {
            listed.approved_findings.extend(codes);
            listed.approved_originals.extend(case.report.digest);
        })?;
        let reasons: Vec<&str> = applied.iter().map(|(reason, _)| reason.as_str()).collect();
        let reason = &format!("in the list: {}", reasons.join("; "));
        self.firewall.vault().approve(case, &ApprovalRequest { reason, force, shown: None })?;
        for (reason, findings) in applied {
            self.say(item, State::Approved { reason: reason.into(), findings })?;
        }
        Ok(true)
    }

    /// The skill is then judged afresh, with the approvals that the list still has.
    pub(super) fn withdraw_what_is_no_longer_approved(&mut self, name: &SkillName) -> Result<()> {
        let key = self.lock.key(name);
        let is_listed = self.list.item(name).is_some();
        let approvals = self.list.approvals_of(name);
        let stands = |(code, force): (&String, &bool)| {
            is_listed && approvals.iter().any(|it| it.covers(code, *force))
        };
        if self.firewall.listed(key)?.approved_findings.iter().all(stands) {
            return Ok(());
        }
        self.firewall.withdraw_approvals(key, "no longer in the list")?;
        let incidents = self.firewall.recheck_skills(std::slice::from_ref(name))?;
        // What cannot be judged without its approval must not stay on the strength of it.
        if incidents.iter().any(|it| it.action == Action::Unchecked) {
            self.firewall.unlist(key, "its approval is no longer in the list")?;
        }
        self.firewall.change_listed(key, |listed| listed.approved_findings.clear())?;
        self.say_of(name, State::Unapproved)
    }
}
