//! Which files of a downloaded archive are wanted, and what they must hold.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Digest, SafePath};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Selection {
    /// Exactly these files. One that the registry `generated` and did not list is left out.
    Listed { files: BTreeMap<String, Digest>, generated: Vec<String> },
    /// What lies at `path` in a zip of a repository, below its one wrapping folder.
    Repository { path: Option<SafePath> },
}
