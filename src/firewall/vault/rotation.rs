//! Changing the signing key. The old key first names its successor in the ledger, and whichever
//! writer then finds the successor in the key's file completes the change. So a crash loses
//! nothing, and a key that the operator supplies is rotated as the vault's own is.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::ledger::Fact;
use super::{Entry, Event, Layout, Lock, Vault, guard, key_files};
use crate::audit::{KeyRecord, PublicKey};
use crate::firewall::signing::PrivateKey;

impl Vault {
    /// Opens a vault that has no key yet, and so makes one.
    pub fn open_with_new_key(layout: Layout) -> Result<Self> {
        layout.require_owner()?;
        ensure!(layout.check_key()?.is_none(), "this vault has a key; see `keys rotate`");
        Self::open(layout)
    }

    pub fn open_with_its_key(layout: Layout) -> Result<Self> {
        layout.require_owner()?;
        layout.require_current()?;
        let exists = layout.public_key().exists() || layout.ledger_file().exists();
        ensure!(exists, "there is no vault with a key here; see `keys generate`");
        Self::open(layout)
    }

    /// Replaces the vault's own key with a new one.
    pub fn rotate_key(&self, reason: &str) -> Result<()> {
        self.lock()?.rotate(reason)
    }

    /// Lets `next` take over as soon as its private half is in the file that this returns.
    pub fn announce_key(&self, next: &PublicKey, reason: &str) -> Result<PathBuf> {
        self.lock()?.announce(next, reason)?;
        Ok(self.layout.private_key())
    }

    /// Revokes the key whose id starts this way, after rotating if it is the current one. Returns
    /// how many certificates were signed again.
    pub fn revoke_key(&self, id: &str, reason: &str) -> Result<usize> {
        self.lock()?.revoke_key(id, reason)
    }

    /// Signs what is in service with the current key. Returns how many needed it.
    pub fn resign(&self) -> Result<usize> {
        let lock = self.lock()?;
        let resigned = lock.resign_volume()?;
        let detail = format!("certificates signed again: {resigned}");
        lock.record(Entry::new(Event::Resigned).detail(detail).by_operator(""))?;
        Ok(resigned)
    }
}

impl Lock<'_> {
    fn rotate(&mut self, reason: &str) -> Result<()> {
        ensure!(
            !self.layout().has_given_key(),
            "this vault is given its key and cannot replace it: make one with `keys generate --out`, \
             name its public half with `keys rotate --to`, then give the vault the new key"
        );
        let key = Arc::new(PrivateKey::generate()?);
        self.name_successor(&key.public())?;
        key_files::write_private(self.layout(), &key)?;
        self.switch_to_key(key, Entry::new(Event::KeyRotated).by_operator(reason))
    }

    fn announce(&self, next: &PublicKey, reason: &str) -> Result<()> {
        let transaction = self.ledger.begin()?;
        self.name_successor(next)?;
        let entry = Entry::new(Event::KeyAnnounced).detail(format!("key {}", next.id()));
        self.ledger.append(&entry.by_operator(reason), &self.key)?;
        Ok(transaction.commit()?)
    }

    /// What is in service is signed again first, so it never stops verifying.
    fn revoke_key(&mut self, id: &str, reason: &str) -> Result<usize> {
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
        self.switch_to_key(Arc::new(key), Entry::new(Event::KeyRotated))
    }

    /// Signs with `key` from here on. `rotated` is recorded if it is the awaited successor.
    pub(super) fn switch_to_key(&mut self, key: Arc<PrivateKey>, rotated: Entry) -> Result<()> {
        let public = key.public();
        let mut keys = self.ledger.keys()?;
        self.key = key;
        if *keys.current() != public {
            let old = keys.current().id();
            let new = public.id();
            let successor = self.ledger.successor()?.filter(|it| it.key == public);
            let lost = successor.is_none();
            keys.push(successor.unwrap_or_else(|| KeyRecord::first(public.clone()))).with_context(
                || format!("{} is out of date", self.layout().private_key().display()),
            )?;
            let entry = if lost {
                // No one can say who has the old keys now.
                keys.revoke(|_| true);
                Entry::began_again(&public)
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
