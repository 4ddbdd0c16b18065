//! An original as a tar.gz, which no agent loads.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use tar::{EntryType, Header};

use super::durable;
use crate::skill::{Entry, Node, Snapshot};

pub fn pack(original: &Snapshot, path: &Path) -> io::Result<()> {
    durable::write_file(path, 0o600, |file| {
        let mut tar = tar::Builder::new(GzEncoder::new(file, Compression::fast()));
        original.entries.iter().try_for_each(|entry| append(&mut tar, entry))?;
        tar.into_inner()?.finish().map(drop)
    })
}

fn append(tar: &mut tar::Builder<impl io::Write>, entry: &Entry) -> io::Result<()> {
    let path = OsStr::from_bytes(&entry.path);
    let mut header = Header::new_gnu();
    let executable = matches!(entry.node, Node::File { executable: true, .. });
    header.set_mode(if executable { 0o755 } else { 0o644 });
    header.set_size(0);
    match &entry.node {
        // A zip can hold a link that tar cannot. That one is kept as a file of its target.
        Node::Link { target } if !target.is_empty() && !target.contains(&0) => {
            header.set_entry_type(EntryType::Symlink);
            tar.append_link(&mut header, path, OsStr::from_bytes(target))
        }
        Node::Special => {
            header.set_entry_type(EntryType::Fifo);
            tar.append_data(&mut header, path, io::empty())
        }
        node => {
            header.set_size(node.content().len() as u64);
            tar.append_data(&mut header, path, node.content())
        }
    }
}
