//! Opening what a registry sent: checking it against the registry's list, or cutting a
//! repository down to one folder.

use std::collections::BTreeMap;
use std::io::Cursor;

use zip::result::ZipResult;
use zip::{ZipArchive, ZipWriter};

use super::package::{Budget, file_name, is_manifest, unpack};
use crate::skill::{Digest, Entry, Finding, Limits, Node, SafePath, Scope, Selection, Snapshot};

/// The wanted files of the one archive in `download`, as a folder.
pub fn open(
    download: Snapshot,
    wanted: &Selection,
    limits: &Limits,
    scope: Scope,
) -> Result<Snapshot, Finding> {
    let archive = download.entries.first().map_or(&[][..], |entry| entry.node.content());
    let unpack = |bytes| unpack(download.name.as_str(), bytes, &mut Budget::for_drop(limits));
    let mut entries = match wanted {
        Selection::Listed { files, generated } => as_listed(unpack(archive)?, files, generated)?,
        Selection::Repository { path } => {
            let part = cut(archive, path.as_ref());
            unpack(&part.map_err(|error| Finding::new("package.damaged").because(error))?)?
        }
    };
    let marks_a_skill = |entry: &Entry| {
        let path = String::from_utf8_lossy(&entry.path);
        is_manifest(file_name(&path).as_bytes()) || Snapshot::is_archive_name(&path)
    };
    if scope == Scope::Skills && !entries.iter().any(marks_a_skill) {
        return Err(Finding::new("download.no-skill"));
    }
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(Snapshot { name: download.name, is_folder: true, entries })
}

fn as_listed(
    entries: Vec<Entry>,
    files: &BTreeMap<String, Digest>,
    generated: &[String],
) -> Result<Vec<Entry>, Finding> {
    let differs =
        |path: &str, how| Finding::new("download.not-as-listed").in_file(path).because(how);
    let mut awaited = files.clone();
    let mut kept = Vec::new();
    for entry in entries {
        let path = String::from_utf8_lossy(&entry.path).into_owned();
        match (awaited.remove(&path), &entry.node) {
            (Some(listed), Node::File { bytes, .. }) if Digest::of(bytes) == listed => {
                kept.push(entry);
            }
            (Some(_), _) => return Err(differs(&path, "its SHA-256 is not the listed one")),
            (None, _) if generated.contains(&path) => {}
            (None, _) => return Err(differs(&path, "it is not on the list")),
        }
    }
    match awaited.keys().next() {
        Some(path) => Err(differs(path, "it is listed, but missing")),
        None => Ok(kept),
    }
}

/// A zip of only what lies at `path`. Nothing is inflated here, so the rest of the repository
/// counts against no limit.
fn cut(repository: &[u8], path: Option<&SafePath>) -> ZipResult<Vec<u8>> {
    let mut whole = ZipArchive::new(Cursor::new(repository))?;
    let mut part = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..whole.len() {
        let member = whole.by_index_raw(index)?;
        let name = member.name()?.into_owned();
        let Some((_wrapper, name)) = name.split_once('/') else { continue };
        let kept = match path.map(SafePath::as_str) {
            None => Some(name),
            Some(path) if path == name => Some(file_name(name)),
            Some(path) => name.strip_prefix(path).and_then(|rest| rest.strip_prefix('/')),
        };
        if let Some(kept) = kept.filter(|_| !member.is_dir()) {
            part.raw_copy_file_rename(member, kept)?;
        }
    }
    Ok(part.finish()?.into_inner())
}
