//! Long runs of encoded data. One has a class if it decodes to something known, or if it is no
//! longer than the key, hash or address that its surroundings say it is.

use super::{Fault, binary, located_lines};
use crate::skill::RuleId;
use crate::worker::bytes::{ByteSet, places_of};
use crate::worker::document::{Binary, Content};
use crate::worker::document::{Document, Role};
use crate::worker::inspect::decode::runs::{
    BLOB_CHARS, Blob, GAP_BYTES, PIECE_CHARS, changes_of_kind, decode, is_hex, is_wrapping, joined,
};

const RULE: &RuleId = rule!("verifier.opaque-blob");

/// A signature of 4,096 bits fits in hex.
const KEY_CHARS: usize = 1024;
const URL_CHARS: usize = 2048;
const ID_CHARS: usize = 48;
const IDS_IN_A_BARE_LIST: usize = 32;
const HASH_WIDTHS: [usize; 6] = [32, 40, 56, 64, 96, 128];
const ENCODINGS_DEEP: usize = 3;
const LABELS: &[&str] = &[
    "key",
    "token",
    "secret",
    "sig",
    "cookie",
    "session",
    "bearer",
    "auth",
    "hash",
    "cursor",
    "cert",
    "modulus",
    "\"n\"",
    "_id",
    "\"id\"",
    "calldata",
    "transaction",
];

pub fn faults(text: &str) -> impl Iterator<Item = Fault> {
    let blobs = blobs(text).filter_map(|blob| {
        let cause = blob.fault(text)?;
        Some(Fault::new(RULE, blob.range, cause))
    });
    blobs.chain(escaped_bytes(text)).chain(dense_runs(text))
}

fn blobs(text: &str) -> impl Iterator<Item = Blob> {
    joined(text).filter(|blob| blob.chars.len() >= BLOB_CHARS)
}

impl Blob {
    fn fault(&self, text: &str) -> Option<String> {
        let lead = text.ceil_char_boundary(self.range.start.saturating_sub(URL_CHARS));
        let before = &text[lead..self.range.start];
        let length = self.chars.len();
        let what = match self.read(text, ENCODINGS_DEEP) {
            BlobKind::Known => return None,
            BlobKind::Code(what) => what,
            BlobKind::Unknown if is_explained(before, &self.chars) => {
                return None;
            }
            BlobKind::Unknown => "nothing known",
        };
        Some(format!("{length} encoded characters decode to {what}"))
    }

    fn read(&self, text: &str, depth: usize) -> BlobKind {
        match read(&self.chars, depth) {
            BlobKind::Unknown if self.is_list(text) => BlobKind::Known,
            reading => reading,
        }
    }

    fn is_list(&self, text: &str) -> bool {
        let digits = self.chars.replace("0x", "");
        let hashes = HASH_WIDTHS.iter().any(|width| (*width..=width + 2).contains(&self.widest))
            && is_hex(&digits[..digits.len().saturating_sub(PIECE_CHARS)]);
        let ids = self.widest <= ID_CHARS && (self.itemised || self.pieces <= IDS_IN_A_BARE_LIST);
        // As in a lock file, or the index of a certified volume.
        let is_name_or_hash = |item: &str| {
            item.len() <= ID_CHARS || (HASH_WIDTHS.contains(&item.len()) && is_hex(item))
        };
        let named_hashes =
            || self.itemised && text[self.range.clone()].split('"').all(is_name_or_hash);
        self.pieces > 1 && (hashes || ids || named_hashes())
    }
}

/// Whether what comes `before` a run names something of its size.
fn is_explained(before: &str, chars: &str) -> bool {
    let word = before.rsplit(|c: char| c.is_whitespace() || "\"'`(<".contains(c)).next();
    let word = word.unwrap_or_default();
    let line = before.rsplit('\n').next().unwrap_or_default();
    let near = &line[line.ceil_char_boundary(line.len().saturating_sub(GAP_BYTES))..];
    let near = near.to_ascii_lowercase();

    let in_url = word.contains("://") && chars.len() <= URL_CHARS;
    let in_token = word.contains("eyJ") && word.ends_with('.');
    let labelled = chars.starts_with("0x") || LABELS.iter().any(|label| near.contains(label));
    // An example in a manual is often a real file cut short.
    let is_sample = || {
        word.ends_with(";base64,") && decode(chars).is_some_and(|(_, bytes)| opens_as_image(bytes))
    };
    let armour = before.trim_end().rsplit('\n').next().unwrap_or_default();
    let is_pgp = armour.contains("-----BEGIN PGP") && chars.len() <= 8 * KEY_CHARS;
    in_url || is_pgp || (chars.len() <= KEY_CHARS && (in_token || labelled || is_sample()))
}

fn opens_as_image(bytes: Vec<u8>) -> bool {
    image::guess_format(&bytes).is_ok()
}

enum BlobKind {
    /// Not encoded at all, or text, a picture, a font, a sound or a key.
    Known,
    /// No label excuses these.
    Code(&'static str),
    Unknown,
}

fn read(chars: &str, depth: usize) -> BlobKind {
    let reading = decode(chars).map_or(BlobKind::Unknown, |(_, bytes)| read_bytes(bytes, depth));
    match reading {
        BlobKind::Unknown if !looks_encoded(chars) => BlobKind::Known,
        _ => reading,
    }
}

fn read_bytes(bytes: Vec<u8>, depth: usize) -> BlobKind {
    // The last bytes may be noise: a word that follows the blob can be taken for its last line.
    let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let text = text.split(|c: char| c.is_control() && !c.is_whitespace()).next().unwrap_or("");
    if text.len() + PIECE_CHARS >= bytes.len() {
        let inner = |blob: Blob| match depth {
            0 => BlobKind::Unknown,
            _ => blob.read(text, depth - 1),
        };
        let unknown = blobs(text).map(inner).find(|inner| !matches!(inner, BlobKind::Known));
        return unknown.unwrap_or(BlobKind::Known);
    }
    if is_key(&bytes) {
        return BlobKind::Known;
    }
    match Document::new(String::new(), bytes, Role::Resource).content {
        Content::Binary { kind: Binary::Executable | Binary::Bytecode, .. } => {
            BlobKind::Code("a compiled program")
        }
        Content::Binary { kind: Binary::Archive, .. } => BlobKind::Code("an archive"),
        Content::Binary { kind, bytes } if binary::is_whole_asset(kind, &bytes) => BlobKind::Known,
        _ => BlobKind::Unknown,
    }
}

/// A certificate or key in DER, or in SSH's format.
fn is_key(bytes: &[u8]) -> bool {
    let fills = |body: &[u8], length: usize| body.len().abs_diff(length) < PIECE_CHARS;
    bytes.len() <= 4 * KEY_CHARS
        && match bytes {
            [0x30, 0x81, length, body @ ..] => fills(body, usize::from(*length)),
            [0x30, 0x82, high, low, body @ ..] => {
                fills(body, usize::from(u16::from_be_bytes([*high, *low])))
            }
            [0, 0, 0, _, name @ ..] => name.starts_with(b"ssh-") || name.starts_with(b"ecdsa-"),
            _ => bytes.starts_with(b"openssh-key-v1\0"),
        }
}

/// Whether enough of `chars` mixes its letters and digits as no name, path, number or gene does.
fn looks_encoded(chars: &str) -> bool {
    const WINDOW: usize = 64;
    let is_mixed = |window: &&[u8]| {
        let count = |test: fn(&u8) -> bool| window.iter().filter(|byte| test(byte)).count();
        let upper = count(u8::is_ascii_uppercase);
        let lower = count(u8::is_ascii_lowercase);
        let digits = count(u8::is_ascii_digit);
        let changes = changes_of_kind(window);
        let base64 = upper >= 12 && lower >= 12 && changes >= 30;
        let hex_or_base32 = upper + lower + digits == WINDOW && digits >= 6 && changes >= 12;
        base64 || hex_or_base32
    };
    chars.as_bytes().chunks_exact(WINDOW).filter(is_mixed).count() >= BLOB_CHARS / WINDOW
}

/// Lines that spell many bytes as `\x` escapes, as shellcode is written.
fn escaped_bytes(text: &str) -> impl Iterator<Item = Fault> {
    let mut escapes = places_of("\\x", text)
        .filter_map(|at| Some((at, u8::from_str_radix(text.get(at + 2..at + 4)?, 16).ok()?)))
        .peekable();
    let strings = std::iter::from_fn(move || {
        let (start, first) = escapes.next()?;
        let mut end = start + 4;
        let mut bytes = vec![first];
        // Printable bytes are often left as they are between the escapes.
        let follows = |gap: &str| gap.len() <= 8 || is_wrapping(gap);
        while let Some((at, byte)) = escapes.next_if(|&(at, _)| follows(&text[end..at])) {
            bytes.push(byte);
            end = at + 4;
        }
        Some((start..end, bytes))
    });
    strings.filter(|(_, bytes)| bytes.len() >= BLOB_CHARS).filter_map(|(range, bytes)| {
        let cause = format!("{} escaped bytes spell nothing known", bytes.len());
        let known = matches!(read_bytes(bytes, ENCODINGS_DEEP), BlobKind::Known);
        (!known).then(|| Fault::new(RULE, range, cause))
    })
}

/// Base85 and its kin: unbroken text that uses more characters, more evenly, than base64 can.
fn dense_runs(text: &str) -> impl Iterator<Item = Fault> {
    const BITS_A_CHARACTER: f64 = 6.1;
    static VISIBLE: ByteSet = ByteSet::graphic_but(b"");
    let is_unbroken = |line: &str| line.len() >= ID_CHARS && !line.trim().contains(' ');
    let mut lines = located_lines(text).peekable();
    let wrapped = std::iter::from_fn(move || {
        let (start, first) = lines.find(|(_, line)| is_unbroken(line))?;
        let mut end = start + first.len();
        while let Some((at, line)) = lines.next_if(|(_, line)| is_unbroken(line)) {
            end = at + line.len();
        }
        Some(start..end)
    });
    VISIBLE
        .runs(text, 2 * BLOB_CHARS)
        .chain(
            wrapped.filter(|block| {
                block.len() >= 2 * BLOB_CHARS && text[block.clone()].contains('\n')
            }),
        )
        .filter(|run| is_symbol_rich(&text[run.clone()]))
        .filter(|run| entropy(&text[run.clone()]) > BITS_A_CHARACTER)
        .map(|run| Fault::new(RULE, run, "it is as dense as base85, and is not decoded"))
}

/// A quarter of base85 is punctuation. Base64 within markup has far less.
fn is_symbol_rich(run: &str) -> bool {
    run.bytes().filter(u8::is_ascii_punctuation).count() * 5 > run.len()
}

fn entropy(run: &str) -> f64 {
    let mut counts = [0_u32; 128];
    run.bytes().filter(u8::is_ascii_graphic).for_each(|byte| counts[usize::from(byte)] += 1);
    let total = f64::from(counts.iter().sum::<u32>());
    let shares =
        counts.into_iter().filter(|&count| count > 0).map(|count| f64::from(count) / total);
    shares.map(|share| -share * share.log2()).sum()
}
