//! The DSSE envelope around a statement.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Serialize};

use super::{PrivateKey, Problem, PublicKey};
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

pub fn seal(payload: &[u8], key: &PrivateKey) -> serde_json::Result<Vec<u8>> {
    write(payload, &key.signature(&signed_bytes(payload)), &key.public())
}

/// The payload, if `key` signed it and the file holds nothing else.
pub fn open(file: &[u8], key: &PublicKey) -> Result<Vec<u8>, Problem> {
    let unreadable = |cause: String| Problem::Unreadable(cause.into());
    let envelope: Envelope = serde_json::from_slice(file).map_err(|e| unreadable(e.to_string()))?;
    let decode = |text: &str| BASE64.decode(text).map_err(|error| unreadable(error.to_string()));
    let (payload, signature) = (decode(&envelope.payload)?, decode(&envelope.signatures[0].sig)?);
    if !key.signed(&signed_bytes(&payload), &signature) {
        return Err(Problem::BadSignature);
    }
    // The agent can read this file, so no unsigned byte may ride along in it.
    if !write(&payload, &signature, key).is_ok_and(|exact| exact == file) {
        return Err(unreadable("it is not byte for byte as it was written".into()));
    }
    Ok(payload)
}

fn write(payload: &[u8], signature: &[u8], key: &PublicKey) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&Envelope {
        payload_type: PAYLOAD_TYPE.into(),
        payload: BASE64.encode(payload),
        signatures: [Signature { keyid: key.id(), sig: BASE64.encode(signature) }],
    })
}

/// DSSE's pre-authentication encoding.
fn signed_bytes(payload: &[u8]) -> Vec<u8> {
    let head = format!("DSSEv1 {} {PAYLOAD_TYPE} {} ", PAYLOAD_TYPE.len(), payload.len());
    [head.as_bytes(), payload].concat()
}
