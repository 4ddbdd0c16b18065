//! Checking a certified volume, as `vault-skills audit verify` does it.

use std::path::Path;

use super::Error;
use crate::audit::{Audited, PublicKey, audit_volume};
use crate::skill::Limits;

/// The check of one entry of a certified volume.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// The skill's folder. A fault in the volume's index is listed under the index's file name.
    pub name: String,
    /// Empty if the skill is signed, unchanged and in service.
    pub problems: Vec<String>,
}

/// Checks a certified volume, or one skill in it, against the vault's public key in PEM.
///
/// It parses no skill, so it needs neither a [`Scanner`](super::Scanner) nor the sandbox.
///
/// # Errors
///
/// If the key or the folder cannot be read.
pub fn verify(
    certified: impl AsRef<Path>,
    public_key: impl AsRef<Path>,
) -> Result<Vec<Verification>, Error> {
    let key = PublicKey::read(public_key.as_ref()).map_err(Error::of)?;
    let audited = audit_volume(certified.as_ref(), &key, &Limits::default());
    let verification = |Audited { name, outcome }| Verification {
        name: name.to_string(),
        problems: outcome.err().iter().flatten().map(ToString::to_string).collect(),
    };
    Ok(audited.map_err(Error::of)?.skills.into_iter().map(verification).collect())
}
