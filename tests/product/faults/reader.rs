//! An agent that polls `certified/`. It shares no code with the verifier.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use ed25519_dalek::pkcs8::DecodePublicKey;
use ed25519_dalek::{Signature, VerifyingKey};
use serde_json::Value;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::common::Scratch;

pub struct Reader {
    /// The thread goes on while this is held.
    wanted: Arc<()>,
    thread: JoinHandle<usize>,
}

impl Reader {
    pub fn start(scratch: &Scratch) -> Self {
        let vault = scratch.path("vault");
        let wanted = Arc::new(());
        let still_wanted = Arc::downgrade(&wanted);
        let thread = thread::spawn(move || {
            let mut seen = HashSet::new();
            while still_wanted.strong_count() > 0 {
                look(&vault, &mut seen);
                thread::sleep(Duration::from_millis(2));
            }
            look(&vault, &mut seen);
            seen.len()
        });
        Self { wanted, thread }
    }

    /// Fails if it saw a skill that was partial or unsigned. Gives how many folders it read.
    pub fn finish(self) -> usize {
        drop(self.wanted);
        self.thread.join().expect("the reader saw a faulty skill")
    }
}

/// Differs once a folder has been swapped.
type Identity = (u64, i64, i64);

fn look(vault: &Path, seen: &mut HashSet<Identity>) {
    let identity =
        |path: &Path| path.metadata().ok().map(|it| (it.ino(), it.ctime(), it.ctime_nsec()));
    for entry in fs::read_dir(vault.join("certified")).into_iter().flatten().flatten() {
        let folder = entry.path();
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let Some(before) = identity(&folder).filter(|it| !is_hidden && !seen.contains(it)) else {
            continue;
        };
        let verdict = verify(&folder, &vault.join("state/public.pem"));
        // Reads on both sides of a swap are of two versions, and say nothing about either.
        if identity(&folder) == Some(before) {
            verdict.unwrap_or_else(|fault| panic!("{}: {fault}", folder.display()));
            seen.insert(before);
        }
    }
}

fn verify(folder: &Path, key: &Path) -> anyhow::Result<()> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            let path = entry.path().strip_prefix(folder)?.to_string_lossy().into_owned();
            files.insert(path, fs::read(entry.path())?);
        }
    }
    let envelope: Value =
        serde_json::from_slice(&files.remove(".certificate.json").unwrap_or_default())?;
    let decode = |field: &Value| BASE64.decode(field.as_str().unwrap_or_default());
    let payload = decode(&envelope["payload"])?;
    let signature = decode(&envelope["signatures"][0]["sig"])?;
    let head = format!("DSSEv1 28 application/vnd.in-toto+json {} ", payload.len());
    VerifyingKey::from_public_key_pem(&fs::read_to_string(key)?)?.verify_strict(
        &[head.as_bytes(), &payload].concat(),
        &Signature::from_slice(&signature)?,
    )?;

    let statement: Value = serde_json::from_slice(&payload)?;
    let signed = statement["predicate"]["files"].as_object().into_iter().flatten();
    let signed: BTreeMap<_, _> = signed.map(|(path, it)| (path, it["sha256"].clone())).collect();
    let found = files.iter().map(|(path, it)| (path, hex::encode(Sha256::digest(it)).into()));
    anyhow::ensure!(signed == found.collect(), "its files are not those that were signed");
    Ok(())
}

#[test]
fn the_reader_notices_a_partial_or_unsigned_skill() {
    let scratch = Scratch::new();
    scratch.skill("tasks", "Sort them.");
    scratch.write("tasks/notes.txt", "By date.\n");
    assert_eq!(scratch.certify("tasks").0, 0);
    assert_eq!(Reader::start(&scratch).finish(), 1);
    for file in ["notes.txt", ".certificate.json"] {
        let path = scratch.path("vault/certified/tasks").join(file);
        let aside = scratch.path("aside");
        fs::rename(&path, &aside).unwrap();
        let Reader { wanted, thread } = Reader::start(&scratch);
        drop(wanted);
        assert!(thread.join().is_err());
        fs::rename(aside, path).unwrap();
    }
}
