//! Signing as docs/formats.md describes it, for making earlier formats and for playing a key's thief.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use ed25519_dalek::pkcs8::DecodePrivateKey;
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{sh, vault_of};
use crate::common::Scratch;

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn key(scratch: &Scratch, path: &str) -> SigningKey {
    SigningKey::from_pkcs8_pem(&scratch.read(path)).unwrap()
}

pub fn id(key: &SigningKey) -> String {
    sha256(key.verifying_key().as_bytes())
}

pub fn statement(envelope: &str) -> Value {
    let envelope: Value = serde_json::from_str(envelope).unwrap();
    serde_json::from_slice(&BASE64.decode(envelope["payload"].as_str().unwrap()).unwrap()).unwrap()
}

pub fn seal(statement: &Value, key: &SigningKey) -> String {
    let (kind, payload) = ("application/vnd.in-toto+json", statement.to_string());
    let signature = key.sign(format!("DSSEv1 28 {kind} {} {payload}", payload.len()).as_bytes());
    let signature = json!({"keyid": id(key), "sig": BASE64.encode(signature.to_bytes())});
    json!({"payloadType": kind, "payload": BASE64.encode(payload), "signatures": [signature]})
        .to_string()
}

/// Changes the predicate of a signed file, and signs it with `key`.
pub fn reseal(scratch: &Scratch, path: &str, key: &SigningKey, change: impl FnOnce(&mut Value)) {
    let mut statement = statement(&scratch.read(path));
    change(&mut statement["predicate"]);
    scratch.write(path, seal(&statement, key));
}

/// A vault as the release before the index left it, with `skill-0` and so on, each in its ledger.
pub fn first_format(skills: usize) -> Scratch {
    let scratch = vault_of(&["model"]);
    let key = key(&scratch, "vault/state/private.pem");
    let mut model = statement(&scratch.read("vault/certified/model/.certificate.json"));
    model["predicate"].as_object_mut().unwrap().shift_remove("indexed").unwrap();
    let manifest = scratch.read("vault/certified/model/SKILL.md");
    sh(&scratch, "rm -r vault/certified vault/state/ledger.sqlite");

    let ledger = rusqlite::Connection::open(scratch.path("vault/state/ledger.sqlite")).unwrap();
    let schema = "BEGIN; PRAGMA user_version = 1;
        CREATE TABLE decisions (sequence INTEGER PRIMARY KEY, entry TEXT NOT NULL) STRICT";
    ledger.execute_batch(schema).unwrap();
    for name in (0..skills).map(|number| format!("skill-{number}")) {
        model["predicate"]["name"] = name.as_str().into();
        scratch.write(&format!("vault/certified/{name}/SKILL.md"), &manifest);
        scratch.write(&format!("vault/certified/{name}/.certificate.json"), seal(&model, &key));
        let entry = json!({
            "time": "2026-01-01T00:00:00Z", "verdict": "certified", "source": name, "name": name,
            "original": model["predicate"]["original"], "rebuilt": model["predicate"]["digest"],
            "quarantine": null, "reasons": [],
        });
        ledger.execute("INSERT INTO decisions (entry) VALUES (?1)", [entry.to_string()]).unwrap();
    }
    ledger.execute_batch("COMMIT").unwrap();
    scratch
}
