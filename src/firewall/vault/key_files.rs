//! The signing key on disk.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Layout;
use crate::audit::PublicKey;
use crate::durable;
use crate::firewall::signing::PrivateKey;

impl Layout {
    /// The public half of the key that the vault would sign with. `None` if it has yet to make one.
    pub(in crate::firewall) fn check_key(&self) -> Result<Option<PublicKey>> {
        Ok(load_key(self)?.map(|key| key.public()))
    }
}

/// Loads the vault's key, making one on first use. The caller holds the vault lock.
pub(super) fn load_or_create(layout: &Layout) -> Result<PrivateKey> {
    load_key(layout)?.map_or_else(
        || {
            let key = PrivateKey::generate()?;
            write_private(layout, &key).map(|()| key)
        },
        Ok,
    )
}

pub(super) fn write_private(layout: &Layout, key: &PrivateKey) -> Result<()> {
    write(&layout.private_key(), 0o600, &key.to_pem()?)
}

/// Brings `public.pem` and the agent's copy of it up to date.
pub(super) fn write_public(layout: &Layout, key: &PublicKey) -> Result<()> {
    for path in [&layout.public_key()].into_iter().chain(&layout.public_key_copy) {
        if !PublicKey::read(path).is_ok_and(|there| there == *key) {
            write(path, 0o644, &key.to_pem()?)?;
        }
    }
    Ok(())
}

fn write(path: &Path, mode: u32, pem: &str) -> Result<()> {
    durable::write_file(path, mode, |file| file.write_all(pem.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// `None` if the vault has yet to make its key.
///
/// Another key would silently void every certificate so far, so `public.pem` must agree, unless
/// the ledger shows that the key was handed over to.
pub(super) fn load_key(layout: &Layout) -> Result<Option<PrivateKey>> {
    let private = layout.private_key();
    let public = layout.public_key();
    let or_name = if layout.has_given_key() { "" } else { " or name it in VAULT_SKILLS_KEY_FILE" };
    let start_again = format!(
        "restore it{or_name}, or remove {} to start again with another key",
        public.display()
    );
    let Some(key) = read_private(layout)? else {
        ensure!(!public.exists(), "the key {} is missing; {start_again}", private.display());
        return Ok(None);
    };
    let agrees = !public.exists()
        || PublicKey::read(&public)? == key.public()
        || is_in_ledger(layout, &key.public())?;
    ensure!(agrees, "{} is not the key that this vault has used; {start_again}", private.display());
    Ok(Some(key))
}

/// Whichever key is in the file. `None` if the vault's own is not there.
pub(super) fn read_private(layout: &Layout) -> Result<Option<PrivateKey>> {
    let path = layout.private_key();
    let key = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound && !layout.has_given_key() => {
            return Ok(None);
        }
        pem => pem.map_err(Into::into).and_then(|pem| PrivateKey::from_pem(&pem)),
    };
    key.map(Some).with_context(|| format!("cannot read the key {}", path.display()))
}

/// Whether the ledger has it as the current key, or as the next.
fn is_in_ledger(layout: &Layout, key: &PublicKey) -> Result<bool> {
    let Some(ledger) = layout.started_ledger()? else { return Ok(false) };
    Ok(ledger.keys()?.current() == key || ledger.successor()?.is_some_and(|it| it.key == *key))
}
