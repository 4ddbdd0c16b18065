//! The first write to a ledger that is new, or that is in an earlier format.

use anyhow::{Result, ensure};

use super::{CaseState, DaemonState, Lock, Update, volume};
use crate::audit::{self, Index, KeyHistory, Listing};
use crate::scanner::policy::{Decided, Rejection, Ruling};
use crate::skill::Digest;

impl Lock<'_> {
    /// Makes the tables. If a ledger was lost, what an index signed by this key lists stays in
    /// service.
    pub(super) fn start_ledger(&self) -> Result<()> {
        let public = self.key.public();
        let signed = volume::read_index(&self.layout().certified(), &public).ok().flatten();
        let signed = signed.filter(|(index, _)| *index.checkpoint.keys.current() == public);
        let keys = signed.as_ref().map(|(index, _)| index.checkpoint.keys.clone());

        let transaction = self.ledger.begin()?;
        self.ledger.start(&keys.unwrap_or_else(|| KeyHistory::new(public)))?;
        let Some((old, listing)) = signed else {
            self.restore_records()?;
            return Ok(transaction.commit()?);
        };
        let mut index = self.serve_listed(&old, &listing)?;
        self.restore_records()?;
        let committed = self.stage(&mut index, old.base, self.ledger.head()?)?;
        transaction.commit()?;
        committed.install()
    }

    pub(super) fn upgrade_ledger(&self) -> Result<()> {
        // It would go on looking for rulings in the files that the upgrade deletes.
        let is_alone = DaemonState::of(self.layout())? == DaemonState::Absent;
        ensure!(is_alone, "a daemon of an earlier release is watching this vault; stop it first");
        let transaction = self.ledger.begin()?;
        self.ledger.upgrade(self.layout())?;
        Ok(transaction.commit()?)
    }

    /// Puts in service each listed certificate that is on the volume, and gives the next index.
    fn serve_listed(&self, old: &Index, listing: &Listing) -> Result<Index> {
        let keys = &old.checkpoint.keys;
        let mut index = Index::empty(keys.clone());
        index.serial = old.serial + 1;
        index.plugins = old.plugins.as_ref().map(|_| Default::default());
        for (name, &id) in listing {
            let sealed = volume::sealed_in(&self.layout().certified().join(name.as_str()));
            let sealed =
                sealed.filter(|it| keys.check(it).is_ok() && Digest::of(&it.payload) == id);
            if let Some(sealed) = sealed
                && let Ok(certificate) = audit::read_payload(&sealed.payload)
                && certificate.name == *name
            {
                self.ledger.serve(name, &sealed.payload, 0)?;
                index.serve(&certificate, id);
            }
        }
        Ok(index)
    }

    /// Takes what 0.1.0 left in files, and the rejections that the quarantine still shows, so that
    /// the loss of a ledger does not let those bytes through.
    fn restore_records(&self) -> Result<()> {
        self.ledger.upgrade(self.layout())?;
        let (cases, _) = self.layout().quarantine().cases()?;
        for case in cases.iter().filter(|case| case.state == CaseState::Rejected) {
            let Some(original) = case.report.digest else { continue };
            if self.ledger.ruling_on(original)?.is_none() {
                let time = case.decided.unwrap_or(case.time);
                let decided =
                    Decided { time, reason: "the reason was lost with the ledger".into() };
                let ruling = Ruling::Rejected(Rejection { decided, original });
                self.ledger.apply(&[Update::Rule(original, &ruling)])?;
            }
        }
        Ok(())
    }
}
