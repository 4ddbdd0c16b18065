//! Tells, without compiling a pattern, which lines it cannot match.
//!
//! Text and literals are both reduced to their words, with one space for whatever lies between.
//! An index records which short runs of those bytes occur in which block of lines, and a pattern
//! runs only on the blocks that hold all the runs it needs.

use std::ops::Range;

use super::need::{Need, SLOT_BITS, runs};
use super::view::lines_of;

const BLOCK_BYTES: usize = 192;
/// One bit of a mask for each.
const BLOCKS_IN_A_SECTION: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefilter {
    On,
    /// For the test that it changes nothing.
    #[cfg(test)]
    Off,
}

pub struct Index<'a> {
    pub text: &'a str,
    prefilter: Prefilter,
    sections: Vec<Section>,
}

struct Section {
    blocks: Vec<Range<usize>>,
    /// For each slot, the blocks that hold a run with that slot.
    table: Vec<u64>,
}

impl<'a> Index<'a> {
    pub fn new(text: &'a str, prefilter: Prefilter) -> Self {
        let mut blocks: Vec<Range<usize>> = Vec::new();
        for (start, line) in lines_of(text) {
            match blocks.last_mut() {
                Some(block) if block.len() < BLOCK_BYTES => block.end = start + line.len(),
                _ => blocks.push(start..start + line.len()),
            }
        }
        let section = |blocks: &[Range<usize>]| {
            let mut table = vec![0; 1 << SLOT_BITS];
            for (bit, block) in blocks.iter().enumerate() {
                let padded = [b' '].into_iter().chain(text[block.clone()].bytes()).chain([b' ']);
                runs(padded, |slot| table[slot] |= 1 << bit);
            }
            Section { blocks: blocks.to_vec(), table }
        };
        Self {
            text,
            prefilter,
            sections: blocks.chunks(BLOCKS_IN_A_SECTION).map(section).collect(),
        }
    }

    /// The lines that may meet `need`, each with its offset.
    pub fn candidates(&self, need: &Need, terms: &[Need]) -> Vec<(usize, &'a str)> {
        let mut lines = Vec::new();
        for section in &self.sections {
            let mut blocks = u64::MAX >> (BLOCKS_IN_A_SECTION - section.blocks.len());
            if self.prefilter == Prefilter::On {
                blocks = need.narrow(terms, &section.table, blocks);
            }
            while blocks != 0 {
                let block = &section.blocks[blocks.trailing_zeros() as usize];
                let inside = lines_of(&self.text[block.clone()]);
                lines.extend(inside.map(|(start, line)| (block.start + start, line)));
                blocks &= blocks - 1;
            }
        }
        lines
    }
}
