//! Finding the packages below a path by name alone, so that each can be read on its own.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::skill::{MANIFEST_FILE, PackageRoots, Scope, Snapshot, is_packed_skill};

/// Files that mark a folder as a tool's work, and not the author's.
const MARKS_OF_A_TOOL: &[&str] = &["pyvenv.cfg", "CACHEDIR.TAG"];

/// A skill, an archive, or the folder of another kind of package.
pub struct Found {
    pub path: PathBuf,
    /// What lies in the folder and is not part of the package, relative to it.
    pub without: BTreeSet<PathBuf>,
}

/// In name order. What cannot be listed is returned too, and so is `root` itself if it holds no
/// package, so that reading it names the cause.
pub fn discover(root: &Path, scope: Scope, own: bool) -> Vec<Found> {
    let Walk { mut apart, archives, mut loose, history, installed } = Walk::of(root, scope);
    let relative =
        |path: &Path| path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned();
    let installed = if own { installed } else { BTreeSet::new() };
    let is_installed = |path: &Path| path.ancestors().any(|above| installed.contains(above));
    loose.retain(|path| !is_installed(path));
    let roots =
        PackageRoots::among(&loose.iter().map(|it| relative(it)).collect::<Vec<_>>(), scope);
    let in_package = |path: &Path| roots.owner(&relative(path)).is_some();
    let is_data = |path: &Path| in_package(path) && !is_packed_skill(&relative(path));
    apart.extend(archives.into_iter().filter(|path| !is_data(path)));
    apart.retain(|path| !(is_installed(path) && in_package(path)));

    // By way of a file in it, since a name that is not UTF-8 cannot be spelt back.
    let folders = loose.iter().filter_map(|file| {
        let name = relative(file);
        let depth = Path::new(&name).strip_prefix(roots.owner(&name)?).ok()?.components().count();
        file.ancestors().nth(depth)
    });
    let mut found: BTreeMap<PathBuf, BTreeSet<PathBuf>> =
        folders.map(|folder| (folder.to_owned(), BTreeSet::new())).collect();
    let packages: Vec<PathBuf> = found.keys().cloned().collect();
    for part in packages.iter().chain(&apart).chain(&history).chain(&installed) {
        let owner = part.ancestors().skip(1).find(|above| found.contains_key(*above));
        if let Some((owner, without)) = owner.and_then(|it| Some((it, found.get_mut(it)?))) {
            without.extend(part.strip_prefix(owner).map(Path::to_owned));
        }
    }
    for path in apart {
        found.entry(path).or_default();
    }
    if found.is_empty() {
        found.insert(root.to_owned(), BTreeSet::new());
    }
    found.into_iter().map(|(path, without)| Found { path, without }).collect()
}

#[derive(Default)]
struct Walk {
    /// Skills, and what could not be listed.
    apart: Vec<PathBuf>,
    archives: Vec<PathBuf>,
    /// The other files, where a package could claim them.
    loose: Vec<PathBuf>,
    history: Vec<PathBuf>,
    installed: BTreeSet<PathBuf>,
}

impl Walk {
    fn of(root: &Path, scope: Scope) -> Self {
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
            // Agents follow a linked skill folder, so it is a skill here too.
            let descends = entry.file_type().is_dir() || (entry.depth() == 0 && root.is_dir());
            let is_skill = entry.path().is_dir() && holds_manifest(entry.path());
            let name = entry.file_name().to_string_lossy().into_owned();
            // A host that installs from an archive would copy a made-up `.git` like any folder.
            let is_history = name == ".git" && scope != Scope::Everything;
            if descends && (is_skill || is_history) {
                walk.skip_current_dir();
            }
            let below = entry.depth() > 0;
            if entry.depth() > 1 && MARKS_OF_A_TOOL.contains(&&*name) {
                found.installed.extend(entry.path().parent().map(Path::to_owned));
            }
            match entry.into_path() {
                path if is_skill => found.apart.push(path),
                path if is_history => found.history.push(path),
                path if below && name == "node_modules" => {
                    found.loose.extend((!descends).then(|| path.clone()));
                    found.installed.insert(path);
                }
                _ if descends => {}
                path if Snapshot::is_archive_name(&name) => found.archives.push(path),
                path if below && scope != Scope::Skills => found.loose.push(path),
                _ => {}
            }
        }
        found
    }
}

fn holds_manifest(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().eq_ignore_ascii_case(MANIFEST_FILE))
}
