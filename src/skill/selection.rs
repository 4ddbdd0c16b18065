//! Which files of a downloaded archive are wanted, and what they must hold.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{BlobId, Digest, SafePath};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Selection {
    Listed(FileList),
    /// What a clone would have. Until `blobs` are given, a file that the archive lacks or has
    /// altered is left out, which tells the caller what to download.
    Cloned {
        folder: GitFolder,
        blobs: Option<Blobs>,
    },
    /// What lies at `path` in a zip of a repository, as it is there.
    Archived {
        path: Option<SafePath>,
    },
}

pub type Blobs = BTreeMap<BlobId, ByteBuf>;

/// One skill, as a registry describes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileList {
    pub files: BTreeMap<String, Digest>,
    /// Files that the registry may add without listing them.
    pub added: Vec<String>,
    /// Files that it may write over, while it lists the author's.
    pub overwritten: Vec<String>,
    /// The file that is to be `SKILL.md`.
    pub manifest: String,
}

/// One folder of a commit, or one file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GitFolder {
    pub path: Option<SafePath>,
    /// By their paths below `path`.
    pub files: BTreeMap<String, GitFile>,
    /// The text of each `.gitattributes` in the folder or above it.
    pub attributes: Vec<ByteBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GitFile {
    pub id: BlobId,
    pub size: usize,
    pub mode: GitMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GitMode {
    File,
    Executable,
    Link,
}
