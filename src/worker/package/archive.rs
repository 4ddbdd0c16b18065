//! Reading zip, tar and gzip into memory, within a budget.

use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;
use memchr::memmem;
use zip::ZipArchive;

use super::budget::Budget;
use super::zip_layout::{self, Place};
use crate::skill::{Entry, Finding, Node, SafePath};

const TAR_BLOCK_BYTES: u64 = 512;
const ZIP_DIRECTORY_RECORD: &[u8] = b"PK\x01\x02";
const ZIP_END: &[u8] = b"PK\x05\x06";

pub fn is_archive(bytes: &[u8]) -> bool {
    is_zip(bytes) || is_gzip(bytes) || is_tar(bytes)
}

fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(ZIP_END)
}

fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x1f\x8b\x08")
}

fn is_tar(bytes: &[u8]) -> bool {
    bytes.get(257..262) == Some(b"ustar")
}

fn has_tar_checksum(bytes: &[u8]) -> bool {
    let mut tar = tar::Archive::new(bytes);
    tar.entries().is_ok_and(|entries| entries.raw(true).next().is_some_and(|first| first.is_ok()))
}

/// The entries of the archive called `name`, each under a path that stays inside it.
pub fn unpack(name: &str, bytes: &[u8], budget: &mut Budget) -> Result<Vec<Entry>, Finding> {
    if is_tar(bytes) && (is_zip(bytes) || is_gzip(bytes)) && has_tar_checksum(bytes) {
        return Err(damaged("it is a tar and another kind of archive at once"));
    }
    if is_zip(bytes) {
        return unzip(bytes, budget);
    }
    let entries = if is_gzip(bytes) { gunzip(name, bytes, budget)? } else { untar(bytes, budget)? };
    refuse_hidden_zip(bytes, &entries)?;
    Ok(entries)
}

/// A zip is found from its end, so it can lie in the headers or the padding of another archive.
fn refuse_hidden_zip(bytes: &[u8], entries: &[Entry]) -> Result<(), Finding> {
    let directory = memmem::rfind(bytes, ZIP_END).and_then(|end| {
        let zip = ZipArchive::new(Cursor::new(bytes)).ok().filter(|zip| !zip.is_empty())?;
        bytes.get(usize::try_from(zip.central_directory_start()).ok()?..end)
    });
    let Some(directory) = directory.map(memmem::Finder::new) else { return Ok(()) };
    let holds_it = |entry: &Entry| match &entry.node {
        Node::File { bytes, .. } => directory.find(bytes).is_some(),
        _ => false,
    };
    if entries.iter().any(holds_it) { Ok(()) } else { Err(damaged("a zip is hidden in it")) }
}

fn gunzip(name: &str, bytes: &[u8], budget: &mut Budget) -> Result<Vec<Entry>, Finding> {
    let mut inflated = MultiGzDecoder::new(bytes);
    let mut head = Vec::new();
    inflated.by_ref().take(TAR_BLOCK_BYTES).read_to_end(&mut head).map_err(damaged)?;
    let whole = head.as_slice().chain(inflated);
    if is_tar(&head) {
        return untar(whole, budget);
    }
    let inner = name.strip_suffix(".gz").unwrap_or(name);
    let node = Node::File { bytes: read(whole, inner, budget)?, executable: false };
    Ok(vec![Entry { path: inner.into(), node }])
}

fn unzip(bytes: &[u8], budget: &mut Budget) -> Result<Vec<Entry>, Finding> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    budget.expect_files(zip.len())?;
    refuse_repeated_names(bytes, &zip)?;

    let mut entries = Vec::new();
    let mut places = Vec::new();
    for index in 0..zip.len() {
        let raw = zip.by_index_raw(index).map_err(damaged)?;
        // Windows tools write backslashes.
        let spelt: Vec<u8> =
            raw.name_raw().iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
        let name = String::from_utf8_lossy(&spelt).into_owned();
        if raw.encrypted() {
            return Err(Finding::new(rule!("package.encrypted")).in_file(&name));
        }
        let mode = raw.unix_mode().unwrap_or(0);
        let header = raw.header_start();
        let record = raw.central_header_start();
        let packed_bytes = raw.compressed_size();
        drop(raw);
        let path = inside(&spelt)?.filter(|_| !name.ends_with('/'));
        let member = zip.by_index(index).map_err(|error| damaged(error).in_file(&name))?;
        let place = Place { header, record, packed_bytes, unpacked_bytes: 0 };
        let Some(path) = path else {
            refuse_data(member, &name)?;
            places.push(place);
            continue;
        };
        let bytes = read(member, &name, budget)?;
        places.push(Place { unpacked_bytes: bytes.len() as u64, ..place });
        let node = match mode & 0o170_000 {
            0o040_000 if bytes.is_empty() => continue,
            // Readers tell a folder by its name, whatever its mode says.
            0 | 0o100_000 | 0o040_000 => Node::File { bytes, executable: mode & 0o111 != 0 },
            0o120_000 => Node::Link { target: bytes },
            _ => Node::Special,
        };
        entries.push(Entry { path, node });
    }
    if !zip_layout::is_plain(bytes, places, zip.central_directory_start()) {
        return Err(damaged("it holds other entries than its directory lists"));
    }
    Ok(entries)
}

/// Readers take the data of a folder or a link for a file, or for further entries.
fn refuse_data(mut entry: impl Read, name: &str) -> Result<(), Finding> {
    match entry.read(&mut [0]) {
        Ok(1..) => Err(damaged("an entry that is no file has data").in_file(name)),
        _ => Ok(()),
    }
}

/// The zip crate keeps one entry for each name, so the directory's records are counted here.
fn refuse_repeated_names(bytes: &[u8], zip: &ZipArchive<Cursor<&[u8]>>) -> Result<(), Finding> {
    let mut at = usize::try_from(zip.central_directory_start()).map_err(damaged)?;
    let mut names = std::collections::HashSet::new();
    while let Some(record) = bytes.get(at..at + 46).filter(|r| r.starts_with(ZIP_DIRECTORY_RECORD))
    {
        let length =
            |field: usize| usize::from(u16::from_le_bytes([record[field], record[field + 1]]));
        let name = bytes.get(at + 46..at + 46 + length(28)).unwrap_or_default();
        if !names.insert(name) {
            return Err(Finding::new(rule!("package.colliding-names"))
                .in_file(&String::from_utf8_lossy(name)));
        }
        at += 46 + length(28) + length(30) + length(32);
    }
    if names.len() == zip.len() {
        Ok(())
    } else {
        Err(damaged("its directory lists entries that a reader would not see"))
    }
}

fn untar(stream: impl Read, budget: &mut Budget) -> Result<Vec<Entry>, Finding> {
    use tar::EntryType;

    // Headers and skipped data inflate too, so the stream as a whole has a ceiling.
    let (ceiling, overrun) = budget.stream_ceiling();
    let mut tar = tar::Archive::new(stream.take(ceiling));
    // Some readers go on past the end marker, so what lies there must be seen.
    tar.set_ignore_zeros(true);
    let mut entries = Vec::new();
    let mut last_entry_end = 0;
    let outcome = tar.entries().map_err(damaged)?.try_for_each(|member| {
        let mut member = member.map_err(damaged)?;
        last_entry_end = member.raw_file_position().saturating_add(member.size());
        let kind = member.header().entry_type();
        if kind == EntryType::XGlobalHeader {
            return refuse_global_layout(&read(member, "pax_global_header", &mut budget.clone())?);
        }
        let spelt = member.path_bytes().into_owned();
        let path = inside(&spelt)?.filter(|_| !kind.is_dir());
        let is_link = kind.is_symlink() || kind.is_hard_link();
        if path.is_none() || is_link || spelt.ends_with(b"/") {
            refuse_data(&mut member, &String::from_utf8_lossy(&spelt))?;
        }
        let Some(path) = path else { return Ok(()) };
        let name = String::from_utf8_lossy(&path).into_owned();
        let executable = member.header().mode().is_ok_and(|mode| mode & 0o111 != 0);
        let target = member.link_name_bytes().unwrap_or_default().into_owned();
        let size = member.size();
        let bytes = read(member, &name, budget)?;
        if (bytes.len() as u64) < size {
            return Err(damaged("it ends in the middle of a file").in_file(&name));
        }
        let node = match kind {
            EntryType::Regular | EntryType::Continuous => Node::File { bytes, executable },
            EntryType::Symlink => Node::Link { target },
            // Unlike a symbolic link, this is never left behind by accident.
            EntryType::Link if inside(&target).is_err() => {
                let cause = format!("it leads to {}", String::from_utf8_lossy(&target));
                return Err(Finding::new(rule!("package.escaping-link"))
                    .in_file(&name)
                    .because(cause));
            }
            EntryType::Link => Node::Link { target: from_root(&path, target) },
            _ => Node::Special,
        };
        entries.push(Entry { path, node });
        Ok(())
    });
    let unread = tar.into_inner().limit();
    if unread == 0 {
        return Err(overrun);
    }
    outcome?;
    // Cut between two files, a tar is whole but for the empty block that should end it.
    if (ceiling - unread).saturating_sub(last_entry_end) < TAR_BLOCK_BYTES {
        return Err(damaged("it has no end marker, so files may be missing"));
    }
    Ok(entries)
}

/// Other readers apply these keys to every later entry. Git puts only a comment here.
fn refuse_global_layout(header: &[u8]) -> Result<(), Finding> {
    let is_harmless = |record: io::Result<tar::PaxExtension>| {
        record.is_ok_and(|record| {
            let key = record.key_bytes();
            !matches!(key, b"path" | b"linkpath" | b"size") && !key.starts_with(b"GNU.sparse")
        })
    };
    if tar::PaxExtensions::new(header).all(is_harmless) {
        Ok(())
    } else {
        Err(damaged("a header in it changes the names or sizes of all later entries"))
    }
}

/// A hard link names its target from the archive's root; a symbolic one from its own folder.
fn from_root(path: &[u8], target: Vec<u8>) -> Vec<u8> {
    let mut folder = parts(path);
    let mut rest = parts(&target);
    folder.pop();
    let shared = folder.iter().zip(&rest).take_while(|(a, b)| a == b).count();
    rest.splice(..shared, vec![b"..".as_slice(); folder.len() - shared]);
    rest.join(&b'/')
}

fn parts(path: &[u8]) -> Vec<&[u8]> {
    path.split(|&byte| byte == b'/').filter(|part| !matches!(*part, b"" | b".")).collect()
}

/// The path without `./` and doubled slashes, or `None` for the archive's own root.
fn inside(path: &[u8]) -> Result<Option<Vec<u8>>, Finding> {
    let name = String::from_utf8_lossy(path);
    match SafePath::new(&name) {
        Err(error) if error.escapes() => {
            Err(Finding::new(rule!("package.traversal")).in_file(&name).because(error))
        }
        // No file can have such a name, so a member of a collection could not be kept with it.
        Err(error) if path.contains(&0) => {
            Err(Finding::new(rule!("package.bad-name")).in_file(&name).because(error))
        }
        _ => Ok(Some(parts(path).join(&b'/')).filter(|path| !path.is_empty())),
    }
}

/// Never trusts a declared size: it reads one byte past what is allowed, and counts.
fn read(member: impl Read, name: &str, budget: &mut Budget) -> Result<Vec<u8>, Finding> {
    let mut bytes = Vec::new();
    let read: io::Result<usize> = member.take(budget.next_file_ceiling()).read_to_end(&mut bytes);
    read.map_err(|error| damaged(error).in_file(name))?;
    budget.spend(name, bytes.len())?;
    Ok(bytes)
}

fn damaged(cause: impl ToString) -> Finding {
    Finding::new(rule!("package.damaged")).because(cause)
}
