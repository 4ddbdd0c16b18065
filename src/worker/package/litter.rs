//! Files that tools leave in a skill, and that a rebuild drops.

use crate::skill::{CERTIFICATE_FILE, TRUST_FILE};
use crate::worker::document::is_read_or_copied;
use crate::worker::path::file_name;

const FOLDERS: &[&str] = &[
    ".git",
    ".hg",
    ".svn",
    "__macosx",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".venv",
    ".clawhub",
    ".clawdhub",
];

/// The last three vouch for bytes that a rebuild changes.
const FILES: &[&str] =
    &[".ds_store", "thumbs.db", "desktop.ini", TRUST_FILE, CERTIFICATE_FILE, "skill.oms.sig"];

/// These are part of a template, and litter anywhere else.
const SETTINGS_OF_TOOLS: &[&str] = &[
    ".gitignore",
    ".gitattributes",
    ".npmignore",
    ".scanignore",
    ".skillignore",
    ".clawhubignore",
    ".clawdhubignore",
];

pub fn by_name(path: &str) -> bool {
    let path = path.to_lowercase();
    let name = file_name(&path);
    // `._name` holds the macOS attributes of `name`.
    name.starts_with("._")
        || FILES.contains(&name)
        || (SETTINGS_OF_TOOLS.contains(&name) && !is_read_or_copied(&path))
        || path.split('/').any(|p| FOLDERS.contains(&p))
}
