//! Whether a font, a sound or a video is laid out as one from end to end, so that a few magic
//! bytes are no way through. What its tables and frames hold is not decoded.

/// Padding, and the tag that ends an MP3.
const SLACK_BYTES: usize = 256;

pub fn is_font(bytes: &[u8]) -> bool {
    match bytes.get(..4) {
        Some(b"wOFF" | b"wOF2") => {
            let flavour = bytes.get(4..8);
            matches!(flavour, Some(b"\0\x01\0\0" | b"OTTO" | b"true" | b"ttcf"))
                && big(bytes, 8, 4).is_some_and(|length| fills(bytes, length))
                && big(bytes, 12, 2).is_some_and(|tables| (1..=64).contains(&tables))
                && big(bytes, 14, 2) == Some(0)
        }
        _ => tables_fill(bytes).unwrap_or(false),
    }
}

/// TrueType and OpenType: a directory of tables, which lie end to end.
fn tables_fill(bytes: &[u8]) -> Option<bool> {
    let directory = bytes.get(12..12 + 16 * big(bytes, 4, 2)?)?;
    let mut used = 12 + directory.len();
    let mut end = 0;
    for record in directory.chunks_exact(16) {
        let start = big(record, 8, 4)?;
        let length = big(record, 12, 4)?;
        (used, end) = (used + length, end.max(start + length));
    }
    let head = directory.chunks_exact(16).find(|record| record.starts_with(b"head"))?;
    let magic = big(bytes, big(head, 8, 4)? + 12, 4)?;
    Some(magic == 0x5f0f_3cf5 && fills(bytes, end) && used + SLACK_BYTES >= bytes.len())
}

pub fn is_media(bytes: &[u8]) -> bool {
    match bytes {
        [b'R', b'I', b'F', b'F', ..] => is_riff(bytes),
        [b'F', b'O', b'R', b'M', ..] => chain(bytes, 12, |rest| chunk(rest, big(rest, 4, 4)?, 2)),
        [b'M', b'T', b'h', b'd', ..] => chain(bytes, 0, |rest| chunk(rest, big(rest, 4, 4)?, 1)),
        [b'O', b'g', b'g', b'S', ..] => chain(bytes, 0, ogg_page),
        [b'f', b'L', b'a', b'C', ..] => flac_reaches_a_frame(bytes).unwrap_or(false),
        [0x1a, 0x45, 0xdf, 0xa3, ..] => chain(bytes, 0, matroska_element),
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => chain(bytes, 0, mp4_box),
        [b'I', b'D', b'3', _, _, _, a, b, c, d, ..] => {
            let tag = [a, b, c, d].iter().fold(0, |size, &&byte| size << 7 | usize::from(byte));
            chain(bytes, 10 + tag, audio_frame)
        }
        _ => chain(bytes, 0, audio_frame),
    }
}

pub fn is_riff(bytes: &[u8]) -> bool {
    chain(bytes, 12, |rest| {
        let length = u32::from_le_bytes(rest.get(4..8)?.try_into().ok()?);
        chunk(rest, usize::try_from(length).ok()?, 2)
    })
}

/// Whether one or more records, each as long as `record` says, lead from `start` to the end.
fn chain(bytes: &[u8], start: usize, record: impl Fn(&[u8]) -> Option<usize>) -> bool {
    let mut at = start;
    while let Some(length) = bytes.get(at..).and_then(&record).filter(|&length| length > 0) {
        at = at.saturating_add(length);
    }
    // Writers often leave out the byte that pads the last record.
    at > start && (fills(bytes, at) || at == bytes.len() + 1)
}

fn fills(bytes: &[u8], length: usize) -> bool {
    bytes.len().checked_sub(length).is_some_and(|rest| rest <= SLACK_BYTES)
}

fn chunk(rest: &[u8], length: usize, alignment: usize) -> Option<usize> {
    is_tag(rest.get(..4)?).then(|| 8 + length.next_multiple_of(alignment))
}

fn is_tag(name: &[u8]) -> bool {
    name.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b' ')
}

fn mp4_box(rest: &[u8]) -> Option<usize> {
    match big(rest, 0, 4).filter(|_| rest.get(4..8).is_some_and(is_tag))? {
        0 => (&rest[4..8] == b"mdat").then_some(rest.len()),
        1 => big(rest, 8, 8),
        length => Some(length),
    }
}

fn ogg_page(rest: &[u8]) -> Option<usize> {
    let segments = rest.get(27..27 + big(rest, 26, 1)?).filter(|_| rest.starts_with(b"OggS"))?;
    Some(27 + segments.iter().map(|&length| 1 + usize::from(length)).sum::<usize>())
}

/// The header, then a segment. A live recording leaves its segment's size open.
fn matroska_element(rest: &[u8]) -> Option<usize> {
    let id = big(rest, 0, 4).filter(|id| [0x1a45_dfa3, 0x1853_8067].contains(id))?;
    let width = usize::try_from(rest.get(4)?.leading_zeros()).ok().filter(|&zeros| zeros < 8)? + 1;
    let open = (1 << (7 * width)) - 1;
    match big(rest, 4, width)? & open {
        size if size == open => (id == 0x1853_8067).then_some(rest.len()),
        size => Some(4 + width + size),
    }
}

fn flac_reaches_a_frame(bytes: &[u8]) -> Option<bool> {
    let mut at = 4;
    loop {
        let is_last = bytes.get(at)? & 0x80 != 0;
        at += 4 + big(bytes, at + 1, 3)?;
        if is_last {
            return Some(big(bytes, 5, 3)? == 34 && big(bytes, at, 2)? & !1 == 0xfff8);
        }
    }
}

/// One frame of MP3 or of AAC.
fn audio_frame(rest: &[u8]) -> Option<usize> {
    const KILOBITS: [[usize; 14]; 2] = [
        [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
        [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
    ];
    let header = big(rest, 0, 4).filter(|header| header >> 21 == 0x7ff)?;
    let version = header >> 19 & 3;
    let layer = header >> 17 & 3;
    if layer == 0 {
        return Some(big(rest, 3, 3)? >> 5 & 0x1fff);
    }
    let is_mpeg1 = usize::from(version == 3);
    let kilobits = KILOBITS[is_mpeg1].get((header >> 12 & 15).checked_sub(1)?)?;
    let hertz = [44_100, 48_000, 32_000].get(header >> 10 & 3)? / [4, 4, 2, 1][version];
    (layer == 1).then(|| (72_000 << is_mpeg1) * kilobits / hertz + (header >> 9 & 1))
}

/// The big-endian number of `width` bytes at `at`.
fn big(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    Some(bytes.get(at..at + width)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}
