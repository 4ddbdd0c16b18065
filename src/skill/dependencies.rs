//! The folders that a package manager has filled, known by file names alone.

use std::collections::BTreeSet;

use super::{Finding, Limits};

const NAMES: [&str; 2] = ["node_modules", ".venv"];
/// Marks a Python environment of any name.
const MARK: &str = "/pyvenv.cfg";
/// They are nearly all code, which is the slowest to check, so they get only a share of the limits.
const SHARE_OF_FILES: usize = 5;
const SHARE_OF_BYTES: usize = 10;

pub struct Dependencies {
    marked: BTreeSet<String>,
}

impl Dependencies {
    /// `paths` are those of one package's files.
    pub fn among<'a>(paths: impl IntoIterator<Item = &'a str>) -> Self {
        let marked = paths.into_iter().filter_map(|path| path.strip_suffix(MARK));
        Self { marked: marked.map(str::to_owned).collect() }
    }

    /// The outermost such folder above `path`.
    pub fn folder_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        path.match_indices('/').map(|(end, _)| &path[..end]).find(|folder| {
            let name = folder.rsplit('/').next().unwrap_or(folder);
            NAMES.contains(&name) || self.marked.contains(*folder)
        })
    }

    /// Every such folder with the finding that names it, if together they are too large to check.
    /// `files` gives each path and size.
    pub fn too_large(&self, files: &[(String, usize)], limits: &Limits) -> Vec<(String, Finding)> {
        let mut folders = BTreeSet::new();
        let mut count = 0;
        let mut bytes = 0_usize;
        for (path, size) in files {
            if let Some(folder) = self.folder_of(path) {
                folders.insert(folder);
                count += 1;
                bytes = bytes.saturating_add(*size);
            }
        }
        let cause = if count > limits.skill_files / SHARE_OF_FILES {
            format!(
                "{count} files are over 1/{SHARE_OF_FILES} of skill_files = {}",
                limits.skill_files
            )
        } else if bytes > limits.skill_bytes / SHARE_OF_BYTES {
            format!(
                "{bytes} bytes are over 1/{SHARE_OF_BYTES} of skill_bytes = {}",
                limits.skill_bytes
            )
        } else {
            return Vec::new();
        };
        let cause = format!("too large to check: {cause}");
        folders.into_iter().map(|it| (it.to_owned(), Self::unchecked(it, &cause))).collect()
    }

    pub fn unchecked(folder: &str, cause: &str) -> Finding {
        Finding::new(rule!("package.unchecked-dependencies")).in_file(folder).because(cause)
    }
}
