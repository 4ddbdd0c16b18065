//! Approvals and rejections, as `state/rulings/<digest>.json`. They outlive their cases.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::packed::{read_record, write_record};
use super::{Case, CaseState, Event, Layout, Vault};
use crate::scanner::policy::{Approval, Decided, Rejection, Ruling};
use crate::skill::Digest;

pub struct Rulings(PathBuf);

impl Layout {
    pub fn rulings(&self) -> Rulings {
        Rulings(self.state().join("rulings"))
    }
}

impl Rulings {
    /// A record that cannot be read is an error, since it may be a rejection.
    pub fn on(&self, bytes: Digest) -> Result<Option<Ruling>> {
        read_record(&self.file(bytes))
    }

    fn file(&self, bytes: Digest) -> PathBuf {
        self.0.join(format!("{bytes}.json"))
    }
}

/// The ledger is written first, so that no crash leaves a ruling in force and off the record.
impl Vault {
    /// The case stays pending until its skill is certified.
    pub fn approve(&self, shown: &Case, reason: &str, forced: bool) -> Result<Approval> {
        let (lock, quarantine, rulings) =
            (self.lock()?, self.layout().quarantine(), self.layout().rulings());
        let case = quarantine.get(&shown.id)?;
        let unchanged = (case.state, case.shown()?) == (shown.state, shown.shown()?);
        ensure!(unchanged, "the case has just changed; look at it again");
        let earlier = case.report.digest.map(|digest| rulings.on(digest)).transpose()?.flatten();
        let approval = Approval::new(&case.report, earlier, Decided::now(reason), forced)?;

        let forced = if forced { ", forced" } else { "" };
        let entry = case.entry(Event::Approved, reason);
        lock.record(entry.detail(format!("approval {}{forced}", approval.id)))?;
        quarantine.set_state(case, CaseState::Pending)?;
        write_record(&rulings.file(approval.original), &Ruling::Approved(approval.clone()))?;
        Ok(approval)
    }

    /// `content` is the digest of the skill's files, whatever they were wrapped in.
    pub fn reject(&self, case: &Case, content: Option<Digest>, reason: &str) -> Result<()> {
        let (lock, quarantine, rulings) =
            (self.lock()?, self.layout().quarantine(), self.layout().rulings());
        let case = quarantine.get(&case.id)?;
        lock.record(case.entry(Event::Rejected, reason))?;
        let original = case.report.digest;
        let ruling = Ruling::Rejected(Rejection { decided: Decided::now(reason), original });
        // A folder's digest is that of its files, and it may have a ruling of its own.
        let content = content.filter(|&digest| matches!(rulings.on(digest), Ok(None)));
        for digest in original.into_iter().chain(content) {
            write_record(&rulings.file(digest), &ruling)?;
        }
        quarantine.set_state(case, CaseState::Rejected)
    }
}
