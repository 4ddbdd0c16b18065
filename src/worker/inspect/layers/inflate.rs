//! Compressed data, read up to a ceiling.

use std::io::Read;

use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};
use memchr::memmem;

use crate::skill::Finding;

/// For all the PDFs of one skill.
const INFLATED_BYTES: usize = 192 * 1024 * 1024;
/// Setting up a decoder is not free, even for a stream that holds nothing.
const LEAST_COST_OF_A_STREAM: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Gzip,
    Zlib,
    Raw,
}

/// As much as inflates, since readers use the start of a damaged stream, and the bytes it took.
pub fn inflate(packed: &[u8], packing: Packing, ceiling: usize) -> (Vec<u8>, usize) {
    let (mut rest, mut inflated) = (packed, Vec::new());
    let decoder: Box<dyn Read> = match packing {
        Packing::Gzip => Box::new(GzDecoder::new(&mut rest)),
        Packing::Zlib => Box::new(ZlibDecoder::new(&mut rest)),
        Packing::Raw => Box::new(DeflateDecoder::new(&mut rest)),
    };
    let _ = decoder.take(ceiling as u64).read_to_end(&mut inflated);
    (inflated, packed.len() - rest.len())
}

pub struct Stream<'a> {
    pub at: usize,
    pub dictionary: &'a [u8],
    /// From the stream's first byte to the end of the file.
    pub data: &'a [u8],
}

/// Readers disagree on a PDF's structure, so whatever looks like a stream is one.
pub fn streams_of(pdf: &[u8]) -> impl Iterator<Item = Stream<'_>> {
    let mut from = 0;
    memmem::find_iter(pdf, b"stream").filter_map(move |at| {
        let rest = &pdf[at + "stream".len()..];
        if pdf[..at].ends_with(b"end") || !rest.first().is_some_and(u8::is_ascii_whitespace) {
            return None;
        }
        let since_last = &pdf[std::mem::replace(&mut from, at)..at];
        let dictionary = &since_last[memmem::rfind(since_last, b"endobj").unwrap_or(0)..];
        Some(Stream { at, dictionary, data: rest.trim_ascii_start() })
    })
}

/// Inflates the streams of a skill's PDFs, within one allowance.
#[derive(Default)]
pub struct PdfStreams {
    spent: usize,
}

impl PdfStreams {
    pub fn inflate(&mut self, stream: &[u8]) -> Result<Vec<u8>, Finding> {
        let (inflated, taken) =
            inflate(stream, Packing::Zlib, INFLATED_BYTES.saturating_sub(self.spent));
        self.spend(inflated.len().max(taken))?;
        Ok(inflated)
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Finding> {
        self.spent += bytes.max(LEAST_COST_OF_A_STREAM);
        if self.spent >= INFLATED_BYTES {
            let cause = format!("the skill's PDF streams inflate to over {INFLATED_BYTES} bytes");
            return Err(Finding::new("verifier.unfinished").because(cause));
        }
        Ok(())
    }
}
