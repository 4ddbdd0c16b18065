//! Files that hold values and nothing that runs. They are checked, and not rebuilt.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::worker::document::Document;
use crate::worker::formats::Format;
use crate::worker::package::Package;

/// Whether the file is whole pages, as many as its header says, with text that the rules can read.
pub fn is_sqlite(bytes: &[u8]) -> bool {
    let Some(&[a, b, .., c, d, e, f]) = bytes.get(16..32) else { return false };
    let page_bytes = match u16::from_be_bytes([a, b]) {
        1 => 1 << 16,
        size => u64::from(size),
    };
    let is_utf8 = matches!(bytes.get(56..60), Some([0, 0, 0, 0 | 1]));
    is_utf8
        && page_bytes >= 512
        && page_bytes * u64::from(u32::from_be_bytes([c, d, e, f])) == bytes.len() as u64
}

/// A view or a trigger runs when a table is used, and these functions reach beyond the database.
pub fn sqlite_reaches_outside(bytes: &[u8]) -> bool {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)load_extension|fts3_tokenizer|\b(?:writefile|readfile)\b")
            .expect("the pattern is fixed")
    });
    CALL.is_match(bytes)
}

/// Whether it is an array of numbers or text. One of objects is a pickle, which runs as it loads.
pub fn is_numpy_without_objects(bytes: &[u8]) -> bool {
    // Only what NumPy itself writes, since the header is a Python literal.
    static HEADER: LazyLock<Regex> = LazyLock::new(|| {
        let kind = r"'[<>|=][biufcSUMm][0-9]+(?:\[[a-zA-Z0-9]+\])?'";
        let field = format!(r"\('[ -&(-\[\]-~]*', {kind}(?:, \([0-9, ]*\))?\)(?:, )?");
        let rest = r"'fortran_order': (?:True|False), 'shape': \([0-9, ]*\),? ?\} *\n$";
        Regex::new(&format!(r"^\{{'descr': (?:{kind}|\[(?:{field})+\]), {rest}"))
            .expect("the pattern is fixed")
    });
    let header = match bytes.get(6..12) {
        Some(&[1, _, a, b, ..]) => bytes.get(10..10 + usize::from(u16::from_le_bytes([a, b]))),
        Some(&[2 | 3, _, a, b, 0, 0]) => {
            bytes.get(12..12 + usize::from(u16::from_le_bytes([a, b])))
        }
        _ => None,
    };
    header.is_some_and(|header| HEADER.is_match(header))
}

/// Whether it ends in a footer that lies within it. Old readers unpickle one kind of column.
pub fn is_parquet(bytes: &[u8]) -> bool {
    let Some(&[.., a, b, c, d]) = bytes.strip_suffix(b"PAR1") else { return false };
    let footer = u64::from(u32::from_le_bytes([a, b, c, d]));
    let has_pickles = memchr::memmem::find(bytes, b"arrow.py_extension_type").is_some();
    footer > 0 && footer + 12 <= bytes.len() as u64 && !has_pickles
}

/// Whether data in an undeclared encoding may pass: a script reads it and names the encoding, or
/// it is a table in which only an accent here and there cannot be read.
pub fn may_keep_its_encoding(document: &Document, package: &Package) -> bool {
    const MAX_UNREAD_IN_A_ROW: usize = 3;
    let names_it = |other: &Document| matches!(other.text(), Some((Format::Script(_) | Format::OtherCode, text)) if text.contains(document.file_name()));
    let Some((format @ (Format::Csv | Format::Plain), _)) = document.text() else { return false };
    let bytes = document.undecoded.as_deref().unwrap_or_default();
    let unread = bytes.split(|byte| byte.is_ascii_alphanumeric() || b",;\t\n".contains(byte));
    let has_only_accents = unread
        .map(|run| run.iter().filter(|byte| !byte.is_ascii()).count())
        .all(|count| count <= MAX_UNREAD_IN_A_ROW);
    document.is_data()
        && ((format == Format::Csv && has_only_accents) || package.documents.iter().any(names_it))
}
