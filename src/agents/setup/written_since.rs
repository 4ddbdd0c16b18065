//! What a user or a skill has written into a certified copy, by way of its link.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::audit::{read_payload, volume};
use crate::skill::{CERTIFICATE_FILE, Digest, SafePath};

pub struct Written {
    path: PathBuf,
    /// As it was certified, unless it is new.
    was: Option<Digest>,
}

pub fn in_copy(copy: &Path) -> Vec<Written> {
    let Some(certificate) = volume::sealed_in(copy).and_then(|it| read_payload(&it.payload).ok())
    else {
        return Vec::new();
    };
    let written = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(copy).ok()?.to_owned();
        let listed = path.to_str().and_then(|it| certificate.files.get(&SafePath::new(it).ok()?));
        let was = listed.map(|record| record.sha256);
        let is_of_no_worth =
            path == Path::new(CERTIFICATE_FILE) || path.parent()?.ends_with("__pycache__");
        (!is_of_no_worth && (was.is_none() || was != digest_of(entry.path())))
            .then_some(Written { path, was })
    };
    WalkDir::new(copy)
        .into_iter()
        .flatten()
        .filter(|it| it.file_type().is_file())
        .filter_map(written)
        .collect()
}

/// A file of the original that the rebuild had changed stays beside the new one, as `NAME.orig`.
pub fn carry_back(copy: &Path, original: &Path) -> Result<()> {
    for Written { path, was } in in_copy(copy) {
        let (from, to) = (copy.join(&path), original.join(&path));
        let carry = || {
            let first = digest_of(&to);
            if first.is_some() && first != was && first != digest_of(&from) {
                let names = std::iter::successors(Some(to.with_added_extension("orig")), |it| {
                    Some(it.with_added_extension("orig"))
                });
                fs::rename(&to, names.into_iter().find(|it| !it.exists()).unwrap_or_default())?;
            }
            fs::create_dir_all(to.parent().unwrap_or(original))?;
            fs::copy(&from, &to)
        };
        carry().with_context(|| format!("cannot keep what was written to {}", from.display()))?;
    }
    Ok(())
}

fn digest_of(file: &Path) -> Option<Digest> {
    fs::read(file).ok().map(|bytes| Digest::of(&bytes))
}
