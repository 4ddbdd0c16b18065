//! Text that was made from other text, with the way back to it.

use std::ops::Range;
use std::sync::Arc;

/// Text put together from pieces of a source, each copied or decoded.
#[derive(Clone, Debug, Default)]
pub struct MappedText {
    /// What is added here directly counts as part of the piece before it.
    pub text: String,
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
struct Piece {
    /// Where it starts in the text, and in the source.
    start: usize,
    source_start: usize,
    /// Absent for a copy, which runs in step with its source.
    decoding: Option<Arc<Decoding>>,
}

#[derive(Debug)]
struct Decoding {
    source_end: usize,
    how: String,
}

impl MappedText {
    /// `text`, as it stands in the source from `source_start` on.
    pub fn copy_of(text: &str, source_start: usize) -> Self {
        let mut mapped = Self::default();
        mapped.push_copy(text, source_start);
        mapped
    }

    /// Adds `text`, as it stands in the source from `source_start` on.
    #[inline]
    pub fn push_copy(&mut self, text: &str, source_start: usize) {
        let start = self.text.len();
        let is_in_step = self.pieces.last().is_some_and(|last| {
            last.decoding.is_none() && last.source_start + start == source_start + last.start
        });
        if !is_in_step {
            self.pieces.push(Piece { start, source_start, decoding: None });
        }
        self.text.push_str(text);
    }

    /// Adds `text`, which all of `source` spells. `how` names the encoding for a report.
    pub fn push_decoded(&mut self, text: &str, source: Range<usize>, how: &str) {
        let decoding = Some(Arc::new(Decoding { source_end: source.end, how: how.into() }));
        self.pieces.push(Piece { start: self.text.len(), source_start: source.start, decoding });
        self.text.push_str(text);
    }

    /// The bytes of the source that `range` of the text came from.
    pub fn source_range(&self, range: &Range<usize>) -> Range<usize> {
        let pieces = self.pieces_in(range);
        let (Some(first), Some(last)) = (pieces.first(), pieces.last()) else { return 0..0 };
        let in_step =
            |piece: &Piece, at: usize| piece.source_start + at.saturating_sub(piece.start);
        let start = match first.decoding {
            Some(_) => first.source_start,
            None => in_step(first, range.start),
        };
        let end =
            last.decoding.as_ref().map_or_else(|| in_step(last, range.end), |it| it.source_end);
        start..end.max(start)
    }

    /// Where the text begins in the source.
    pub fn source_start(&self) -> usize {
        self.source_range(&(0..0)).start
    }

    pub fn spans_several_pieces(&self, range: &Range<usize>) -> bool {
        self.pieces_in(range).len() > 1
    }

    /// How the text at `range` was decoded, or else the nearest text that was.
    pub fn how_decoded(&self, range: &Range<usize>) -> Option<&str> {
        let is_decoded = |piece: &&Piece| piece.decoding.is_some();
        let distance = |piece: &&Piece| piece.start.abs_diff(range.start);
        let nearest = || self.pieces.iter().filter(is_decoded).min_by_key(distance);
        let piece = self.pieces_in(range).iter().find(is_decoded).or_else(nearest)?;
        piece.decoding.as_ref().map(|decoding| decoding.how.as_str())
    }

    fn pieces_in(&self, range: &Range<usize>) -> &[Piece] {
        let after_first = self.pieces.partition_point(|piece| piece.start <= range.start);
        let end = self.pieces.partition_point(|piece| piece.start < range.end.max(range.start + 1));
        &self.pieces[after_first.saturating_sub(1)..end]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_maps_byte_for_byte_and_a_decoded_piece_as_a_whole() {
        let mut mapped = MappedText::copy_of("run ", 10);
        mapped.push_decoded("curl", 14..22, "hex");
        mapped.push_copy(" now", 30);
        assert_eq!(mapped.source_range(&(1..3)), 11..13);
        assert_eq!(mapped.source_range(&(5..6)), 14..22);
        assert_eq!(mapped.source_range(&(2..10)), 12..32);
        assert_eq!(mapped.how_decoded(&(0..1)), Some("hex"));
        assert!(mapped.spans_several_pieces(&(2..10)) && !mapped.spans_several_pieces(&(4..8)));
    }
}
