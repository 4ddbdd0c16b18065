//! Reading the certified volume, which anyone may have written to.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use walkdir::WalkDir;

use super::{Index, KeyHistory, Listing, Problem, PublicKey, Sealed, Verified, verify_with};
use crate::skill::{CERTIFICATE_FILE, Digest, Limits, Node, Snapshot};

pub const INDEX_FILE: &str = ".index.json";
/// Work in progress. Whatever has this prefix when a vault is opened was left by a crash.
pub const STAGING_PREFIX: &str = ".staging-";

pub fn is_staging(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(STAGING_PREFIX.as_bytes())
}

pub fn base_file(base: Digest) -> String {
    format!(".index-{base}.json")
}

/// Whether it is named as the index is, or as a base of it.
pub fn is_index(name: &OsStr) -> bool {
    let digest = name.to_str().and_then(|name| name.strip_prefix(".index-")?.strip_suffix(".json"));
    name == INDEX_FILE || digest.is_some_and(|digest| Digest::try_from(digest.to_owned()).is_ok())
}

pub fn names(volume: &Path) -> io::Result<BTreeSet<OsString>> {
    fs::read_dir(volume)?.map(|entry| Ok(entry?.file_name())).collect()
}

fn is_absent(path: &Path) -> bool {
    path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
}

/// A plain file of bounded size, following no link. `None` if nothing is there.
pub fn read_file(path: &Path) -> Result<Option<Vec<u8>>, Problem> {
    if is_absent(path) {
        return Ok(None);
    }
    let mut copy =
        Snapshot::read(path, &Limits::default()).map_err(|it| Problem::Unreadable(it.detail))?;
    match copy.entries.pop().map(|entry| entry.node) {
        Some(Node::File { bytes, executable: false }) if !copy.is_folder => Ok(Some(bytes)),
        _ => Err(Problem::unreadable("it is not a plain file")),
    }
}

/// The certificate in a folder, unchecked.
pub fn sealed_in(folder: &Path) -> Option<Sealed> {
    Sealed::parse(&read_file(&folder.join(CERTIFICATE_FILE)).ok()??).ok()
}

/// The volume's index and its whole list, if one who holds `anchor` can believe it.
pub fn read_index(volume: &Path, anchor: &PublicKey) -> Result<Option<(Index, Listing)>, Problem> {
    let Some(file) = read_file(&volume.join(INDEX_FILE))? else { return Ok(None) };
    let index = Index::open(&file)?;
    index.accept(anchor)?;
    let base = index.base.map(|base| read_file(&volume.join(base_file(base)))).transpose()?;
    let listing = index.listing(base.flatten().as_deref())?;
    Ok(Some((index, listing)))
}

/// Checks a folder against its own certificate. `None` if nothing is there.
pub fn examine(
    folder: &Path,
    keys: &KeyHistory,
    limits: &Limits,
) -> Option<Result<Verified, Vec<Problem>>> {
    (!is_absent(folder)).then(|| {
        Snapshot::read(folder, &limits.for_published())
            .map_err(|refusal| vec![Problem::Unreadable(refusal.detail)])
            .and_then(|copy| verify_with(&copy, keys))
    })
}

/// A publication in progress, or a file system's own folder. Its name alone proves nothing: it
/// must be closed to other users, and hold no file that this user can see.
pub fn is_housekeeping(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| is_staging(name) || name == "lost+found")
        && is_closed(folder)
        && WalkDir::new(folder).into_iter().flatten().all(|entry| entry.file_type().is_dir())
}

/// Whether it is a real folder that only its owner can enter.
pub fn is_closed(folder: &Path) -> bool {
    folder.symlink_metadata().is_ok_and(|it| it.is_dir() && it.permissions().mode() & 0o077 == 0)
}
