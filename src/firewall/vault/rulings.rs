//! Approving and rejecting a case. A ruling is kept in the ledger, and outlives its case.

use anyhow::{Result, bail, ensure};

use super::{Case, CaseState, Ending, Event, Update, Vault};
use crate::audit::Certificate;
use crate::scanner::policy::{Approval, Decided, Evidence, Rejection, Ruling, Verdict};
use crate::skill::Digest;

pub struct ApprovalRequest<'a> {
    pub reason: &'a str,
    pub force: bool,
    /// The code that `quarantine show` gave, if the approval is only of what was shown then.
    pub shown: Option<&'a str>,
}

impl Case {
    /// Whether its skill has been certified since it was stopped.
    pub fn is_closed(&self) -> bool {
        matches!(self.state, CaseState::Approved | CaseState::Released)
    }

    /// An old case must not be a way to put an old version back by mistake.
    pub fn check_open(&self) -> Result<()> {
        ensure!(!self.is_closed(), "it has been {} already", self.state.as_str());
        Ok(())
    }

    pub fn check_approvable(&self, request: &ApprovalRequest) -> Result<()> {
        self.check_open()?;
        if let Some(obstacle) = Approval::obstacle(&self.report) {
            bail!("it cannot be approved: {obstacle}");
        }
        if let Some(cause) = self.why_force_is_needed().filter(|_| !request.force) {
            bail!(cause);
        }
        if let Some(code) = request.shown {
            ensure!(code == self.shown()?, "it has changed since it was shown; look at it again");
        }
        Ok(())
    }

    pub fn why_force_is_needed(&self) -> Option<String> {
        if self.state == CaseState::Rejected {
            return Some("it was rejected; --force overrules that".into());
        }
        if self.report.verdict == Verdict::Blocked {
            return Some("it is blocked; --force approves it all the same".into());
        }
        let (file, rule) = Evidence::at_the_cap(&self.report.findings).pop_first()?;
        Some(format!("{file} may have more of {rule} than are listed; --force covers those too"))
    }
}

impl Vault {
    /// The case stays pending until its skill is certified, unless it is loaded in place.
    pub fn approve(&self, shown: &Case, request: &ApprovalRequest) -> Result<Approval> {
        let lock = self.lock()?;
        let quarantine = self.layout().quarantine();
        let case = quarantine.get(&shown.id)?;
        let unchanged = case.state == shown.state && case.shown()? == shown.shown()?;
        ensure!(unchanged, "the case has just changed; look at it again");
        case.check_approvable(request)?;
        let earlier = case.report.digest.map(|it| lock.ledger.ruling_on(it)).transpose()?.flatten();
        let decided = Decided::now(request.reason);
        let approval = Approval::new(&case.report, earlier, decided, request.force)?;

        let forced = if request.force { ", forced" } else { "" };
        let entry = case.entry(Event::Approved, request.reason);
        let entry = entry.detail(format!("approval {}{forced}", approval.id));
        let ruling = Ruling::Approved(approval.clone());
        let updates = [Update::Rule(approval.original, &ruling)];
        if case.in_place {
            // With a new index, whose serial tells the hooks that what they remember is out of date.
            lock.commit(entry, |_, _| lock.ledger.apply(&updates))?.install()?;
            quarantine.set_state(case, CaseState::Approved)?;
        } else {
            lock.record_with(Some(entry), &updates)?;
            quarantine.set_state(case, CaseState::Pending)?;
        }
        Ok(approval)
    }

    /// `content` is the digest of the skill's files, whatever they were wrapped in. If these bytes are
    /// in service they leave it, and this says so.
    pub(in crate::firewall) fn reject(
        &self,
        case: &Case,
        content: Option<Digest>,
        reason: &str,
    ) -> Result<bool> {
        let lock = self.lock()?;
        let quarantine = self.layout().quarantine();
        let case = quarantine.get(&case.id)?;
        let reject =
            |original| Ruling::Rejected(Rejection { decided: Decided::now(reason), original });
        let ruling = case.report.digest.map(reject);
        // A folder's digest is that of its files, and it may have a ruling of its own.
        let content = content.filter(|&digest| matches!(lock.ledger.ruling_on(digest), Ok(None)));
        let digests = case.report.digest.into_iter().chain(content);
        let mut updates: Vec<_> =
            digests.filter_map(|digest| Some(Update::Rule(digest, ruling.as_ref()?))).collect();
        let entry = case.entry(Event::Rejected, reason);
        // A skill that declares no name may be in service under several.
        let mut serving = lock.ledger.certificates()?;
        // The same files in another wrapping may have passed on the strength of this approval.
        let versions =
            case.report.name.as_ref().map(|name| lock.store()?.versions(name)).transpose()?;
        let mut approved = Vec::from_iter(versions.into_iter().flatten().map(|it| it.certificate));
        let is_this = |it: &Certificate| Some(it.provenance.original) == case.report.digest;
        approved.retain(|it| is_this(it) && it.provenance.approval.is_some());
        let passed_on_it = |it: &Certificate| {
            let ruling = it
                .provenance
                .approval
                .as_ref()
                .and_then(|_| lock.ledger.ruling_on(it.provenance.original).ok()?);
            let source = ruling.and_then(|it| it.approval()?.carried_from);
            source.is_some() && source == case.report.digest
        };
        serving.retain(|it| {
            is_this(&it.certificate)
                || passed_on_it(&it.certificate)
                || approved.iter().any(|was| was.digest == it.certificate.digest)
        });
        let kept = serving.iter().map(|it| lock.store()?.note(&it.certificate));
        let kept = kept.collect::<Result<Vec<_>>>()?;
        for kept in &kept {
            updates.push(Update::End(kept, Ending::Rejected));
            let entry = entry.clone().detail("taken out of service");
            lock.withdraw(kept.certificate.name.as_str(), entry, &updates)?;
        }
        if kept.is_empty() {
            // With a new index, so that the volume can tell a ledger from before this rejection.
            lock.commit(entry, |_, _| lock.ledger.apply(&updates))?.install()?;
        }
        quarantine.set_state(case, CaseState::Rejected).map(|()| !kept.is_empty())
    }

    /// Notes in the ledger that the case's original was copied out.
    pub fn record_export(&self, case: &Case) -> Result<()> {
        self.lock()?.record(case.entry(Event::Exported, ""))
    }
}
