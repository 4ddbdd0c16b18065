//! Applying the operator's approvals and rejections to a skill.

use anyhow::Result;

use super::Firewall;
use crate::scanner::policy::{Rejection, Ruling};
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
            // To refuse a copy of a certified skill is no judgement on that skill.
            Some(Ruling::Rejected(Rejection { original: copy, .. }))
                if copy != digest && self.was_certified_and_not_ended(skill)? => {}
            Some(ruling) => skill.apply_ruling(ruling),
            None => {}
        }
        Ok(())
    }

    /// For bytes that were rejected while they were on their way. The caller holds the vault lock.
    pub(super) fn rejection_since(&self, skill: &Inspection) -> Result<Option<Finding>> {
        let Some(digest) = skill.digest() else { return Ok(None) };
        Ok(match self.vault.read(|ledger| ledger.ruling_on(digest))? {
            Some(Ruling::Rejected(it)) if it.original == digest => Some(it.finding()),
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
