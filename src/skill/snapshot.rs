//! A drop exactly as it lay: names, links and bytes, none of them understood yet.

use serde::{Deserialize, Serialize};

use super::{CERTIFICATE_FILE, Digest, Escaped, MANIFEST_FILE};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The file or folder name that it arrived under.
    pub name: Escaped,
    /// If not, `entries` holds the one file under its own name.
    pub is_folder: bool,
    /// Sorted by path. Folders are implied.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    #[serde(with = "serde_bytes")]
    pub path: Vec<u8>,
    pub node: Node,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Node {
    File {
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
        executable: bool,
    },
    Link {
        #[serde(with = "serde_bytes")]
        target: Vec<u8>,
    },
    /// A FIFO, socket or device, which is never opened.
    Special,
}

impl Entry {
    /// Its path as text, which is as near as text can come if the path is not UTF-8.
    pub fn name(&self) -> String {
        String::from_utf8_lossy(&self.path).into_owned()
    }
}

impl Node {
    pub fn content(&self) -> &[u8] {
        match self {
            Self::File { bytes, .. } => bytes,
            Self::Link { target } => target,
            Self::Special => &[],
        }
    }
}

impl Snapshot {
    /// Which files of a collection count as skills. Whether one opens is up to its content.
    pub fn is_archive_name(name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        [".zip", ".skill", ".tar.gz", ".tgz", ".tar"].iter().any(|end| name.ends_with(end))
    }

    /// Whether a file of this name may make a skill or a plugin of what it lies in, or be one.
    pub fn may_mark_a_skill(name: &str) -> bool {
        name.eq_ignore_ascii_case(MANIFEST_FILE)
            || name == "plugin.json"
            || Self::is_archive_name(name)
    }

    /// The skill that a published folder holds.
    pub fn without_certificate(mut self) -> Self {
        self.entries.retain(|entry| entry.path != CERTIFICATE_FILE.as_bytes());
        self
    }

    /// Covers each entry's path, kind and content, but not the name of a dropped folder.
    pub fn digest(&self) -> Digest {
        digest_of(self.entries.iter())
    }

    /// Of the skill that a published folder holds.
    pub fn digest_without_certificate(&self) -> Digest {
        digest_of(self.entries.iter().filter(|entry| entry.path != CERTIFICATE_FILE.as_bytes()))
    }
}

fn digest_of<'a>(entries: impl Iterator<Item = &'a Entry>) -> Digest {
    Digest::of_parts(entries.flat_map(|entry| {
        let kind: &[u8] = match entry.node {
            Node::File { executable, .. } => file_kind(executable),
            Node::Link { .. } => b"link",
            Node::Special => b"special",
        };
        [entry.path.as_slice(), kind, entry.node.content()]
    }))
}

/// How a digest spells a file's run bit.
pub(super) fn file_kind(executable: bool) -> &'static [u8] {
    if executable { b"executable" } else { b"file" }
}
