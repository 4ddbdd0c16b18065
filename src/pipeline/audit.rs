//! Verifying a certified volume with the public key alone.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::attest::{self, Certificate, Problem, PublicKey};
use crate::skill::{CERTIFICATE_FILE, Escaped, Limits};
use crate::vault::{self, durable};

pub struct Audited {
    pub name: Escaped,
    pub outcome: Result<Certificate, Vec<Problem>>,
}

/// Checks one certified skill, or everything in a volume of them.
pub fn audit(path: &Path, key: &PublicKey, limits: &Limits) -> Result<Vec<Audited>> {
    let cannot = || format!("cannot read {}", path.display());
    let path = path.canonicalize().with_context(cannot)?;
    let check = |folder: &Path| Audited {
        name: Escaped::path(Path::new(folder.file_name().unwrap_or_default())),
        outcome: vault::snapshot(folder, &limits.for_published())
            .map_err(|refusal| vec![Problem::Unreadable(refusal.detail)])
            .and_then(|snapshot| attest::verify(&snapshot, key)),
    };
    if path.join(CERTIFICATE_FILE).symlink_metadata().is_ok() {
        return Ok(vec![check(&path)]);
    }

    let listing = fs::read_dir(&path).with_context(cannot)?;
    let mut folders =
        listing.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    folders.sort();
    let mut audited = Vec::new();
    for folder in folders {
        let entry = check(&folder);
        if entry.outcome.is_ok() || !is_housekeeping(&folder) {
            audited.push(entry);
        }
    }
    Ok(audited)
}

/// A publication in progress, or a file system's own folder. Either is passed over only while
/// it is closed to other users, since an agent could load what an open one holds.
fn is_housekeeping(folder: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;

    let named =
        folder.file_name().is_some_and(|name| durable::is_staging(name) || name == "lost+found");
    named
        && folder
            .symlink_metadata()
            .map_or(true, |it| it.is_dir() && it.permissions().mode() & 0o077 == 0)
}
