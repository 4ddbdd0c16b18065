//! One skill's archive, against the SHA-256 that its registry lists for each file.

use super::not_as_listed;
use crate::skill::{Digest, Entry, FileList, Finding, MANIFEST_FILE, Node};
use crate::worker::package::is_manifest;

/// What the registry itself wrote is kept, since an install has it too and it must be inspected.
pub fn check(mut entries: Vec<Entry>, list: &FileList) -> Result<Vec<Entry>, Finding> {
    let mut awaited = list.files.clone();
    for entry in &mut entries {
        let path = String::from_utf8_lossy(&entry.path).into_owned();
        match (awaited.remove(&path), &entry.node) {
            (Some(listed), Node::File { bytes, .. }) if Digest::of(bytes) == listed => {}
            (Some(_), Node::File { .. }) if list.overwritten.contains(&path) => {}
            (Some(_), _) => return Err(not_as_listed(&path, "its SHA-256 is not the listed one")),
            (None, Node::File { .. }) if list.added.contains(&path) => {}
            (None, _) => return Err(not_as_listed(&path, "it is not on the list")),
        }
        if path == list.manifest && !is_manifest(&entry.path) {
            entry.path = MANIFEST_FILE.into();
        }
    }
    match awaited.keys().next() {
        Some(path) => Err(not_as_listed(path, "it is listed, but missing")),
        None => Ok(entries),
    }
}
