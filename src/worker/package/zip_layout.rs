//! Whether a zip holds the same files for a reader that goes from its first byte on, as `bsdtar`
//! and Java's streams do, and for one that follows its directory.

use std::io;

use flate2::bufread::DeflateDecoder;
use memchr::memmem;

const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const LOCAL_HEADER_BYTES: usize = 30;
const DIRECTORY_RECORD_BYTES: usize = 46;
/// The sizes that may follow an entry's data. No header fits into so few bytes.
const DESCRIPTOR_BYTES: usize = 24;
const HAS_DESCRIPTOR: usize = 8;
const DEFLATED: usize = 8;
const SIZE_IS_ELSEWHERE: usize = 0xffff_ffff;

/// Where the directory says that an entry is.
pub struct Place {
    pub header: u64,
    pub record: u64,
    pub packed_bytes: u64,
    /// As counted when it was read.
    pub unpacked_bytes: u64,
}

/// Whether the entries lie end to end from the first byte to the directory, each under a header
/// that agrees with its record.
pub fn is_plain(zip: &[u8], mut places: Vec<Place>, directory: u64) -> bool {
    let follows = |end: usize, start: u64| {
        let gap = start.checked_sub(end as u64);
        gap.is_some_and(|gap| gap <= DESCRIPTOR_BYTES as u64)
    };
    places.sort_by_key(|place| place.header);
    let end = places
        .iter()
        .try_fold(0, |end, place| follows(end, place.header).then(|| end_of(zip, place))?);
    end.is_some_and(|end| follows(end, directory))
}

fn end_of(zip: &[u8], place: &Place) -> Option<usize> {
    let start = usize::try_from(place.header).ok()?;
    let header = zip.get(start..)?;
    let record = zip.get(usize::try_from(place.record).ok()?..)?;
    let name = header.get(LOCAL_HEADER_BYTES..)?.get(..little(header, 26, 2)?)?;
    let listed = record.get(DIRECTORY_RECORD_BYTES..)?.get(..little(record, 28, 2)?)?;
    let data_start = LOCAL_HEADER_BYTES + name.len() + little(header, 28, 2)?;
    let data = header.get(data_start..)?.get(..usize::try_from(place.packed_bytes).ok()?)?;
    let method = little(header, 8, 2)?;
    let size = little(header, 18, 4)?;
    let size_follows = size == 0 && little(header, 6, 2)? & HAS_DESCRIPTOR != 0;
    let agrees = header.starts_with(LOCAL_HEADER)
        && name == listed
        && method == little(record, 10, 2)?
        && (size == data.len() || size == SIZE_IS_ELSEWHERE || size_follows)
        && !(method == DEFLATED && hides_an_entry(data, place.unpacked_bytes));
    agrees.then_some(start + data_start + data.len())
}

/// Compressed data marks its own end, and a streaming reader looks for the next header there.
fn hides_an_entry(mut data: &[u8], unpacked_bytes: u64) -> bool {
    if memmem::find(data, LOCAL_HEADER).is_none() {
        return false;
    }
    let mut inflated = io::Read::take(DeflateDecoder::new(&mut data), unpacked_bytes + 1);
    let _ = io::copy(&mut inflated, &mut io::sink());
    memmem::find(data, LOCAL_HEADER).is_some()
}

/// The little-endian number of `width` bytes at `at`.
fn little(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    let digits = bytes.get(at..at + width)?.iter().rev();
    Some(digits.fold(0, |number, &byte| number << 8 | usize::from(byte)))
}
