//! Changing the signing key. The old key first names its successor in the ledger, and whichever
//! writer then finds the successor in the key's file completes the change. So a crash loses
//! nothing, and a key that the operator supplies is rotated as the vault's own is.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::ledger::Fact;
use super::{Entry, Event, Lock, guard, key_files};
use crate::audit::{KeyRecord, PublicKey};
use crate::firewall::signing::PrivateKey;

impl Lock<'_> {
    /// Replaces the vault's own key with a new one.
    pub fn rotate(&mut self, reason: &str) -> Result<PublicKey> {
        ensure!(
            !self.layout().has_given_key(),
            "this vault is given its key and cannot replace it: make one with `keys generate --out`, \
             name its public half with `keys rotate --to`, then give the vault the new key"
        );
        let key = Arc::new(PrivateKey::generate()?);
        self.name_successor(&key.public())?;
        key_files::write_private(self.layout(), &key)?;
        self.take_up_key(key, Entry::new(Event::KeyRotated).by_operator(reason))?;
        Ok(self.key.public())
    }

    /// Lets `next` take over as soon as the vault is given its private half.
    pub fn announce(&self, next: &PublicKey, reason: &str) -> Result<()> {
        let transaction = self.ledger.begin()?;
        self.name_successor(next)?;
        let entry = Entry::new(Event::KeyAnnounced).detail(format!("key {}", next.id()));
        self.ledger.append(&entry.by_operator(reason), &self.key)?;
        Ok(transaction.commit()?)
    }

    /// Revokes the key whose id starts this way, after rotating if it is the current one. What is in
    /// service is signed again first, so it never stops verifying. Returns how many that were.
    pub fn revoke_key(&mut self, id: &str, reason: &str) -> Result<usize> {
        let record = self.ledger.keys()?.find(id)?.clone();
        ensure!(record.revoked.is_none(), "the key {} is revoked already", record.key.id().short());
        if record.key == self.key.public() {
            self.rotate(reason).context("the current key must be rotated before it is revoked")?;
        }
        let resigned = self.resign_volume()?;
        let detail = format!("key {}; certificates signed again: {resigned}", record.key.id());
        let entry = Entry::new(Event::KeyRevoked).detail(detail).by_operator(reason);
        let revoke = |_: &mut _, _| {
            let mut keys = self.ledger.keys()?;
            keys.revoke(|key| *key == record.key);
            self.ledger.set_keys(&keys)
        };
        self.commit(entry, revoke)?.install()?;
        Ok(resigned)
    }

    /// Signs what is in service with the current key. Returns how many needed it.
    pub fn resign(&self) -> Result<usize> {
        let resigned = self.resign_volume()?;
        let detail = format!("certificates signed again: {resigned}");
        self.record(Entry::new(Event::Resigned).detail(detail).by_operator(""))?;
        Ok(resigned)
    }

    fn name_successor(&self, next: &PublicKey) -> Result<()> {
        let record = self.key.hand_over(next.clone());
        // Refuses a key that the vault has had before.
        self.ledger.keys()?.push(record.clone())?;
        self.ledger.set_fact(Fact::Successor, Some(&serde_json::to_vec(&record)?))
    }

    /// Reads the key's file again if another process has rotated, or a successor is awaited.
    pub(super) fn follow_rotation(&mut self) -> Result<()> {
        let current = *self.ledger.keys()?.current() == self.key.public();
        if current && self.ledger.successor()?.is_none() {
            return Ok(());
        }
        let key = key_files::load_key(self.layout())?.context("the vault's key is missing")?;
        self.take_up_key(Arc::new(key), Entry::new(Event::KeyRotated))
    }

    /// Signs with `key` from here on. `rotated` is recorded if it is the awaited successor.
    pub(super) fn take_up_key(&mut self, key: Arc<PrivateKey>, rotated: Entry) -> Result<()> {
        let (public, mut keys) = (key.public(), self.ledger.keys()?);
        self.key = key;
        if *keys.current() != public {
            let (old, new) = (keys.current().id(), public.id());
            let successor = self.ledger.successor()?.filter(|it| it.key == public);
            let lost = successor.is_none();
            keys.push(successor.unwrap_or_else(|| KeyRecord::first(public.clone()))).with_context(
                || format!("{} is out of date", self.layout().private_key().display()),
            )?;
            let entry = if lost {
                // No one can say who has the old keys now.
                keys.revoke(|_| true);
                Entry::new(Event::KeyRevoked)
                    .detail(format!("every key before {new}, which began again without a handover"))
            } else {
                rotated.detail(format!("from key {old} to key {new}"))
            };
            let change = |_: &mut _, _| {
                self.ledger.set_fact(Fact::Successor, None)?;
                if lost {
                    self.ledger.set_fact(Fact::ResignDue, Some(&[]))?;
                }
                self.ledger.set_keys(&keys)
            };
            // The index comes first: it leads from the old public key to the new, but not back.
            self.commit(entry, change)?.install()?;
        }
        key_files::write_public(self.layout(), &public)?;
        *guard(&self.vault.key) = Arc::clone(&self.key);
        Ok(())
    }
}
