//! A skill as real files under safe paths.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::snapshot::file_kind;
use super::{Digest, Entry, Escaped, Node, SafePath, Snapshot};

pub const MANIFEST_FILE: &str = "SKILL.md";
pub const CERTIFICATE_FILE: &str = ".certificate.json";
pub const TRUST_FILE: &str = ".trust";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    pub executable: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tree {
    files: BTreeMap<SafePath, File>,
    /// Each path in use, folded: its spelling, and whether it is a file.
    taken: BTreeMap<String, (String, bool)>,
}

/// Two paths that some file system would take for one.
#[derive(Debug, thiserror::Error)]
#[error("{new} collides with {old}")]
pub struct Collision {
    pub new: SafePath,
    old: String,
}

impl Tree {
    pub fn insert(&mut self, path: SafePath, file: File) -> Result<(), Collision> {
        let folded = path.folded();
        let ends = |text: &str| -> Vec<usize> {
            text.match_indices('/').map(|(at, _)| at).chain([text.len()]).collect()
        };
        for (end, folded_end) in ends(path.as_str()).into_iter().zip(ends(&folded)) {
            let spelling = &path.as_str()[..end];
            let is_file = end == path.as_str().len();
            match self.taken.get(&folded[..folded_end]) {
                // `Docs/a` beside `docs/b` merges harmlessly; only a file can be overwritten.
                Some((_, false)) if !is_file => {}
                Some((old, _)) => return Err(Collision { old: old.clone(), new: path }),
                None => {
                    self.taken.insert(folded[..folded_end].into(), (spelling.into(), is_file));
                }
            }
        }
        self.files.insert(path, file);
        Ok(())
    }

    pub fn files(&self) -> &BTreeMap<SafePath, File> {
        &self.files
    }

    pub fn has_manifest(&self) -> bool {
        self.files.keys().any(|path| path.as_str() == MANIFEST_FILE)
    }

    pub fn into_files(self) -> BTreeMap<SafePath, File> {
        self.files
    }

    /// The digest of its snapshot, without the copy.
    pub fn digest(&self) -> Digest {
        Digest::of_parts(self.files.iter().flat_map(|(path, file)| {
            [path.as_str().as_bytes(), file_kind(file.executable), &file.bytes]
        }))
    }

    /// Its snapshot for the length of `work`, without a copy of the bytes.
    pub fn lend<T>(&mut self, name: &str, work: impl FnOnce(&Snapshot) -> T) -> T {
        let entries = self.files.iter_mut().map(|(path, File { bytes, executable })| Entry {
            path: path.as_str().into(),
            node: Node::File { bytes: std::mem::take(bytes), executable: *executable },
        });
        let lent =
            Snapshot { name: Escaped::new(name), is_folder: true, entries: entries.collect() };
        let done = work(&lent);
        for (file, entry) in self.files.values_mut().zip(lent.entries) {
            if let Node::File { bytes, .. } = entry.node {
                file.bytes = bytes;
            }
        }
        done
    }

    pub fn to_snapshot(&self, name: &str) -> Snapshot {
        let entries = self.files.iter().map(|(path, file)| Entry {
            path: path.as_str().into(),
            node: Node::File { bytes: file.bytes.clone(), executable: file.executable },
        });
        Snapshot { name: Escaped::new(name), is_folder: true, entries: entries.collect() }
    }
}

impl Snapshot {
    /// For a folder that has only plain files under safe paths, as a published one has.
    pub fn into_tree(self) -> anyhow::Result<Tree> {
        let mut tree = Tree::default();
        for Entry { path, node } in self.entries {
            let path = SafePath::from_bytes(&path)?;
            let Node::File { bytes, executable } = node else {
                anyhow::bail!("{path} is not a plain file")
            };
            tree.insert(path, File { bytes, executable })?;
        }
        Ok(tree)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fits(paths: &[&str]) -> bool {
        let mut tree = Tree::default();
        let file = File { bytes: vec![], executable: false };
        paths.iter().all(|path| tree.insert(SafePath::new(path).unwrap(), file.clone()).is_ok())
    }

    #[test]
    fn a_tree_and_its_snapshot_have_one_digest() {
        let mut tree = Tree::default();
        for (path, executable) in [("b/run", true), ("a.md", false)] {
            let file = File { bytes: path.into(), executable };
            tree.insert(SafePath::new(path).unwrap(), file).unwrap();
        }
        assert_eq!(tree.digest(), tree.to_snapshot("any").digest());
    }

    #[test]
    fn names_that_could_overwrite_each_other_collide() {
        assert!(!fits(&["a.md", "a.md"]));
        assert!(!fits(&["Docs/a.md", "docs/A.md"]));
        assert!(!fits(&["caf\u{e9}", "cafe\u{301}"]));
        assert!(!fits(&["a", "a/b"]));
        assert!(!fits(&["a/b", "A"]));
        assert!(fits(&["Docs/a.md", "docs/b.md", "docs.md"]));
    }
}
