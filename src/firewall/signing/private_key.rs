//! The Ed25519 private key, in the PEM form that OpenSSL reads and writes.

use std::fs;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePrivateKey, EncodePrivateKey, KeypairBytes};
use ed25519_dalek::{Signer, SigningKey};

use crate::audit::{KeyRecord, PublicKey, envelope};

pub(in crate::firewall) struct PrivateKey(SigningKey);

impl PrivateKey {
    pub fn generate() -> Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|error| anyhow!("no randomness for a key: {error}"))?;
        Ok(Self(SigningKey::from_bytes(&seed)))
    }

    pub fn from_pem(pem: &str) -> Result<Self> {
        let key = SigningKey::from_pkcs8_pem(PublicKey::trim_pem(pem));
        Ok(Self(key.context("not an Ed25519 private key in PKCS#8 PEM")?))
    }

    pub fn to_pem(&self) -> Result<String> {
        // Without the public half, which OpenSSL 3.0 does not accept.
        let key = KeypairBytes { secret_key: self.0.to_bytes(), public_key: None };
        Ok(key.to_pkcs8_pem(LineEnding::LF)?.to_string())
    }

    pub fn public(&self) -> PublicKey {
        self.0.verifying_key().into()
    }

    /// The payload in a signed envelope.
    pub fn seal(&self, payload: &[u8]) -> serde_json::Result<Vec<u8>> {
        let signature = self.0.sign(&envelope::signed_bytes(payload)).to_bytes();
        envelope::write(payload, &signature, self.public().id())
    }

    /// The record in which this key names `next` as its successor.
    pub fn hand_over(&self, next: PublicKey) -> KeyRecord {
        let signature = self.0.sign(KeyRecord::handover(&self.public(), &next).as_bytes());
        KeyRecord::successor(next, &signature.to_bytes())
    }
}

/// Writes a new key to a file that must not exist yet, and gives its public half.
pub fn generate_key_file(path: &Path) -> Result<PublicKey> {
    let key = PrivateKey::generate()?;
    let write = || -> Result<()> {
        let mut file = fs::File::options().write(true).create_new(true).mode(0o600).open(path)?;
        file.write_all(key.to_pem()?.as_bytes())?;
        Ok(file.sync_all()?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))?;
    Ok(key.public())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audit::{KeyHistory, Problem};

    fn history(keys: &[&PrivateKey]) -> KeyHistory {
        let mut history = KeyHistory::new(keys[0].public());
        for pair in keys.windows(2) {
            history.push(pair[0].hand_over(pair[1].public())).unwrap();
        }
        history
    }

    #[test]
    fn a_verifier_with_the_new_key_accepts_nothing_from_a_stolen_old_one() {
        let [old, new, thief] = [(); 3].map(|()| PrivateKey::generate().unwrap());
        let mut honest = history(&[&old, &new]);
        assert_eq!(honest.accept(&old.public()), Ok(()));
        honest.revoke(|key| *key == old.public());
        assert_eq!(honest.accept(&new.public()), Ok(()));
        assert_eq!(honest.accept(&old.public()), Err(Problem::RevokedAnchor));

        // The thief forks; names the new key as an earlier one; and signs the new key's handover.
        let fork = history(&[&old, &thief]);
        let mut demoted = KeyHistory::new(new.public());
        demoted.push(KeyRecord::first(old.public())).unwrap();
        let mut hijacked = history(&[&old, &new]);
        hijacked.push(old.hand_over(thief.public())).unwrap();
        for forged in [&fork, &demoted, &hijacked] {
            assert_eq!(forged.accept(&new.public()), Err(Problem::BadSignature));
            assert!(!forged.extends(&honest));
        }
        assert_eq!(fork.accept(&old.public()), Ok(()), "the old key alone cannot tell");
    }
}
