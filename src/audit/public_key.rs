//! An Ed25519 public key, in the PEM form that OpenSSL reads and writes.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePublicKey, EncodePublicKey};
use ed25519_dalek::{Signature, VerifyingKey};
use serde::{Deserialize, Serialize};

use crate::skill::Digest;

/// Stored as its 32 bytes in hex.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct PublicKey(VerifyingKey);

impl PublicKey {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || Self::from_pem(&fs::read_to_string(path)?);
        read().with_context(|| format!("cannot read the key {}", path.display()))
    }

    /// Without the byte-order mark and the blank lines that an editor may have added.
    pub fn trim_pem(pem: &str) -> &str {
        pem.trim_start_matches('\u{feff}').trim()
    }

    fn from_pem(pem: &str) -> Result<Self> {
        let key = VerifyingKey::from_public_key_pem(Self::trim_pem(pem));
        Ok(Self(key.context("not an Ed25519 public key in PEM")?))
    }

    pub fn to_pem(&self) -> Result<String> {
        Ok(self.0.to_public_key_pem(LineEnding::LF)?)
    }

    /// The SHA-256 of the key's 32 bytes.
    pub fn id(&self) -> Digest {
        Digest::of(self.0.as_bytes())
    }

    pub(super) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        Signature::from_slice(signature).is_ok_and(|it| self.0.verify_strict(message, &it).is_ok())
    }
}

impl From<PublicKey> for String {
    fn from(key: PublicKey) -> Self {
        hex::encode(key.0.as_bytes())
    }
}

impl TryFrom<String> for PublicKey {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Self> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text, &mut bytes)?;
        Ok(Self(VerifyingKey::from_bytes(&bytes).context("not an Ed25519 public key")?))
    }
}

impl From<VerifyingKey> for PublicKey {
    fn from(key: VerifyingKey) -> Self {
        Self(key)
    }
}
