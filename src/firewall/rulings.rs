//! Applying the operator's approvals and rejections to a skill.

use anyhow::Result;

use super::Firewall;
use crate::scanner::policy::{REJECTED, Rejection, Ruling};
use crate::scanner::{Inspected, Inspection};
use crate::skill::Finding;

impl Firewall {
    /// Applies the operator's ruling on these bytes, if there is one.
    pub(super) fn apply_ruling(&self, skill: &mut Inspected) -> Result<()> {
        let Some(digest) = skill.digest() else { return Ok(()) };
        let ruling_on = |bytes| self.vault.read(|ledger| ledger.ruling_on(bytes));
        let ruling = match (ruling_on(digest)?, skill.identity()) {
            // The same files in another wrapping stay rejected. An approval never carries over,
            // since a worker reports this digest and is not trusted.
            (None, Some(identity)) => {
                ruling_on(identity.content_digest)?.filter(|it| matches!(it, Ruling::Rejected(_)))
            }
            (ruling, _) => ruling,
        };
        match ruling {
            Some(Ruling::Approved(approval)) => skill.apply_approval(approval),
            // To refuse a copy of a certified skill is no judgement on that skill.
            Some(Ruling::Rejected(Rejection { original: copy, .. }))
                if copy != digest && self.was_certified_and_not_ended(skill)? => {}
            Some(Ruling::Rejected(rejection)) => skill.add(finding(&rejection)),
            None => {}
        }
        Ok(())
    }

    /// For bytes that were rejected while they were on their way. The caller holds the vault lock.
    pub(super) fn rejection_since(&self, skill: &Inspection) -> Result<Option<Finding>> {
        let Some(digest) = skill.digest() else { return Ok(None) };
        Ok(match self.vault.read(|ledger| ledger.ruling_on(digest))? {
            Some(Ruling::Rejected(it)) if it.original == digest => Some(finding(&it)),
            _ => None,
        })
    }

    fn was_certified_and_not_ended(&self, skill: &Inspected) -> Result<bool> {
        let Some(identity) = skill.identity() else { return Ok(false) };
        let history = self.vault.layout().store()?.versions(&identity.name)?;
        match history.iter().rfind(|it| Some(it.certificate.provenance.original) == skill.digest())
        {
            Some(kept) => Ok(self.vault.read(|ledger| ledger.ending(kept))?.is_none()),
            None => Ok(false),
        }
    }
}

fn finding(Rejection { decided, .. }: &Rejection) -> Finding {
    Finding::new(REJECTED).because(format!("at {:.0}: {}", decided.time, decided.reason)).fatal()
}
