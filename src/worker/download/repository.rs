//! From a zip of a repository to one folder of its clone. The author decides what the zip leaves
//! out (`export-ignore`) and rewrites (`export-subst`), so only the commit's list is believed.

use std::collections::BTreeMap;
use std::io::Cursor;

use zip::result::ZipResult;
use zip::{ZipArchive, ZipWriter};

use super::{checkout, not_as_listed};
use crate::skill::{Blobs, Entry, Finding, GitFile, GitFolder, GitMode, Node, SafePath};
use crate::worker::path::file_name;

/// A zip of only what lies at `path`. Nothing is inflated here, so the rest of the repository
/// counts against no limit.
pub fn cut(repository: &[u8], path: Option<&SafePath>) -> Result<Vec<u8>, Finding> {
    copy_below(repository, path)
        .map_err(|error| Finding::new(rule!("package.damaged")).because(error))
}

fn copy_below(repository: &[u8], path: Option<&SafePath>) -> ZipResult<Vec<u8>> {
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

/// Each file of `folder`, from the archive or else from `blobs`.
pub fn as_cloned(
    archived: Vec<Entry>,
    folder: &GitFolder,
    blobs: Option<&Blobs>,
) -> Result<Vec<Entry>, Finding> {
    let attributes = checkout::Attributes::read(&folder.attributes)?;
    let mut true_to_the_commit = BTreeMap::new();
    for Entry { path, node } in archived {
        let path = String::from_utf8_lossy(&path).into_owned();
        let file = folder.files.get(&path);
        let file = file.ok_or_else(|| not_as_listed(&path, "it is not in the commit"))?;
        match node {
            Node::File { bytes, .. } | Node::Link { target: bytes } if is_of(file, &bytes) => {
                true_to_the_commit.insert(path, bytes);
            }
            _ => {}
        }
    }

    let mut entries = Vec::new();
    for (path, file) in &folder.files {
        let bytes = match (true_to_the_commit.remove(path), blobs) {
            (Some(bytes), _) => bytes,
            (None, None) => continue,
            (None, Some(blobs)) => {
                let blob = blobs.get(&file.id);
                let blob = blob.ok_or_else(|| not_as_listed(path, "it is listed, but missing"))?;
                attributes.leave_alone(blob).map_err(|finding| finding.in_file(path))?;
                blob.to_vec()
            }
        };
        let node = match file.mode {
            GitMode::Link => Node::Link { target: bytes },
            mode => Node::File { bytes, executable: mode == GitMode::Executable },
        };
        entries.push(Entry { path: path.as_str().into(), node });
    }
    Ok(entries)
}

fn is_of(file: &GitFile, bytes: &[u8]) -> bool {
    file.id.names(bytes) || (file.mode != GitMode::Link && checkout::converts_to(&file.id, bytes))
}
