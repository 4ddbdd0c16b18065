//! An original as a tar.gz, which no agent loads.

use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use tar::{Builder, EntryType, Header};

use crate::durable;
use crate::skill::{Entry, Node, Snapshot};

pub fn pack(original: &Snapshot, path: &Path) -> io::Result<()> {
    durable::write_file(path, 0o600, |file| {
        let mut tar = Builder::new(GzEncoder::new(file, Compression::fast()));
        original.entries.iter().try_for_each(|entry| append(&mut tar, entry))?;
        tar.into_inner()?.finish().map(drop)
    })
}

/// With no compression and a new block for each file, a file that an update leaves as it was has the
/// same bytes in both archives, and so is stored once.
pub fn pack_repeatably(folder: &Snapshot, path: &Path) -> io::Result<()> {
    durable::write_file(path, 0o600, |file| {
        let mut tar = Builder::new(GzEncoder::new(file, Compression::none()));
        for entry in &folder.entries {
            append(&mut tar, entry)?;
            tar.get_mut().flush()?;
        }
        tar.into_inner()?.finish().map(drop)
    })
}

fn append(tar: &mut Builder<impl io::Write>, entry: &Entry) -> io::Result<()> {
    let (kind, target, data): (_, &[u8], &[u8]) = match &entry.node {
        // A zip can hold a link that tar cannot. That one is kept as a file of its target.
        Node::Link { target } if !target.is_empty() && !target.contains(&0) => {
            (EntryType::Symlink, target, &[])
        }
        Node::Special => (EntryType::Fifo, &[], &[]),
        node => (EntryType::Regular, &[], node.content()),
    };
    let executable = matches!(entry.node, Node::File { executable: true, .. });
    let mut header = header(kind, if executable { 0o755 } else { 0o644 }, data.len());
    set_name(tar, &mut header.as_old_mut().name, &entry.path, EntryType::GNULongName)?;
    set_name(tar, &mut header.as_old_mut().linkname, target, EntryType::GNULongLink)?;
    header.set_cksum();
    tar.append(&header, data)
}

/// The tar crate's own setters tidy a name, and refuse a long one that is not UTF-8. An original
/// must be kept whatever its names are.
fn set_name(
    tar: &mut Builder<impl io::Write>,
    field: &mut [u8; 100],
    name: &[u8],
    long: EntryType,
) -> io::Result<()> {
    let fitting = name.len().min(field.len());
    field[..fitting].copy_from_slice(&name[..fitting]);
    if fitting == name.len() {
        return Ok(());
    }
    let mut header = header(long, 0o644, name.len() + 1);
    header.as_old_mut().name[..13].copy_from_slice(b"././@LongLink");
    header.set_cksum();
    tar.append(&header, [name, b"\0"].concat().as_slice())
}

fn header(kind: EntryType, mode: u32, size: usize) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_uid(0);
    header.set_gid(0);
    header.set_size(size as u64);
    header
}
