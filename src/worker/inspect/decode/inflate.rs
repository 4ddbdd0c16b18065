//! Compressed data, read up to a ceiling.

use std::io::Read;

use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};
use memchr::memmem;

use crate::skill::Finding;
use crate::worker::pdf::Stream;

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
    let mut rest = packed;
    let mut inflated = Vec::new();
    let decoder: Box<dyn Read> = match packing {
        Packing::Gzip => Box::new(GzDecoder::new(&mut rest)),
        Packing::Zlib => Box::new(ZlibDecoder::new(&mut rest)),
        Packing::Raw => Box::new(DeflateDecoder::new(&mut rest)),
    };
    let _ = decoder.take(ceiling as u64).read_to_end(&mut inflated);
    (inflated, packed.len() - rest.len())
}

/// Readers disagree on a PDF's structure, so whatever looks like a stream is one. Gives the offset
/// of each, and the bytes from its first to the end of the file.
pub fn streams_of(pdf: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    memmem::find_iter(pdf, b"stream").filter_map(|at| {
        let rest = &pdf[at + "stream".len()..];
        let opens = !pdf[..at].ends_with(b"end") && rest.first()?.is_ascii_whitespace();
        opens.then(|| (at, rest.trim_ascii_start()))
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

    /// Undoes the filters that `stream` names.
    pub fn unpack(&mut self, stream: &Stream) -> Result<Vec<u8>, Finding> {
        self.spend(stream.stored().len())?;
        let content = stream.unpacked(INFLATED_BYTES - self.spent)?;
        self.spend(content.as_ref().map_or(INFLATED_BYTES, Vec::len))?;
        Ok(content.unwrap_or_default())
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Finding> {
        self.spent += bytes.max(LEAST_COST_OF_A_STREAM);
        if self.spent >= INFLATED_BYTES {
            let cause = format!("the skill's PDF streams inflate to over {INFLATED_BYTES} bytes");
            return Err(Finding::new(rule!("verifier.unfinished")).because(cause));
        }
        Ok(())
    }
}
