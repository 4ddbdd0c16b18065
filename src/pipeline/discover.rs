//! Finding the skills below a path by name alone, so that each can be read on its own.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::skill::{MANIFEST_FILE, Snapshot};

/// Skill folders and archives, in name order. What cannot be listed is returned too, and so is
/// `root` itself if it holds no skill, so that reading it names the cause.
pub fn discover(root: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut walk = WalkDir::new(root).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                found.extend(error.path().map(Path::to_owned));
                continue;
            }
        };
        // Agents follow a linked skill folder, so it is a skill here too.
        let descends = entry.file_type().is_dir() || (entry.depth() == 0 && root.is_dir());
        let is_skill = entry.path().is_dir() && holds_manifest(entry.path());
        if descends && (is_skill || entry.file_name() == ".git") {
            walk.skip_current_dir();
        }
        if is_skill
            || (!descends && Snapshot::is_archive_name(&entry.file_name().to_string_lossy()))
        {
            found.push(entry.into_path());
        }
    }
    if found.is_empty() {
        found.push(root.to_owned());
    }
    found
}

fn holds_manifest(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().eq_ignore_ascii_case(MANIFEST_FILE))
}
