//! Applying the operator's approvals and rejections to a skill.

use anyhow::Result;

use super::Firewall;
use crate::scanner::policy::{Rejection, Ruling};
use crate::scanner::{Inspected, Inspection};
use crate::skill::{Digest, Finding};

impl Firewall {
    /// Applies the operator's ruling on these bytes, if there is one.
    pub(super) fn apply_ruling(&self, skill: &mut Inspected) -> Result<()> {
        let Some(digest) = skill.digest() else { return Ok(()) };
        let ruling_on = |bytes| self.ruling_on(bytes);
        let ruling = match (ruling_on(digest)?, skill.identity()) {
            // The same files in another wrapping stay rejected. An approval does not follow them,
            // since a worker reports this digest and is not trusted.
            (None, Some(identity)) => {
                ruling_on(identity.content_digest)?.filter(|it| matches!(it, Ruling::Rejected(_)))
            }
            (ruling, _) => ruling,
        };
        let is_rejected = matches!(ruling, Some(Ruling::Rejected(_)));
        let carried = if is_rejected { None } else { self.carried_approval(skill)? };
        let ruling = match (ruling, carried) {
            (Some(Ruling::Approved(mut own)), Some(carried)) => {
                own.findings.retain(|it| !carried.findings.contains(it));
                own.findings.extend(carried.findings);
                Some(Ruling::Approved(own))
            }
            (ruling, carried) => ruling.or(carried.map(Ruling::Approved)),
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

    /// An approval that was carried over ends when the version that it came from is rejected.
    pub(super) fn ruling_on(&self, bytes: Digest) -> Result<Option<Ruling>> {
        let ruling = self.vault.read(|ledger| ledger.ruling_on(bytes))?;
        let source = ruling.as_ref().and_then(|it| it.approval()?.carried_from);
        let is_void = source.map(|it| self.rejection_of(it)).transpose()?.flatten().is_some();
        Ok(ruling.filter(|_| !is_void))
    }

    fn rejection_of(&self, bytes: Digest) -> Result<Option<Rejection>> {
        Ok(match self.vault.read(|ledger| ledger.ruling_on(bytes))? {
            Some(Ruling::Rejected(it)) if it.original == bytes => Some(it),
            _ => None,
        })
    }

    /// For bytes that were rejected while they were on their way. The caller holds the vault lock.
    pub(super) fn rejection_since(&self, skill: &Inspection) -> Result<Option<Finding>> {
        let source = skill.approval().and_then(|it| it.carried_from);
        let rejections = skill.digest().into_iter().chain(source).map(|it| self.rejection_of(it));
        Ok(rejections.filter_map(Result::transpose).next().transpose()?.map(|it| it.finding()))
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
