//! Signing without the program, for making large vaults quickly and for playing a key's thief.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use ed25519_dalek::pkcs8::DecodePrivateKey;
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{INDEX, export, sh, vault_of};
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
    let kind = "application/vnd.in-toto+json";
    let payload = statement.to_string();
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

/// A vault with `skill-0` and so on in its signed index. A new ledger takes them into service,
/// which is far quicker than certifying each.
pub fn indexed_skills(skills: usize) -> Scratch {
    let scratch = vault_of(&["model"]);
    let key = key(&scratch, "vault/state/private.pem");
    let mut model = statement(&scratch.read("vault/certified/model/.certificate.json"));
    let manifest = scratch.read("vault/certified/model/SKILL.md");
    sh(&scratch, "rm -r vault/certified/model vault/state/*.sqlite");

    let mut listed = json!({});
    for name in (0..skills).map(|number| format!("skill-{number}")) {
        model["predicate"]["name"] = name.as_str().into();
        scratch.write(&format!("vault/certified/{name}/SKILL.md"), &manifest);
        scratch.write(&format!("vault/certified/{name}/.certificate.json"), seal(&model, &key));
        listed[name] = sha256(model.to_string()).into();
    }
    reseal(&scratch, INDEX, &key, |index| index["skills"] = listed);
    scratch.run("recover --vault vault").expect(0);
    scratch
}

/// A vault whose ledger has so many entries, chained and signed.
pub fn ledger_of(entries: i64) -> Scratch {
    let scratch = vault_of(&["model"]);
    let mut entry = export(&scratch).remove(0);
    let checkpoint = entry.as_object_mut().unwrap().shift_remove("checkpoint").unwrap();
    let ledger = rusqlite::Connection::open(scratch.path("vault/state/ledger.sqlite")).unwrap();
    ledger.execute_batch("BEGIN; DELETE FROM checkpoints").unwrap();
    for sequence in 2..=entries {
        entry["previous"] = sha256(entry.to_string()).into();
        entry["sequence"] = sequence.into();
        entry["source"] = format!("drop-{sequence}").into();
        let row = (sequence, entry.to_string());
        ledger.execute("INSERT INTO decisions VALUES (?1, ?2)", row).unwrap();
    }
    let mut checkpoint = statement(&checkpoint.to_string());
    checkpoint["predicate"]["ledger"] =
        json!({"sequence": entries, "hash": sha256(entry.to_string())});
    let sealed = seal(&checkpoint, &key(&scratch, "vault/state/private.pem")).into_bytes();
    ledger.execute("INSERT INTO checkpoints VALUES (?1, ?2)", (entries, sealed)).unwrap();
    ledger.execute_batch("COMMIT").unwrap();
    scratch
}
