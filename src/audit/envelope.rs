//! The DSSE envelope around a statement.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Serialize};

use super::{Problem, PublicKey};
use crate::skill::Digest;

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    payload_type: String,
    payload: String,
    signatures: [Signature; 1],
}

#[derive(Serialize, Deserialize)]
struct Signature {
    keyid: Digest,
    sig: String,
}

/// An envelope taken apart. Nothing in it counts until `check` has passed.
pub struct Sealed {
    pub payload: Vec<u8>,
    pub signer: Digest,
    signature: Vec<u8>,
    exact: bool,
}

impl Sealed {
    pub fn parse(file: &[u8]) -> Result<Self, Problem> {
        let envelope: Envelope = serde_json::from_slice(file).map_err(Problem::unreadable)?;
        let [Signature { keyid: signer, sig }] = envelope.signatures;
        let decode = |text: &str| BASE64.decode(text).map_err(Problem::unreadable);
        let payload = decode(&envelope.payload)?;
        let signature = decode(&sig)?;
        let exact = write(&payload, &signature, signer).is_ok_and(|exact| exact == file);
        Ok(Self { payload, signer, signature, exact })
    }

    /// Passes if `key` signed the payload and the file holds nothing else.
    pub fn check(&self, key: &PublicKey) -> Result<(), Problem> {
        if self.signer != key.id() || !key.signed(&signed_bytes(&self.payload), &self.signature) {
            return Err(Problem::BadSignature);
        }
        // The agent can read this file, so it must hold no unsigned byte.
        if !self.exact {
            return Err(Problem::unreadable("it is not byte for byte as it was written"));
        }
        Ok(())
    }
}

/// The file that holds a payload and its signature.
pub fn write(payload: &[u8], signature: &[u8], keyid: Digest) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&Envelope {
        payload_type: PAYLOAD_TYPE.into(),
        payload: BASE64.encode(payload),
        signatures: [Signature { keyid, sig: BASE64.encode(signature) }],
    })
}

/// DSSE's pre-authentication encoding.
pub fn signed_bytes(payload: &[u8]) -> Vec<u8> {
    let head = format!("DSSEv1 {} {PAYLOAD_TYPE} {} ", PAYLOAD_TYPE.len(), payload.len());
    [head.as_bytes(), payload].concat()
}
