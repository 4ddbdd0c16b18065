//! Finding the packages below a path by name alone, so that each can be read on its own.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::ScanOptions;
use super::found::Found;
use crate::skill::{
    Dependencies, Escaped, MANIFEST_FILE, PackageRoots, Scope, Snapshot, git, is_packed_skill,
};

/// Folders that are a tool's work and not the author's. In a skill, only these count.
const FOLDERS_OF_A_TOOL: &[&str] = &[
    ".git",
    ".venv",
    "node_modules",
    "__pycache__",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
];
/// Files that mark any other folder as such.
const MARKS_OF_A_TOOL: &[&str] = &["pyvenv.cfg", "CACHEDIR.TAG"];

impl Found {
    /// In name order, and then the files that are in no package.
    /// What cannot be listed is returned as well, and so is `root` itself if it holds no package,
    /// so that reading it names the cause. `own` leaves out the folders that tools have made.
    pub fn below(root: &Path, ScanOptions { scope, own }: ScanOptions) -> Vec<Found> {
        let relative =
            |path: &Path| path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned();
        let Walk { mut apart, archives, mut loose, history, of_tools } = Walk::of(root, scope, own);
        for folder in &of_tools {
            tracing::info!("--own leaves out {}", Escaped::path(folder));
        }
        let is_a_tools = |path: &Path| path.ancestors().any(|above| of_tools.contains(above));
        loose.retain(|path| !is_a_tools(path));
        let names: Vec<String> = loose.iter().map(|it| relative(it)).collect();
        let roots = PackageRoots::among(&names, scope);
        let dependencies = Dependencies::among(names.iter().map(String::as_str));
        let is_data = |path: &str| {
            let is_owned = roots.owner(path).is_some() || dependencies.folder_of(path).is_some();
            is_owned && !is_packed_skill(path)
        };
        let (data, archives): (Vec<_>, Vec<_>) =
            archives.into_iter().partition(|path| is_data(&relative(path)));
        apart.extend(archives);
        // A mark in a folder of skills hides none of them.
        apart.retain(|path| !(is_a_tools(path) && roots.owner(&relative(path)).is_some()));

        // By way of a file in it, since a name that is not UTF-8 cannot be spelt back.
        let folder_of = |file: &PathBuf| {
            let name = relative(file);
            let depth =
                Path::new(&name).strip_prefix(roots.owner(&name)?).ok()?.components().count();
            file.ancestors().nth(depth).map(Path::to_owned)
        };
        let mut paths: BTreeSet<PathBuf> =
            loose.iter().filter_map(folder_of).chain(apart).collect();
        let has_rest =
            !paths.is_empty() && loose.iter().chain(&data).any(|file| folder_of(file).is_none());
        if paths.is_empty() || has_rest {
            paths.insert(root.to_owned());
        }

        let mut found: BTreeMap<&Path, Found> =
            paths.iter().map(|path| (path.as_path(), Found::at(path))).collect();
        for part in paths.iter().chain(&history).chain(&of_tools) {
            let owner = part.ancestors().skip(1).find(|above| found.contains_key(*above));
            if let Some(owner) = owner.and_then(|it| found.get_mut(it)) {
                owner.without.extend(part.strip_prefix(&owner.path).map(Path::to_owned));
            }
        }
        let rest = has_rest.then(|| found.remove(root)).flatten();
        found.into_values().chain(rest.map(|it| Found { is_rest: true, ..it })).collect()
    }
}

#[derive(Default)]
struct Walk {
    /// Skills, and what could not be listed.
    apart: Vec<PathBuf>,
    archives: Vec<PathBuf>,
    /// The other files outside skills, where a package could claim them.
    loose: Vec<PathBuf>,
    history: Vec<PathBuf>,
    /// Empty unless the work is one's own.
    of_tools: BTreeSet<PathBuf>,
}

impl Walk {
    fn of(root: &Path, scope: Scope, own: bool) -> Self {
        let mut found = Self::default();
        let mut walk = WalkDir::new(root).into_iter();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    found.apart.extend(error.path().map(Path::to_owned));
                    continue;
                }
            };
            let below = entry.depth() > 0;
            // Agents follow a linked skill folder, so it is a skill here too.
            let descends = entry.file_type().is_dir() || (!below && root.is_dir());
            let is_skill = entry.path().is_dir() && holds_manifest(entry.path());
            let is_tools = own && below && !is_skill && has_a_tools_name(entry.path());
            if descends && (is_skill || is_tools) {
                walk.skip_current_dir();
            }
            if own && entry.depth() > 1 && MARKS_OF_A_TOOL.iter().any(|it| entry.file_name() == *it)
            {
                found.of_tools.extend(entry.path().parent().map(Path::to_owned));
            }
            // A repository's history is often larger than any limit. A gate reads it all the same.
            let is_history =
                |path: &Path| scope != Scope::Everything && git::is_object(&path.to_string_lossy());
            match entry.into_path() {
                path if is_skill => {
                    found.of_tools.extend(own.then(|| made_by_tools(&path)).into_iter().flatten());
                    found.apart.push(path);
                }
                path if is_tools => _ = found.of_tools.insert(path),
                _ if descends => {}
                path if below && is_history(&path) => found.history.push(path),
                path if Snapshot::is_archive_name(&path.to_string_lossy()) => {
                    found.archives.push(path)
                }
                path if below => found.loose.push(path),
                _ => {}
            }
        }
        found
    }
}

pub(super) fn made_by_tools(skill: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    let mut walk = WalkDir::new(skill).min_depth(1).into_iter();
    while let Some(entry) = walk.next() {
        if let Some(entry) = entry.ok().filter(|it| it.file_type().is_dir())
            && has_a_tools_name(entry.path())
        {
            walk.skip_current_dir();
            folders.push(entry.into_path());
        }
    }
    folders
}

fn has_a_tools_name(path: &Path) -> bool {
    FOLDERS_OF_A_TOOL.iter().any(|name| path.ends_with(name))
}

pub(super) fn holds_manifest(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().eq_ignore_ascii_case(MANIFEST_FILE))
}
