//! Making room in the store. What is in service, or waits for a decision, is never deleted.

use std::collections::HashSet;

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};

use super::{Entry, Event, Kept, Lock, Spell, Store, Vault};
use crate::skill::Digest;

/// A collection is stored before its members are, so for a while nothing refers to it.
const IN_HAND_FOR: SignedDuration = SignedDuration::from_hours(1);

/// A version goes only if neither bound keeps it.
#[derive(Clone, Copy)]
pub struct Retention {
    /// Keeps what has been in service since then.
    pub since: Option<Timestamp>,
    /// Keeps so many of each skill's newest versions, besides the one in service.
    pub newest: Option<usize>,
}

pub struct StorePruning {
    pub versions: Vec<Kept>,
    pub originals: usize,
    pub freed_bytes: u64,
}

impl Vault {
    pub fn prune_store(&self, retention: Retention, dry_run: bool) -> Result<StorePruning> {
        let lock = self.lock()?;
        let store = lock.store()?;
        let (versions, stay) = lock.divide_versions(store, retention)?;

        let mut needed = lock.originals_of(&stay)?;
        let (cases, errors) = self.layout.quarantine().cases()?;
        if let Some(error) = errors.into_iter().next() {
            return Err(error).context("a case may be undecided, so nothing was pruned");
        }
        let undecided = cases.iter().filter(|case| case.is_undecided());
        needed.extend(undecided.flat_map(|it| [it.report.digest, it.report.collection]).flatten());
        let released = lock.originals_of(&versions)?;
        let settled = Timestamp::now() - IN_HAND_FOR;
        let old = retention.since.map_or(settled, |since| since.min(settled));
        let mut originals = store.originals()?;
        originals
            .retain(|(it, time)| !needed.contains(it) && (released.contains(it) || *time < old));
        let originals: Vec<Digest> = originals.into_iter().map(|(digest, _)| digest).collect();

        let transaction = store.begin()?;
        let freed_bytes = store.delete(&versions, &originals)?;
        if !dry_run {
            if !versions.is_empty() || !originals.is_empty() {
                let detail =
                    format!("versions: {}; originals: {}", versions.len(), originals.len());
                lock.record(Entry::new(Event::Pruned).detail(detail).by_operator(""))?;
            }
            transaction.commit().context("cannot write to the store")?;
        }
        Ok(StorePruning { versions, originals: originals.len(), freed_bytes })
    }
}

impl Lock<'_> {
    /// Of the versions that have their files, those that go and those that stay.
    fn divide_versions(
        &self,
        store: &Store,
        retention: Retention,
    ) -> Result<(Vec<Kept>, Vec<Kept>)> {
        let spells = Spell::all(&self.ledger)?;
        let (mut go, mut stay) = (Vec::new(), Vec::new());
        for serving in self.ledger.certificates()? {
            stay.push(store.find_or_next(&serving.certificate)?);
        }
        for name in store.names()? {
            let history = store.versions(&name)?;
            let serving = self.ledger.serving(&name)?.map(|it| it.certificate);
            // Its successor is compared with it, and its case may still be approved.
            let revoked = self.ledger.last_revoked(&history)?.filter(|_| serving.is_none());
            let revoked = revoked.map(|kept| kept.number);
            let spells: Vec<&Spell> = spells.iter().filter(|spell| spell.name == name).collect();
            let is_old =
                |kept: &Kept| kept.has_files && serving.as_ref().is_none_or(|it| !kept.is_of(it));
            for (newer, kept) in history.into_iter().rev().filter(is_old).enumerate() {
                let own =
                    spells.iter().filter(|it| it.began.rebuilt == Some(kept.certificate.digest));
                let left = own.filter_map(|it| it.until).max().unwrap_or(kept.certificate.issued);
                let stays = Some(kept.number) == revoked
                    || retention.newest.is_some_and(|newest| newer < newest)
                    || retention.since.is_some_and(|since| left >= since);
                if stays { stay.push(kept) } else { go.push(kept) }
            }
        }
        go.sort_by(|a, b| (&a.certificate.name, a.number).cmp(&(&b.certificate.name, b.number)));
        Ok((go, stay))
    }

    /// With the collections that they came in.
    fn originals_of(&self, versions: &[Kept]) -> Result<HashSet<Digest>> {
        let mut originals = HashSet::new();
        for Kept { certificate, .. } in versions {
            originals.insert(certificate.provenance.original);
            originals.extend(self.ledger.label(certificate)?.and_then(|label| label.collection));
        }
        Ok(originals)
    }
}
