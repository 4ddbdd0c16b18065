//! The binary files that git and file managers keep for themselves. No agent loads one, and
//! the code analysis holds a skill that runs one.

use crate::skill::git;
use crate::worker::path::file_name;

const FINDER_FILE_BYTES: usize = 32 * 1024;
pub const OLE_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
/// A pack, its index, its reverse index, a bitmap, times, an index of packs, and a commit graph.
const GIT_SIGNATURES: [&[u8]; 7] =
    [b"PACK", b"\xfftOc", b"RIDX", b"BITM", b"MTME", b"MIDX", b"CGPH"];

/// Whether the file has both the name of one and its content.
pub fn is_record(path: &str, bytes: &[u8]) -> bool {
    let is_thumbnails = file_name(path).eq_ignore_ascii_case("thumbs.db");
    is_finder_record(path, bytes)
        || (is_thumbnails && bytes.starts_with(OLE_SIGNATURE))
        || (git::is_index(path) && bytes.starts_with(b"DIRC\0\0\0"))
        || (git::is_object(path) && is_git_object(bytes))
}

pub fn is_finder_record(path: &str, bytes: &[u8]) -> bool {
    let name = file_name(path);
    (name.starts_with("._") || name == ".DS_Store") && has_finder_content(bytes)
}

pub fn has_finder_content(bytes: &[u8]) -> bool {
    bytes.len() <= FINDER_FILE_BYTES
        && (bytes.starts_with(b"\0\x05\x16\x07\0\x02\0\0") || bytes.starts_with(b"\0\0\0\x01Bud1"))
}

fn is_git_object(bytes: &[u8]) -> bool {
    let is_zlib = matches!(bytes, [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..]);
    is_zlib || GIT_SIGNATURES.iter().any(|signature| bytes.starts_with(signature))
}
