//! Opening what a registry sent, and checking it against the registry's list of files.

mod checkout;
mod listed;
mod repository;

use std::collections::HashSet;

use super::lfs;
use super::package::{Budget, is_manifest, unpack};
use crate::skill::{Entry, Finding, Limits, SafePath, Scope, Selection, Snapshot};
use crate::worker::path::file_name;

/// The wanted files of the one archive in `download`, as a folder.
pub fn open(
    download: Snapshot,
    wanted: &Selection,
    limits: &Limits,
    scope: Scope,
) -> Result<Snapshot, Finding> {
    let archive = download.entries.first().map_or(&[][..], |entry| entry.node.content());
    let unpack =
        |bytes: &[u8]| unpack(download.name.as_str(), bytes, &mut Budget::for_drop(limits));
    let archived = |path: &Option<SafePath>| unpack(&repository::cut(archive, path.as_ref())?);
    let (mut entries, is_whole) = match wanted {
        Selection::Listed(list) => (listed::check(unpack(archive)?, list)?, true),
        Selection::Cloned { folder, blobs } => {
            let entries = repository::as_cloned(archived(&folder.path)?, folder, blobs.as_ref())?;
            let is_whole = entries.len() == folder.files.len();
            (entries, is_whole)
        }
        Selection::Archived { path } => (archived(path)?, false),
    };
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    // A scan goes on, and says these things of each package in its turn.
    if is_whole && scope == Scope::Skills {
        require_whole_skills(&entries)?;
    }
    Ok(Snapshot { name: download.name, is_folder: true, entries })
}

fn require_whole_skills(entries: &[Entry]) -> Result<(), Finding> {
    let paths: Vec<_> = entries.iter().map(|it| String::from_utf8_lossy(&it.path)).collect();
    let manifests = paths.iter().filter(|path| is_manifest(file_name(path).as_bytes()));
    let roots: HashSet<&str> =
        manifests.map(|path| &path[..path.len() - file_name(path).len()]).collect();
    let is_of_a_skill = |path: &str| {
        let mut ends = path.match_indices('/').map(|(at, _)| at + 1).chain([0]);
        Snapshot::is_archive_name(path) || ends.any(|end| roots.contains(&path[..end]))
    };
    let mut of_skills =
        paths.iter().zip(entries).filter(|(path, _)| is_of_a_skill(path)).peekable();
    of_skills.peek().ok_or_else(|| Finding::new(rule!("download.no-skill")))?;
    match of_skills.find(|(_, entry)| lfs::is_pointer(entry.node.content())) {
        Some((path, _)) => Err(lfs::finding(path)),
        None => Ok(()),
    }
}

fn not_as_listed(path: &str, how: &str) -> Finding {
    Finding::new(rule!("download.not-as-listed")).in_file(path).because(how)
}
