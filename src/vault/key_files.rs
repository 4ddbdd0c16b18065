//! The signing key on disk.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Layout, durable};
use crate::attest::{PrivateKey, PublicKey};

/// Loads the vault's key, making one on first use. The caller holds the vault lock.
pub fn load_or_create(layout: &Layout) -> Result<PrivateKey> {
    let write = |path: &Path, mode, pem: String| {
        durable::write_file(path, mode, |file| file.write_all(pem.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))
    };
    let key = match load_key(layout)? {
        Some(key) => key,
        None => {
            let key = PrivateKey::generate()?;
            write(&layout.private_key(), 0o600, key.to_pem()?)?;
            key
        }
    };
    for path in [&layout.public_key()].into_iter().chain(&layout.public_key_copy) {
        if !read_public_key(path).is_ok_and(|there| there == key.public()) {
            write(path, 0o644, key.public().to_pem()?)?;
        }
    }
    Ok(key)
}

/// `None` if the vault has yet to make its key.
///
/// Another key would silently void every certificate so far, so `public.pem` must agree.
pub fn load_key(layout: &Layout) -> Result<Option<PrivateKey>> {
    let (private, public) = (layout.private_key(), layout.public_key());
    let start_again =
        format!("restore it, or remove {} to start again with another key", public.display());
    let key = match fs::read_to_string(&private) {
        Err(error) if error.kind() == ErrorKind::NotFound && layout.given_key.is_none() => {
            ensure!(!public.exists(), "the key {} is missing; {start_again}", private.display());
            return Ok(None);
        }
        pem => pem.map_err(Into::into).and_then(|pem| PrivateKey::from_pem(&pem)),
    };
    let key = key.with_context(|| format!("cannot read the key {}", private.display()))?;
    let agrees = !public.exists() || read_public_key(&public)? == key.public();
    ensure!(agrees, "{} is not the key that this vault has used; {start_again}", private.display());
    Ok(Some(key))
}

pub fn read_public_key(path: &Path) -> Result<PublicKey> {
    let read = || PublicKey::from_pem(&fs::read_to_string(path)?);
    read().with_context(|| format!("cannot read the key {}", path.display()))
}
