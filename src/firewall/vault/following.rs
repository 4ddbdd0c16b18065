//! The ledger's side of catching up: its keys, its skills and its rulings.

use anyhow::Result;

use super::catching_up::{CaughtUp, Later};
use super::ledger::Fact;
use super::{
    CaseState, Ending, Entry, Event, Kept, Ledger, Lock, Store, Update, publication, volume,
};
use crate::audit::{self, Certificate, Index, KeyHistory, KeyRecord, Listing};
use crate::scanner::policy::{Approval, Decided, Rejection, Ruling};
use crate::skill::{Digest, SkillName};

const LOST_REASON: &str = "the reason was lost with the ledger";

impl Lock<'_> {
    /// Makes every change in one transaction, which ends with `entry` and a new index.
    pub(super) fn follow(
        &self,
        later: Option<Later>,
        keys: Option<KeyHistory>,
        entry: Entry,
        caught_up: &mut CaughtUp,
    ) -> Result<()> {
        let store = self.store()?;
        let transaction = self.ledger.begin()?;
        if let Some(keys) = keys {
            caught_up.has_new_key |= self.follow_keys(keys)?;
        }
        let mut index = self.ledger.index()?.unwrap_or(Index::empty(self.ledger.keys()?));
        let mut old_base = index.base;
        if let Some(Later { index: theirs, listing, is_vouched }) = later {
            (index.serial, old_base) = (theirs.serial, theirs.base);
            index.plugins = index.plugins.or(theirs.plugins.map(|_| Default::default()));
            match is_vouched {
                true => {
                    let keys = &theirs.checkpoint.keys;
                    self.follow_listing(&listing, keys, store, &mut index, caught_up)?
                }
                false => caught_up.unvouched = listing.into_keys().collect(),
            }
        }
        for file in &caught_up.set_aside {
            // It may be no ledger at all any more.
            let _ = Ledger::open(file).and_then(|other| self.ledger.take_records_from(&other));
        }
        self.follow_quarantine()?;

        index.serial += 1;
        let entry = Entry { serial: Some(index.serial), ..entry.by_operator("") };
        let head = self.ledger.append(&entry, &self.key)?;
        if index.base.is_some() {
            self.rebase(&mut index, self.staging()?.path())?;
        }
        let committed = self.stage(&mut index, old_base, head)?;
        transaction.commit()?;
        committed.install()
    }

    /// Whether the vault's key had to begin again, with no handover.
    fn follow_keys(&self, mut keys: KeyHistory) -> Result<bool> {
        let public = self.key.public();
        let is_awaited = *keys.current() == *self.ledger.keys()?.current();
        let successor = self.ledger.successor()?.filter(|_| is_awaited);
        let handover = successor.clone().filter(|it| it.key == public);
        let is_current = *keys.current() == public;
        if successor.is_none() || !is_current {
            self.ledger.set_fact(Fact::Successor, None)?;
        }
        let is_lost = !is_current && handover.is_none();
        if !is_current {
            keys.push(handover.unwrap_or_else(|| KeyRecord::first(public.clone())))?;
        }
        if is_lost {
            keys.revoke(|_| true);
            self.ledger.set_fact(Fact::ResignDue, Some(&[]))?;
        }
        self.ledger.set_keys(&keys)?;
        if is_lost {
            self.ledger.append(&Entry::began_again(&public), &self.key)?;
        }
        Ok(is_lost)
    }

    fn follow_listing(
        &self,
        listing: &Listing,
        keys: &KeyHistory,
        store: &Store,
        index: &mut Index,
        caught_up: &mut CaughtUp,
    ) -> Result<()> {
        let mut names = store.names()?;
        names.extend(self.ledger.in_service()?.into_keys().chain(listing.keys().cloned()));
        names.sort();
        names.dedup();
        for name in names {
            let serving = self.ledger.serving(&name)?;
            let listed = listing.get(&name).copied();
            if listed.is_some() && listed == serving.as_ref().map(|it| it.id) {
                continue;
            }
            let before = serving.as_ref().map(|it| store.note(&it.certificate)).transpose()?;
            let found = listed.map(|id| self.certificate(&name, id, keys, store)).transpose()?;
            if let Some((id, (payload, certificate))) = listed.zip(found.flatten()) {
                let entry = Entry::new(Event::Recovered).detail("the volume had it in service");
                let entry = publication::describe(entry, id, &certificate);
                self.ledger.serve(
                    &name,
                    &payload,
                    self.ledger.append(&entry, &self.key)?.sequence,
                )?;
                let kept = store.note(&certificate)?;
                let newest = store.versions(&name)?.pop().filter(|it| it.number > kept.number);
                let left = newest.filter(|it| matches!(self.ledger.ending(it), Ok(None)));
                let left = left.as_ref().map(|left| Update::End(left, Ending::RolledBack));
                self.ledger
                    .apply(&Vec::from_iter(left.into_iter().chain([Update::Revive(&kept)])))?;
                index.serve(&certificate, id);
                caught_up.taken_over.push(name);
                continue;
            }

            // The volume does not say why it went, so it stays out until the operator lets it back.
            let ended_at = self.ledger.last_ending(&name)?.map(|(_, ended)| ended.time);
            let is_news = |kept: &Kept| ended_at.is_none_or(|time| kept.certificate.issued > time);
            let newest = store.versions(&name)?.pop().filter(is_news);
            let ended: Vec<Kept> = before.into_iter().chain(newest).collect();
            if ended.is_empty() {
                continue;
            }
            let mut entry = Entry::new(Event::Removed).named(&name);
            if let Some(serving) = &serving {
                entry = publication::describe(entry, serving.id, &serving.certificate);
            }
            self.ledger.append(&entry.detail("the volume no longer had it"), &self.key)?;
            self.ledger.retire(&name)?;
            index.retire(&name);
            let endings: Vec<_> = ended.iter().map(|it| Update::End(it, Ending::Removed)).collect();
            self.ledger.apply(&endings)?;
            caught_up.taken_out.push(name);
        }
        Ok(())
    }

    /// The certificate with this id and its payload, from the volume or else from the store.
    fn certificate(
        &self,
        name: &SkillName,
        id: Digest,
        keys: &KeyHistory,
        store: &Store,
    ) -> Result<Option<(Vec<u8>, Certificate)>> {
        let sealed = volume::sealed_in(&self.layout().certified().join(name.as_str()));
        let mut payload = sealed.filter(|it| keys.check(it).is_ok()).map(|it| it.payload);
        let mut kept = store.versions(name)?;
        while payload.as_ref().is_none_or(|payload| Digest::of(payload) != id) {
            let Some(version) = kept.pop() else { return Ok(None) };
            payload = store.folder(&version)?.and_then(|it| publication::payload_in(&it).ok());
        }
        let read = |payload: Vec<u8>| Some((audit::read_payload(&payload).ok()?, payload));
        let found = payload.and_then(read).filter(|(certificate, _)| certificate.name == *name);
        Ok(found.map(|(certificate, payload)| (payload, certificate)))
    }

    /// Takes the rulings that the cases still show, and marks the cases that the ledger has rejected.
    fn follow_quarantine(&self) -> Result<()> {
        let quarantine = self.layout().quarantine();
        for case in quarantine.cases()?.0 {
            let Some(original) = case.report.digest else { continue };
            let time = case.decided.unwrap_or(case.time);
            let decided = Decided { time, reason: LOST_REASON.into() };
            let serving =
                case.report.name.as_ref().map(|it| self.ledger.serving(it)).transpose()?;
            let provenance = serving.flatten().map(|it| it.certificate.provenance);
            let approved =
                provenance.filter(|it| it.original == original).and_then(|it| it.approval);
            let ruling = match (self.ledger.ruling_on(original)?, case.state, approved) {
                (Some(Ruling::Approved(it)), _, Some(signed)) if it.id == signed.id => continue,
                (_, CaseState::Approved, Some(signed)) => {
                    let Ok(approval) = Approval::new(&case.report, None, decided, signed.forced)
                    else {
                        continue;
                    };
                    Ruling::Approved(Approval { id: signed.id, ..approval })
                }
                (Some(Ruling::Rejected(_)), CaseState::Pending, _) => {
                    quarantine.set_state(case, CaseState::Rejected)?;
                    continue;
                }
                (Some(Ruling::Approved(it)), _, _) if it.decided.time > time => continue,
                (None | Some(Ruling::Approved(_)), CaseState::Rejected, _) => {
                    Ruling::Rejected(Rejection { decided, original })
                }
                _ => continue,
            };
            self.ledger.apply(&[Update::Rule(original, &ruling)])?;
        }
        Ok(())
    }
}
