//! The signing key on disk.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::durable;
use crate::attest::{PrivateKey, PublicKey};

/// Loads the vault's key, making one on first use. The caller holds the vault lock.
pub fn load_or_create(state: &Path) -> Result<PrivateKey> {
    let (private, public) = (state.join("private.pem"), state.join("public.pem"));
    let write = |path: &Path, mode, pem: String| {
        durable::write_file(path, mode, |file| file.write_all(pem.as_bytes()))
    };
    let key = match fs::read_to_string(&private) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            // A new key would silently void every certificate that the old one signed.
            ensure!(
                !public.exists(),
                "{} is missing; restore it, or remove public.pem to start again with a new key",
                private.display()
            );
            let key = PrivateKey::generate()?;
            write(&private, 0o600, key.to_pem()?)?;
            Ok(key)
        }
        pem => pem.map_err(Into::into).and_then(|pem| PrivateKey::from_pem(&pem)),
    };
    let key = key.with_context(|| format!("cannot read the key {}", private.display()))?;
    if public.exists() {
        let fits = read_public_key(&public)? == key.public();
        ensure!(fits, "{} does not belong to the private key", public.display());
    } else {
        write(&public, 0o644, key.public().to_pem()?)?;
    }
    Ok(key)
}

pub fn read_public_key(path: &Path) -> Result<PublicKey> {
    let read = || PublicKey::from_pem(&fs::read_to_string(path)?);
    read().with_context(|| format!("cannot read the key {}", path.display()))
}
