//! Reading a path that the user gave to `certify` or `cdr`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::discover::{holds_manifest, made_by_tools};
use super::found::Found;
use super::{Arrival, Scanner};
use crate::skill::{Escaped, LeftOut, LeftOutCause, Limits, PLUGIN_MANIFESTS, Snapshot};

impl Scanner {
    /// All that is at `path` is one drop, but for each skill that a folder of skills only links to,
    /// as installers leave them. Each drop is read when its turn comes.
    pub fn read_drops(
        &self,
        path: &Path,
    ) -> impl Iterator<Item = (Arrival, Vec<LeftOut>)> + use<'_> {
        let linked = linked_skills(path);
        let without = linked.iter().filter_map(|it| it.file_name()).map(PathBuf::from).collect();
        let has_more = linked.is_empty() || holds_a_skill_of_its_own(path);
        let others = entries_of(path).filter(|it| !has_more && !linked.contains(it));
        let mut unread: Vec<LeftOut> = others
            .map(|it| LeftOut { path: Escaped::path(&it), cause: LeftOutCause::InNoSkill })
            .collect();
        let rest = has_more.then(|| Found { without, ..Found::at(path) });
        let drops = rest.into_iter().chain(linked.into_iter().map(|it| Found::at(&it)));
        drops.map(move |found| {
            let (drop, mut left_out) = read_without_tools_if_too_large(found, &self.limits);
            left_out.append(&mut unread);
            (drop, left_out)
        })
    }
}

fn entries_of(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path())
}

/// The links directly in `folder` that lead to a skill outside it.
fn linked_skills(folder: &Path) -> BTreeSet<PathBuf> {
    let is_a_unit = |path: &Path| {
        holds_manifest(path) || PLUGIN_MANIFESTS.iter().any(|it| path.join(it).exists())
    };
    let Some(real) = folder.canonicalize().ok().filter(|it| !is_a_unit(it)) else {
        return BTreeSet::new();
    };
    let links = entries_of(folder).filter(|it| it.is_symlink() && is_a_unit(it));
    links.filter(|it| it.canonicalize().is_ok_and(|it| !it.starts_with(&real))).collect()
}

fn holds_a_skill_of_its_own(folder: &Path) -> bool {
    let may_be_one =
        |it: walkdir::DirEntry| Snapshot::may_mark_a_skill(&it.file_name().to_string_lossy());
    // What cannot be listed is read too, so that the reading names the cause.
    WalkDir::new(folder).into_iter().any(|entry| entry.map_or(true, may_be_one))
}

/// A worker leaves those folders out of any drop, but they can keep one from being read at all.
fn read_without_tools_if_too_large(mut found: Found, limits: &Limits) -> (Arrival, Vec<LeftOut>) {
    let whole = found.read(limits);
    let folders = if whole.snapshot.is_ok() { Vec::new() } else { made_by_tools(&found.path) };
    if folders.is_empty() {
        return (whole, Vec::new());
    }
    found.without.extend(
        folders.iter().filter_map(|it| it.strip_prefix(&found.path).ok()).map(Path::to_owned),
    );
    let left_out = |it: &PathBuf| LeftOut { path: Escaped::path(it), cause: LeftOutCause::OfATool };
    (found.read(limits), folders.iter().map(left_out).collect())
}
