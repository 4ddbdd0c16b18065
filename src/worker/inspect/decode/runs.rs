//! Runs of base64, base32 and hex, for the second look and for the line verifier.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig};

use super::decoder::as_text;
use crate::worker::bytes::{ByteSet, has};

/// Shorter runs are hashes and ids: SHA-512 in hex has 128 characters.
pub const BLOB_CHARS: usize = 200;
/// The narrowest line of a wrapped blob, and the most that may lie between two of its lines.
pub const PIECE_CHARS: usize = 16;
pub const GAP_BYTES: usize = 40;
/// Six bytes, such as a short path.
const MIN_CHARS: usize = 8;
/// Encoders wrap at 64 or 76 columns, and hex dumps at 60.
const MIN_WRAPPED_CHARS: usize = 60;
static ALPHABET: ByteSet = ByteSet::alphanumeric_and(b"+/-_");
static LENIENT_BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(base64::engine::DecodePaddingMode::Indifferent),
);

/// A run of the base64 alphabets, which hex and base32 lie within, joined across its wrapping.
pub struct Blob {
    pub range: Range<usize>,
    pub chars: String,
    pub pieces: usize,
    pub widest: usize,
    /// Commas or words lie between the pieces, so each may be a value of its own.
    pub itemised: bool,
    /// How many of `chars` come from a short last line, which may be the next word instead.
    tail: usize,
}

pub fn joined(text: &str) -> impl Iterator<Item = Blob> {
    let mut pieces = pieces(text).peekable();
    std::iter::from_fn(move || {
        let first = pieces.find(|piece| opens_a_blob(&text[piece.clone()]))?;
        let chars = text[first.clone()].to_owned();
        let widest = first.len();
        let mut blob = Blob { range: first, chars, pieces: 1, widest, itemised: false, tail: 0 };
        let mut last_gap = "";
        while let Some(next) = pieces.peek() {
            let gap = &text[blob.range.end..next.start];
            let piece = &text[next.clone()];
            let wraps = is_wrapping(gap);
            let same_width = piece.len() == blob.widest;
            // Padding ends a value, and a dot parts a token.
            if gap.len() > GAP_BYTES || gap.starts_with(['=', '.']) || !(wraps || same_width) {
                break;
            }
            blob.chars.push_str(piece);
            blob.itemised |= !wraps || gap.contains(',');
            (blob.pieces, blob.widest) = (blob.pieces + 1, blob.widest.max(piece.len()));
            (blob.range.end, last_gap) = (next.end, gap);
            pieces.next();
        }
        // The last line of a wrapped blob may be too short to be a piece.
        if let Some(rest) = text[blob.range.end..].strip_prefix(last_gap) {
            let tail = rest.bytes().take(PIECE_CHARS).take_while(|&byte| in_alphabet(byte)).count();
            blob.chars.push_str(&rest[..tail]);
            blob.tail = tail;
        }
        Some(blob)
    })
}

fn pieces(text: &str) -> impl Iterator<Item = Range<usize>> {
    ALPHABET
        .runs(text, PIECE_CHARS)
        // The `n` of an escaped line end is no part of the data.
        .map(|run| run.start + usize::from(text[..run.start].ends_with('\\'))..run.end)
        .filter(|piece| !has(&text[piece.clone()], b"-----"))
}

fn in_alphabet(byte: u8) -> bool {
    ALPHABET.has(byte)
}

/// Keeps a name or a path on the line before from being taken for the start of the data.
fn opens_a_blob(piece: &str) -> bool {
    piece.len() >= BLOB_CHARS
        || has(piece, b"AAA")
        || piece.bytes().any(|byte| byte.is_ascii_digit())
        || changes_of_kind(piece.as_bytes()) * 3 >= piece.len()
}

/// A line end with only quotes, joining signs, indents and comment marks around it.
pub fn is_wrapping(gap: &str) -> bool {
    gap.len() <= GAP_BYTES
        && (gap.contains(['\n', '"', '\'']) || gap.contains("\\n"))
        && gap.bytes().all(|byte| b" \t\n\"'`+,\\#>*/rnb".contains(&byte))
}

/// Each stretch of `text` that may be one encoded value, without its wrapping.
pub fn candidates(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    let mut wrapped = joined(text).filter(|blob| blob.pieces > 1).peekable();
    let mut read_to = 0;
    let alone = ALPHABET
        .runs(text, MIN_CHARS)
        .filter(move |run| opens_a_blob(&text[run.clone()]) || text[run.end..].starts_with('='))
        .filter(move |run| !is_a_fraction(text, run));
    alone.flat_map(move |run| {
        let mut found = Vec::new();
        while let Some(Blob { range, chars, tail, itemised, widest, .. }) =
            wrapped.next_if(|blob| blob.range.start < run.end)
        {
            // The lines of a wrapped value say nothing more one by one.
            if !itemised
                && widest >= MIN_WRAPPED_CHARS
                && decode(&chars).and_then(|(_, bytes)| as_text(&bytes)).is_some()
            {
                read_to = range.end;
            }
            found.extend(
                (tail > 0).then(|| (range.clone(), chars[..chars.len() - tail].to_owned())),
            );
            found.push((range, chars));
        }
        if run.end > read_to {
            let chars = &text[run.clone()];
            let next = text[run.end..]
                .strip_prefix('\n')
                .filter(|_| run.len() >= MIN_WRAPPED_CHARS)
                .unwrap_or_default();
            let tail = next.bytes().take(PIECE_CHARS).take_while(|&byte| in_alphabet(byte)).count();
            found.extend(
                (1..PIECE_CHARS)
                    .contains(&tail)
                    .then(|| (run.clone(), [chars, &next[..tail]].concat())),
            );
            found.push((run, chars.to_owned()));
        }
        found
    })
}

/// The digits after the point of a number, of which no float has more.
fn is_a_fraction(text: &str, run: &Range<usize>) -> bool {
    const MOST_DIGITS: usize = 17;
    run.len() <= MOST_DIGITS
        && matches!(text.as_bytes()[..run.start], [.., b'0'..=b'9', b'.'])
        && text[run.clone()].bytes().all(|byte| byte.is_ascii_digit())
}

/// A short name or number can decode to printable bytes, but hardly to a word or a path.
pub fn is_more_than_chance(chars: &str, decoded: &str) -> bool {
    let in_word = |byte: u8| byte.is_ascii_alphanumeric() || b" ./~_:-|$\n".contains(&byte);
    chars.len() > PIECE_CHARS + MIN_CHARS / 2
        || (decoded.bytes().all(in_word)
            && decoded.bytes().filter(u8::is_ascii_lowercase).count() * 2 > decoded.len())
}

pub fn is_a_run(chars: &str) -> bool {
    chars.len() >= MIN_CHARS && chars.bytes().all(in_alphabet)
}

/// The name of the narrowest alphabet that holds `chars`, and what they spell in it.
pub fn decode(chars: &str) -> Option<(&'static str, Vec<u8>)> {
    let digits = chars.strip_prefix("0x").unwrap_or(chars);
    if is_hex(digits) {
        return Some(("hex", hex::decode(&digits[..digits.len() & !1]).ok()?));
    }
    let in_base32 = |letter: fn(&u8) -> bool| {
        chars.bytes().all(|byte| letter(&byte) || matches!(byte, b'2'..=b'7'))
    };
    if (in_base32(u8::is_ascii_uppercase) || in_base32(u8::is_ascii_lowercase))
        && let Ok(bytes) = data_encoding::BASE32_NOPAD_NOCASE.decode(chars.as_bytes())
    {
        return Some(("base32", bytes));
    }
    let whole = &chars[..chars.len() - usize::from(chars.len() % 4 == 1)];
    let standard = whole.replace('-', "+").replace('_', "/");
    Some(("base64", LENIENT_BASE64.decode(standard).ok()?))
}

pub fn changes_of_kind(chars: &[u8]) -> usize {
    let kind = |byte: u8| (byte.is_ascii_uppercase(), byte.is_ascii_lowercase());
    chars.windows(2).filter(|pair| kind(pair[0]) != kind(pair[1])).count()
}

pub fn is_hex(chars: &str) -> bool {
    chars.bytes().all(|byte| byte.is_ascii_hexdigit())
}
