//! The first start on a volume that the ledger has no list of: one from before the index, or one
//! whose ledger was lost.

use std::collections::HashMap;

use anyhow::Result;

use super::ledger::Fact;
use super::publication::name_of;
use super::{Lock, volume};
use crate::audit::{self, Index, KeyHistory};
use crate::skill::Digest;

impl Lock<'_> {
    /// Starts the ledger's tables, and takes into service what the volume rightly holds: the
    /// versions that an earlier ledger recorded last, or else those in an index signed by this key.
    pub(super) fn adopt(&self) -> Result<()> {
        let volume = self.layout().certified();
        let public = self.key.public();
        let signed = volume::read_index(&volume, &public).ok().flatten();
        let signed = signed.filter(|(index, _)| *index.checkpoint.keys.current() == public);
        let old_base = signed.as_ref().and_then(|(index, _)| index.base);
        let (serial, keys, listing) = match signed {
            Some((index, listing)) => (index.serial, index.checkpoint.keys, Some(listing)),
            None => (0, KeyHistory::new(public), None),
        };
        let transaction = self.ledger.begin()?;
        self.ledger.upgrade(&keys, &self.key)?;
        let entries = self.ledger.entries()?;
        let published = entries.iter().filter_map(|(sequence, entry)| {
            Some((entry.name.as_ref()?, (*sequence, entry.rebuilt?)))
        });
        let last: HashMap<_, _> = published.collect();

        let mut index = Index::empty(keys.clone());
        let mut adopted = false;
        for name in volume::names(&volume)?.iter().filter_map(|name| name_of(name)) {
            let sealed = volume::sealed_in(&volume.join(name.as_str()));
            let Some(sealed) = sealed.filter(|it| keys.check(it).is_ok()) else { continue };
            let Ok(certificate) = audit::read_payload(&sealed.payload) else { continue };
            let payload = audit::as_indexed(&sealed.payload)?;
            let recorded = last.get(&name);
            let rightly = match &listing {
                Some(listing) => listing.get(&name) == Some(&Digest::of(&payload)),
                None => recorded.map_or(!certificate.indexed, |it| it.1 == certificate.digest),
            };
            if rightly && certificate.name == name {
                self.ledger.serve(&name, &payload, recorded.map_or(0, |it| it.0))?;
                index.set(name, Some(Digest::of(&payload)));
                adopted = true;
            }
        }
        if !adopted && listing.is_none() {
            return Ok(transaction.commit()?);
        }
        index.serial = serial + 1;
        // `mend` then makes each certificate say that it is indexed.
        self.ledger.set_fact(Fact::ResignDue, Some(&[]))?;
        let committed = self.stage(&mut index, old_base, self.ledger.head()?)?;
        transaction.commit()?;
        committed.install()
    }
}
