//! Whether a signed statement lists exactly the files that came.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;

use crate::skill::Digest;

const PREDICATE_TYPE: &str = "https://model_signing/signature/v1.0";

/// The subject's digest is left unread: it only sums the list, which the signature covers.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Statement {
    predicate_type: String,
    predicate: serde_json::Value,
}

#[derive(Deserialize)]
struct Resource {
    name: String,
    algorithm: String,
    digest: String,
}

/// `files` has no digest for what is not a plain file. Only those in `exempt` may be unlisted:
/// the statement's own `ignore_paths` would let anyone add a script to `.github/`.
pub fn compare(
    statement: &[u8],
    mut files: BTreeMap<Vec<u8>, Option<Digest>>,
    exempt: &HashSet<&[u8]>,
) -> Result<(), String> {
    let unreadable = |error| format!("its statement cannot be read: {error}");
    let statement: Statement = serde_json::from_slice(statement).map_err(unreadable)?;
    if statement.predicate_type != PREDICATE_TYPE {
        return Err("its statement is not Model Signing 1.0".into());
    }
    let resources = Vec::<Resource>::deserialize(&statement.predicate["resources"]);
    for Resource { name, algorithm, digest } in resources.map_err(unreadable)? {
        if algorithm != "sha256" {
            return Err(format!("{name} is listed by {algorithm}, and only sha256 is checked"));
        }
        match files.remove(name.as_bytes()) {
            Some(Some(found)) if found.to_string() == digest => {}
            Some(Some(_)) => return Err(format!("{name} was changed after signing")),
            Some(None) => return Err(format!("{name} is not a plain file")),
            None => return Err(format!("{name} was signed, and is missing")),
        }
    }
    match files.keys().find(|path| !exempt.contains(path.as_slice())) {
        Some(path) => Err(format!("{} is not signed", String::from_utf8_lossy(path))),
        None => Ok(()),
    }
}
