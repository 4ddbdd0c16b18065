//! The fuzz target for signed files. The input is tried as a file that someone has changed, and
//! then as a statement that a key has signed, which reaches the parsers behind the signature.

#![allow(clippy::unwrap_used, reason = "a panic is how a target reports")]

use std::fs;
use std::sync::LazyLock;

use super::PrivateKey;
use crate::audit::{Index, KeyHistory, Sealed, chain, read_payload, verify, verify_with};
use crate::skill::{CERTIFICATE_FILE, Digest, Entry, MANIFEST_FILE, Node, Snapshot};

const NAME: &str = "meeting-summary";

/// What a vault really signed.
struct Genuine {
    keys: KeyHistory,
    manifest: Vec<u8>,
    certificate: Vec<u8>,
    ledger: Vec<u8>,
}

static GENUINE: LazyLock<Genuine> = LazyLock::new(|| {
    let read = |path: &str| {
        fs::read(format!("{}/tests/samples/v2/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    Genuine {
        keys: Index::open(&read("vault/certified/.index.json")).unwrap().checkpoint.keys,
        manifest: read(&format!("vault/certified/{NAME}/{MANIFEST_FILE}")),
        certificate: read(&format!("vault/certified/{NAME}/{CERTIFICATE_FILE}")),
        ledger: read("ledger.jsonl"),
    }
});

static KEY: LazyLock<PrivateKey> = LazyLock::new(|| PrivateKey::generate().unwrap());

pub fn run(input: &[u8]) -> bool {
    as_changed_file(input) | as_signed_statement(input)
}

pub fn seeds(samples: &[(String, Vec<u8>)]) -> Vec<Vec<u8>> {
    let sealed = samples.iter().filter_map(|(_, file)| Some((file, Sealed::parse(file).ok()?)));
    let both = sealed.flat_map(|(file, sealed)| [file.clone(), sealed.payload]);
    both.chain([GENUINE.ledger.clone()]).collect()
}

fn as_changed_file(file: &[u8]) -> bool {
    let Genuine { keys, manifest, certificate, ledger } = &*GENUINE;
    let verifies = verify_with(&folder(manifest, file), keys).is_ok();
    assert_eq!(verifies, file == certificate, "only the certificate itself may verify");

    // An export may end at any checkpoint, but must say nothing that the ledger did not.
    if chain::verify(file, keys.current(), None).is_ok() {
        let found = entries(file);
        let true_ones = entries(ledger);
        assert!(true_ones.starts_with(&found), "a changed ledger verifies");
        return true;
    }
    if let Ok(index) = Index::open(file) {
        assert_eq!(index.follows(&index), Ok(()));
    }
    verifies || chain::checkpoint_in(file).is_ok()
}

fn entries(export: &[u8]) -> Vec<serde_json::Value> {
    let entry = |line| {
        let mut entry: serde_json::Value = serde_json::from_slice(line).unwrap();
        entry.as_object_mut().unwrap().shift_remove("checkpoint");
        entry
    };
    export.trim_ascii_end().split(|&byte| byte == b'\n').map(entry).collect()
}

fn as_signed_statement(payload: &[u8]) -> bool {
    let Ok(claimed) = read_payload(payload) else { return false };

    let manifest = &GENUINE.manifest;
    let mut file = KEY.seal(payload).unwrap();
    let files = claimed.files.iter().map(|(path, it)| (path.as_str(), it.sha256, it.executable));
    let is_true =
        claimed.name.as_str() == NAME && files.eq([(MANIFEST_FILE, Digest::of(manifest), false)]);
    assert_eq!(verify(&folder(manifest, &file), &KEY.public()).is_ok(), is_true);

    let noise = payload.iter().fold(0_usize, |sum, &byte| sum.wrapping_mul(31) ^ usize::from(byte));
    let at = noise / 8 % file.len();
    file[at] ^= 1 << (noise % 8);
    assert!(verify(&folder(manifest, &file), &KEY.public()).is_err(), "byte {at} was changed");
    true
}

fn folder(manifest: &[u8], certificate: &[u8]) -> Snapshot {
    let entries =
        [(CERTIFICATE_FILE, certificate), (MANIFEST_FILE, manifest)].map(|(path, bytes)| Entry {
            path: path.into(),
            node: Node::File { bytes: bytes.into(), executable: false },
        });
    Snapshot { name: NAME.into(), is_folder: true, entries: entries.into() }
}

#[test]
fn an_unknown_field_is_passed_over_only_if_it_is_well_formed() {
    let payload = Sealed::parse(&GENUINE.certificate).unwrap().payload;
    let with = |value: &[u8]| [b"{\"later\":", value, b",", &payload[1..]].concat();
    assert!(read_payload(&with(b"1")).is_ok());
    for broken in [b"\"\xff\"".as_slice(), br#""\ud800""#] {
        assert!(read_payload(&with(broken)).is_err());
    }
}
