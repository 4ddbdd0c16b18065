//! Verifying a certified volume with the public key alone.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::attest::{self, Certificate, Problem, PublicKey};
use crate::skill::{CERTIFICATE_FILE, Escaped, Limits};
use crate::vault::{self, durable};

/// How long to wait for a publication in progress to end.
const PUBLICATION_PATIENCE: Duration = Duration::from_secs(5);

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
    let patience = Instant::now() + PUBLICATION_PATIENCE;
    folders.retain(|folder| !is_housekeeping(folder, patience));
    // A skill that is replaced while it is being read fails once, through no fault of its own.
    let twice = |folder: &PathBuf| {
        Some(check(folder)).filter(|it| it.outcome.is_ok()).unwrap_or_else(|| check(folder))
    };
    Ok(folders.iter().map(twice).collect())
}

/// A publication in progress, or a file system's own folder. Its name alone proves nothing: it
/// must be closed to other users, and by `deadline` hold no file that this user can see.
fn is_housekeeping(folder: &Path, deadline: Instant) -> bool {
    let named =
        folder.file_name().is_some_and(|name| durable::is_staging(name) || name == "lost+found");
    let open = |it: fs::Metadata| !it.is_dir() || it.permissions().mode() & 0o077 != 0;
    if !named || folder.symlink_metadata().is_ok_and(open) {
        return false;
    }
    while WalkDir::new(folder).into_iter().flatten().any(|entry| !entry.file_type().is_dir()) {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(PUBLICATION_PATIENCE / 100);
    }
    true
}
