//! What Git does to a file between the commit and the disk. It does the same for an archive.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use memchr::memmem;
use serde_bytes::ByteBuf;

use crate::skill::{BlobId, Finding};
use crate::worker::lfs;

/// Whether `bytes` are the blob `id` after Git LFS, or after `ident`, `eol=crlf` and a
/// `working-tree-encoding` of UTF-16. Each is undone, so no other change can hide among them.
pub fn converts_to(id: &BlobId, bytes: &[u8]) -> bool {
    let marked = Encoding::for_bom(bytes).map(|(encoding, mark)| (encoding, &bytes[mark..]));
    let readings = marked.into_iter().chain([(UTF_16LE, bytes), (UTF_16BE, bytes)]);
    let decoded = readings.filter_map(|(encoding, bytes)| {
        let text = encoding.decode_without_bom_handling_and_without_replacement(bytes)?;
        Some(Cow::Owned(text.into_owned().into_bytes()))
    });
    let expanded_ident = format!("$Id: {id} $");
    let is_the_blob = |text: &[u8]| {
        id.names(text) || id.names(&replace(text, expanded_ident.as_bytes(), b"$Id$"))
    };
    let mut texts = [Cow::Borrowed(bytes)].into_iter().chain(decoded);
    texts.any(|text| is_the_blob(&text) || is_the_blob(&replace(&text, b"\r\n", b"\n")))
        || id.names(lfs::pointer_to(bytes).as_bytes())
}

fn replace(text: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut replaced = Vec::with_capacity(text.len());
    let mut done = 0;
    for at in memmem::find_iter(text, old) {
        replaced.extend_from_slice(&text[done..at]);
        replaced.extend_from_slice(new);
        done = at + old.len();
    }
    replaced.extend_from_slice(&text[done..]);
    replaced
}

/// The conversions that can change what a file says. One that is named anywhere is taken to apply
/// to every file, so that no pattern or macro can be read otherwise than Git reads it.
pub struct Attributes {
    encodes: bool,
    expands_ident: bool,
}

impl Attributes {
    pub fn read(files: &[ByteBuf]) -> Result<Self, Finding> {
        let names = |attribute: &str| {
            let lines = files.iter().flat_map(|file| file.split(|&byte| byte == b'\n'));
            let mut rules = lines.filter(|line| !line.starts_with(b"#"));
            rules.any(|rule| memmem::find(rule, attribute.as_bytes()).is_some())
        };
        let encodes = names("working-tree-encoding");
        // The second can turn what the first made back into the blob, and the archive looks true.
        if encodes && names("export-subst") {
            return Err(unknown(".gitattributes has both working-tree-encoding and export-subst"));
        }
        Ok(Self { encodes, expands_ident: names("ident") })
    }

    /// Fails unless a clone would have `blob` as it is, but for its line ends.
    pub fn leave_alone(&self, blob: &[u8]) -> Result<(), Finding> {
        let attribute = if self.encodes {
            "working-tree-encoding"
        } else if self.expands_ident && memmem::find(blob, b"$Id").is_some() {
            "ident"
        } else {
            return Ok(());
        };
        Err(unknown(&format!(
            "the archive lacks it or has altered it, and {attribute} in .gitattributes may \
             change it in a clone"
        )))
    }
}

fn unknown(cause: &str) -> Finding {
    Finding::new(rule!("download.incomplete")).because(cause)
}
