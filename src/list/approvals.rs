//! Applying the list's approvals. Each becomes an ordinary approval of the quarantined case, so
//! the ledger and the certificate show it as they would one by hand.

use anyhow::Result;

use super::file::{Item, ListedApproval};
use super::outcome::State;
use super::sync::Sync;
use super::upstream::Unit;
use crate::firewall::vault::{ApprovalRequest, Case, CaseState};
use crate::firewall::{Action, CodedFinding};
use crate::scanner::policy::{Approval, Report, Verdict};
use crate::skill::SkillName;

/// Each stage can stop a skill once: the inspection, the review, the rebuild and the comparison.
const STAGES: usize = 4;

impl Sync<'_> {
    pub(super) fn certify(&mut self, item: &Item, unit: &Unit) -> Result<Verdict> {
        let mut approvals_left = if self.applies_approvals { STAGES } else { 0 };
        loop {
            let (drop, origin) = unit.as_a_drop(item);
            let report = self.firewall.certify_listed(drop, origin)?;
            let case = self.approvable_case(&report)?;
            let stopping = case.iter().map(|it| self.firewall.coded_findings(it));
            let mut to_approve = stopping.collect::<Result<Vec<_>>>()?.concat();
            let needs_force = case.as_ref().is_some_and(|it| it.why_force_is_needed().is_some());

            let mut approvals = self.list.approvals_of(&item.name);
            approvals.retain(|it| approvals_left > 0 && (it.force || !needs_force));
            let is_covered =
                |it: &CodedFinding| approvals.iter().any(|by| by.findings.contains(&it.code));
            if let Some(case) =
                case.filter(|_| !to_approve.is_empty() && to_approve.iter().all(is_covered))
            {
                let applied = self.approve(item, &case, &to_approve, &approvals)?;
                applied.into_iter().try_for_each(|state| self.say(item, state))?;
                approvals_left -= 1;
                continue;
            }
            to_approve.retain(|it| !is_covered(it));
            let verdict = report.verdict;
            self.say(item, State::Judged { report: report.into(), to_approve, needs_force })?;
            return Ok(verdict);
        }
    }

    /// A list never overrules a rejection in this vault.
    fn approvable_case(&self, report: &Report) -> Result<Option<Case>> {
        if !matches!(report.verdict, Verdict::Held | Verdict::Blocked) {
            return Ok(None);
        }
        let case = self.firewall.vault().layout().quarantine().case_of(report)?;
        Ok((case.state == CaseState::Pending && Approval::obstacle(&case.report).is_none())
            .then_some(case))
    }

    fn approve(
        &self,
        item: &Item,
        case: &Case,
        findings: &[CodedFinding],
        approvals: &[&ListedApproval],
    ) -> Result<Vec<State>> {
        let mut reasons = Vec::new();
        let mut applied = Vec::new();
        for ListedApproval { reason, findings: codes, .. } in approvals {
            let findings =
                Vec::from_iter(findings.iter().filter(|it| codes.contains(&it.code)).cloned());
            if !findings.is_empty() {
                reasons.push(reason.trim());
                applied.push(State::Approved { reason: reason.trim().into(), findings });
            }
        }
        self.firewall.change_listed(&item.name, |listed| {
            listed.approved_findings.extend(findings.iter().map(|it| it.code.clone()));
            listed.approved_originals.extend(case.report.digest);
        })?;
        let reason = &format!("in the list: {}", reasons.join("; "));
        let force = case.why_force_is_needed().is_some();
        self.firewall.vault().approve(case, &ApprovalRequest { reason, force, shown: None })?;
        Ok(applied)
    }

    /// The skill is then judged afresh, with the approvals that the list still has.
    pub(super) fn withdraw_what_is_no_longer_approved(&mut self, name: &SkillName) -> Result<()> {
        let is_listed = self.list.item(name).is_some();
        let approvals = self.list.approvals_of(name);
        let stands =
            |code: &String| is_listed && approvals.iter().any(|it| it.findings.contains(code));
        if self.firewall.listed(name)?.approved_findings.iter().all(stands) {
            return Ok(());
        }
        self.firewall.withdraw_approvals(name, "no longer in the list")?;
        if is_listed {
            self.say_of(name, State::Unapproved)?;
            let incident = self.firewall.recheck_skill(name)?;
            // What cannot be judged without its approval must not stay on the strength of it.
            if incident.is_some_and(|it| it.action == Action::Unchecked) {
                self.firewall.unlist(name, "its approval is no longer in the list")?;
            }
        }
        self.firewall.change_listed(name, |listed| listed.approved_findings.clear())
    }
}
