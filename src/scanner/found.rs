//! Reading one package from a path that the user gave.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::stages::Part;
use super::{Arrival, Inspection, ScanOptions, Scanner};
use crate::sandbox::release_free_memory;
use crate::skill::{Dependencies, Escaped, Finding, Limits, Origin, Snapshot};

const LARGE_BYTES: usize = 1 << 20;

/// A skill, an archive, or the folder of another kind of package.
#[derive(Clone)]
pub struct Found {
    pub path: PathBuf,
    /// What lies in the folder and is not part of the package, relative to it.
    pub(super) without: BTreeSet<PathBuf>,
    pub(super) is_rest: bool,
}

impl Found {
    /// All that is at `path`.
    pub fn at(path: &Path) -> Self {
        Self { path: path.to_owned(), without: BTreeSet::new(), is_rest: false }
    }

    /// The user chose this path, so a link there is followed. Links inside it never are.
    pub fn read(&self, limits: &Limits) -> Arrival {
        let unreadable = |error| Finding::new(rule!("package.unreadable")).because(error);
        let real = self.path.canonicalize().map_err(unreadable);
        let snapshot = real.and_then(|real| Snapshot::read_without(&real, &self.without, limits));
        Arrival { source: Escaped::path(&self.path), snapshot }
    }

    /// Leaves out the dependencies that keep a folder from being copied, and names them.
    /// A worker does the same with a folder that can be.
    fn read_what_fits(&self, limits: &Limits) -> (Arrival, Vec<Finding>) {
        let whole = self.read(limits);
        if whole.snapshot.is_ok() {
            return (whole, Vec::new());
        }
        let files = self.sizes();
        let dependencies = Dependencies::among(files.iter().map(|(path, _)| path.as_str()));
        let (folders, findings): (Vec<_>, _) =
            dependencies.too_large(&files, limits).into_iter().unzip();
        if folders.is_empty() {
            return (whole, findings);
        }
        let mut smaller = self.clone();
        smaller.without.extend(folders.into_iter().map(PathBuf::from));
        (smaller.read(limits), findings)
    }

    fn sizes(&self) -> Vec<(String, usize)> {
        let relative = |path: &Path| path.strip_prefix(&self.path).unwrap_or(path).to_owned();
        let walk = WalkDir::new(&self.path).into_iter();
        let walk = walk.filter_entry(|it| !self.without.contains(&relative(it.path())));
        let size = |file: walkdir::DirEntry| {
            let bytes = usize::try_from(file.metadata().ok()?.len()).ok()?;
            Some((relative(file.path()).to_string_lossy().into_owned(), bytes))
        };
        walk.flatten().filter(|it| !it.file_type().is_dir()).filter_map(size).collect()
    }
}

impl Scanner {
    pub(super) fn scan_found(
        &self,
        found: &Found,
        options: ScanOptions,
        visit: impl FnMut(Inspection) -> Result<()>,
    ) -> Result<()> {
        let (drop, unchecked) = found.read_what_fits(&self.limits);
        let entries = drop.snapshot.iter().flat_map(|it| &it.entries);
        let is_large = entries.map(|it| it.node.content().len()).sum::<usize>() > LARGE_BYTES;
        let _turn = is_large.then(|| self.large_scans.take(None));
        let part = Part { drop, is_rest: found.is_rest, unchecked };
        let scanned = self.scan_part(part, Origin::Local.into(), options, visit);
        if is_large {
            release_free_memory();
        }
        scanned
    }

    /// Reads all that is at a path which the user gave.
    pub fn read(&self, path: &Path) -> Arrival {
        Found::at(path).read(&self.limits)
    }
}
