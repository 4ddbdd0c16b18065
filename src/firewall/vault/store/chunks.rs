//! Bytes as compressed chunks, each stored once.
//!
//! A file is cut where its content says, and not at fixed places, so a changed line in a large file
//! costs one new chunk.

use std::cell::RefCell;
use std::io::{self, Read, Write};

use anyhow::Result;
use fastcdc::v2020::FastCDC;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::skill::{Digest, Entry, Node};

const SMALLEST_CHUNK: usize = 2 << 10;
const USUAL_CHUNK: usize = 8 << 10;
const LARGEST_CHUNK: usize = 32 << 10;

/// One entry of a folder.
#[derive(Serialize, Deserialize)]
struct Listed {
    path: Vec<u8>,
    kind: Kind,
    chunks: Vec<i64>,
}

#[derive(Serialize, Deserialize)]
enum Kind {
    File,
    Executable,
    Link,
    Special,
}

/// Each `put` gives a reference for a table's row, and runs in the caller's transaction. Each `get`
/// gives `None` for what is plainly damaged, and leaves it to the caller to check the digest.
impl Store {
    pub(super) fn put_bytes(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        Ok(postcard::to_stdvec(&self.put_chunks(bytes)?)?)
    }

    pub(super) fn get_bytes(&self, reference: &[u8]) -> Result<Option<Vec<u8>>> {
        self.get_chunks(&chunks_of(reference))
    }

    pub(super) fn put_entries(&self, entries: &[Entry]) -> Result<Vec<u8>> {
        let list = |Entry { path, node }: &Entry| {
            let kind = match node {
                Node::File { executable: false, .. } => Kind::File,
                Node::File { executable: true, .. } => Kind::Executable,
                Node::Link { .. } => Kind::Link,
                Node::Special => Kind::Special,
            };
            Ok(Listed { path: path.clone(), kind, chunks: self.put_chunks(node.content())? })
        };
        let listing: Vec<Listed> = entries.iter().map(list).collect::<Result<_>>()?;
        self.put_bytes(&postcard::to_stdvec(&listing)?)
    }

    pub(super) fn get_entries(&self, reference: &[u8]) -> Result<Option<Vec<Entry>>> {
        let Some(listing) = self.listing(reference)? else { return Ok(None) };
        let mut entries = Vec::new();
        for Listed { path, kind, chunks } in listing {
            let Some(bytes) = self.get_chunks(&chunks)? else { return Ok(None) };
            let node = match kind {
                Kind::File => Node::File { bytes, executable: false },
                Kind::Executable => Node::File { bytes, executable: true },
                Kind::Link => Node::Link { target: bytes },
                Kind::Special => Node::Special,
            };
            entries.push(Entry { path, node });
        }
        Ok(Some(entries))
    }

    /// Every chunk that `get_entries` would read.
    pub(super) fn chunks_of_entries(&self, reference: &[u8]) -> Result<Vec<i64>> {
        let of_files = self.listing(reference)?.into_iter().flatten().flat_map(|it| it.chunks);
        Ok(of_files.chain(chunks_of(reference)).collect())
    }

    fn listing(&self, reference: &[u8]) -> Result<Option<Vec<Listed>>> {
        Ok(self.get_bytes(reference)?.and_then(|bytes| postcard::from_bytes(&bytes).ok()))
    }

    fn put_chunks(&self, bytes: &[u8]) -> Result<Vec<i64>> {
        FastCDC::new(bytes, SMALLEST_CHUNK, USUAL_CHUNK, LARGEST_CHUNK)
            .map(|chunk| self.put_chunk(&bytes[chunk.offset..][..chunk.length]))
            .collect()
    }

    /// A chunk that is there already is compared, so that storing a file again mends it.
    fn put_chunk(&self, chunk: &[u8]) -> Result<i64> {
        let digest = Digest::of(chunk).to_string();
        let mut find = self.0.prepare_cached("SELECT id, data FROM chunks WHERE digest = ?1")?;
        let found: Option<(i64, Vec<u8>)> =
            find.query_row([&digest], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
        if let Some((id, _)) = found.filter(|(_, data)| inflate(data).is_some_and(|it| it == chunk))
        {
            return Ok(id);
        }
        let mut insert = self.0.prepare_cached(
            "INSERT INTO chunks (digest, data) VALUES (?1, ?2)
             ON CONFLICT (digest) DO UPDATE SET data = ?2 RETURNING id",
        )?;
        Ok(insert.query_row((&digest, deflate(chunk)?), |row| row.get(0))?)
    }

    fn get_chunks(&self, ids: &[i64]) -> Result<Option<Vec<u8>>> {
        let mut find = self.0.prepare_cached("SELECT data FROM chunks WHERE id = ?1")?;
        let mut bytes = Vec::new();
        for id in ids {
            let data: Option<Vec<u8>> = find.query_row([id], |row| row.get(0)).optional()?;
            let Some(chunk) = data.as_deref().and_then(inflate) else { return Ok(None) };
            bytes.extend(chunk);
        }
        bytes.shrink_to_fit();
        Ok(Some(bytes))
    }
}

pub(super) fn chunks_of(reference: &[u8]) -> Vec<i64> {
    postcard::from_bytes(reference).unwrap_or_default()
}

fn deflate(chunk: &[u8]) -> io::Result<Vec<u8>> {
    thread_local! {
        /// Making one costs more than compressing a usual chunk does.
        static ENCODER: RefCell<DeflateEncoder<Vec<u8>>> =
            RefCell::new(DeflateEncoder::new(Vec::new(), Compression::fast()));
    }
    ENCODER.with_borrow_mut(|encoder| {
        encoder.write_all(chunk)?;
        encoder.reset(Vec::new())
    })
}

fn inflate(data: &[u8]) -> Option<Vec<u8>> {
    let mut chunk = Vec::with_capacity(LARGEST_CHUNK);
    DeflateDecoder::new(data).take(LARGEST_CHUNK as u64).read_to_end(&mut chunk).ok()?;
    Some(chunk)
}
