//! One certified skill as a tar.gz with its name at the root. The same files give the same bytes.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use tar::{Archive, Builder, EntryType, Header};

use crate::skill::{File, SafePath, SkillName, Tree};

pub fn pack(name: &SkillName, skill: &Tree) -> io::Result<Vec<u8>> {
    let mut tar = Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    let mut append = |path: &Path, kind, mode, bytes: &[u8]| {
        let mut header = Header::new_gnu();
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_uid(0);
        header.set_gid(0);
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, Path::new(name.as_str()).join(path), bytes)
    };
    let paths = skill.files().keys().map(|path| Path::new(path.as_str()));
    let folders: BTreeSet<&Path> = paths.flat_map(|path| path.ancestors().skip(1)).collect();
    for folder in folders {
        append(folder, EntryType::Directory, 0o755, &[])?;
    }
    for (path, File { bytes, executable }) in skill.files() {
        let mode = if *executable { 0o755 } else { 0o644 };
        append(Path::new(path.as_str()), EntryType::Regular, mode, bytes)?;
    }
    tar.into_inner()?.finish()
}

/// This runs outside the sandbox, so it is only for bytes whose digest the vault has signed.
pub(super) fn unpack(name: &SkillName, layer: &[u8]) -> Result<Tree> {
    let root = format!("{name}/");
    let mut tree = Tree::default();
    for member in Archive::new(GzDecoder::new(layer)).entries()? {
        let mut member = member?;
        if member.header().entry_type() != EntryType::Regular {
            continue;
        }
        let path = member.path_bytes().strip_prefix(root.as_bytes()).map(SafePath::from_bytes);
        let path = path.context("it has a file outside the skill")??;
        let mut file = File { bytes: Vec::new(), executable: member.header().mode()? & 0o111 != 0 };
        member.read_to_end(&mut file.bytes)?;
        tree.insert(path, file)?;
    }
    Ok(tree)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_paths_and_run_bits_come_back() {
        let name = SkillName::slug("会议").unwrap();
        let mut tree = Tree::default();
        for (path, executable) in [("SKILL.md".into(), false), ("deep/".repeat(30) + "run", true)] {
            let path: String = path;
            let file = File { bytes: path.clone().into(), executable };
            tree.insert(SafePath::new(&path).unwrap(), file).unwrap();
        }
        let layer = pack(&name, &tree).unwrap();
        assert_eq!(unpack(&name, &layer).unwrap(), tree);
        assert!(unpack(&SkillName::slug("other").unwrap(), &layer).is_err());
    }
}
