//! Ed25519 keys, in the PEM forms that OpenSSL reads and writes.

use anyhow::{Context, Result, anyhow};
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{
    DecodePrivateKey, DecodePublicKey, EncodePrivateKey, EncodePublicKey, KeypairBytes,
};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};

use crate::skill::Digest;

pub struct PrivateKey(SigningKey);

impl PrivateKey {
    pub fn generate() -> Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|error| anyhow!("no randomness for a key: {error}"))?;
        Ok(Self(SigningKey::from_bytes(&seed)))
    }

    pub fn from_pem(pem: &str) -> Result<Self> {
        let key = SigningKey::from_pkcs8_pem(bare(pem));
        Ok(Self(key.context("not an Ed25519 private key in PKCS#8 PEM")?))
    }

    pub fn to_pem(&self) -> Result<String> {
        // Without the public half, which OpenSSL 3.0 does not accept.
        let key = KeypairBytes { secret_key: self.0.to_bytes(), public_key: None };
        Ok(key.to_pkcs8_pem(LineEnding::LF)?.to_string())
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    pub(super) fn signature(&self, message: &[u8]) -> [u8; 64] {
        self.0.sign(message).to_bytes()
    }
}

/// Stored as its 32 bytes in hex.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct PublicKey(VerifyingKey);

impl PublicKey {
    pub fn from_pem(pem: &str) -> Result<Self> {
        let key = VerifyingKey::from_public_key_pem(bare(pem));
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

/// Without the byte-order mark and the blank lines that an editor may have added.
fn bare(pem: &str) -> &str {
    pem.trim_start_matches('\u{feff}').trim()
}
