//! Every key that a vault has had. Each index and checkpoint carries it, signed by the last key,
//! so a verifier needs only one public key.

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Problem, PublicKey, Sealed};
use crate::skill::Digest;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyRecord {
    pub key: PublicKey,
    /// In hex, the signature with which the key before named this one as its successor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    handover: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revoked: Option<Timestamp>,
}

impl KeyRecord {
    /// `signature` is that of the key before, over `handover`.
    pub fn successor(key: PublicKey, signature: &[u8]) -> Self {
        Self { key, handover: Some(hex::encode(signature)), revoked: None }
    }

    /// The message with which `old` names `new` as its successor.
    pub fn handover(old: &PublicKey, new: &PublicKey) -> String {
        format!("vault-skills handover v1 {} {}", old.id(), new.id())
    }

    /// A key that no earlier one vouches for.
    pub fn first(key: PublicKey) -> Self {
        Self { key, handover: None, revoked: None }
    }

    fn succeeds(&self, old: &PublicKey) -> bool {
        let signature = self.handover.as_ref().and_then(|text| hex::decode(text).ok());
        signature.is_some_and(|it| old.signed(Self::handover(old, &self.key).as_bytes(), &it))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyHistory {
    /// Oldest first.
    earlier: Vec<KeyRecord>,
    current: KeyRecord,
}

impl KeyHistory {
    pub fn new(key: PublicKey) -> Self {
        Self { earlier: Vec::new(), current: KeyRecord::first(key) }
    }

    pub fn current(&self) -> &PublicKey {
        &self.current.key
    }

    pub fn records(&self) -> impl Iterator<Item = &KeyRecord> {
        self.earlier.iter().chain([&self.current])
    }

    pub fn get(&self, id: Digest) -> Option<&KeyRecord> {
        self.records().find(|record| record.key.id() == id)
    }

    /// The one key whose id starts this way.
    pub fn find(&self, start: &str) -> Result<&KeyRecord> {
        let mut found = self.records().filter(|it| it.key.id().to_string().starts_with(start));
        match (found.next(), found.next()) {
            (Some(record), None) if !start.is_empty() => Ok(record),
            (None, _) => bail!("no key of this vault has the id {start}; see `keys show`"),
            _ => bail!("give more of the key's id than \"{start}\"; see `keys show`"),
        }
    }

    pub fn push(&mut self, next: KeyRecord) -> Result<()> {
        let id = next.key.id();
        ensure!(self.get(id).is_none(), "this vault has had the key {} before", id.short());
        self.earlier.push(std::mem::replace(&mut self.current, next));
        Ok(())
    }

    /// Revokes each earlier key that is `chosen`. The current key cannot be revoked.
    pub fn revoke(&mut self, chosen: impl Fn(&PublicKey) -> bool) {
        for record in self.earlier.iter_mut().filter(|record| chosen(&record.key)) {
            record.revoked.get_or_insert_with(super::checkpoint::now);
        }
    }

    /// Whether one who holds `anchor` can believe this history, given that its current key signed
    /// it. Trust runs only forward from the anchor, so an earlier key can authorise nothing.
    pub fn accept(&self, anchor: &PublicKey) -> Result<(), Problem> {
        let mut records = self.records().skip_while(|record| record.key != *anchor);
        let held = records.next().ok_or(Problem::BadSignature)?;
        records
            .try_fold(anchor, |old, record| record.succeeds(old).then_some(&record.key))
            .ok_or(Problem::BadSignature)?;
        held.revoked.map_or(Ok(()), |_| Err(Problem::RevokedAnchor))
    }

    /// Whether it has only grown since `earlier`: no fork, and no revocation undone.
    pub fn extends(&self, earlier: &Self) -> bool {
        let mut own = self.records();
        earlier.records().all(|then| {
            own.next().is_some_and(|now| {
                now.key == then.key && (now.revoked.is_some() || then.revoked.is_none())
            })
        })
    }

    /// Passes if a key that is not revoked signed it.
    pub fn check(&self, sealed: &Sealed) -> Result<(), Problem> {
        let signer = self.get(sealed.signer).ok_or(Problem::BadSignature)?;
        sealed.check(&signer.key)?;
        signer.revoked.map_or(Ok(()), |_| Err(Problem::RevokedSigner(sealed.signer)))
    }
}
