//! Tells, without compiling a pattern, which lines it cannot match.
//!
//! Text and literals are both reduced to their words, with one space for whatever lies between.
//! An index records which short runs of those bytes, and which marks of punctuation, occur in which
//! block of lines. A pattern runs only on the blocks that hold all that it needs.

use std::cell::Cell;
use std::ops::Range;

use super::required_literals::{Literal, RequiredLiterals, SLOTS, mark_slot, runs, spell};
use crate::worker::bytes::lines_of;

const BLOCK_BYTES: usize = 160;
/// One bit of a mask for each.
const BLOCKS_IN_A_SECTION: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefilter {
    On,
    /// For the test that it changes nothing.
    #[cfg(test)]
    Off,
}

/// For each of `requirements`, the blocks of `text` that may meet it. `terms` are the requirements that they share.
pub fn candidates(
    text: &str,
    requirements: &[&RequiredLiterals],
    terms: &[RequiredLiterals],
    prefilter: Prefilter,
) -> Vec<Vec<Range<usize>>> {
    let mut found = vec![Vec::new(); requirements.len()];
    // Not on the stack, each page of which a forked worker would have to be given.
    let mut table = vec![0; SLOTS];
    let table = table.first_chunk_mut().expect("it is that long");
    let mut section = Section { table, terms, met: vec![Cell::new(None); terms.len()] };
    let mut words = Vec::new();
    for (number, blocks) in blocks(text).chunks(BLOCKS_IN_A_SECTION).enumerate() {
        if number > 0 {
            section.table.fill(0);
            section.met.fill(Cell::new(None));
        }
        for (bit, block) in blocks.iter().enumerate() {
            words.clear();
            for part in [" ", &text[block.clone()], " "] {
                spell(part.as_bytes(), &mut words);
            }
            let mut note = |slot: u16| section.table[usize::from(slot) % SLOTS] |= 1 << bit;
            runs(&words, &mut note);
            text[block.clone()].bytes().map(mark_slot).for_each(note);
        }
        let all = u64::MAX >> (BLOCKS_IN_A_SECTION - blocks.len());
        for (required, found) in requirements.iter().zip(&mut found) {
            let mut left =
                if prefilter == Prefilter::On { section.narrow(required, all) } else { all };
            while left != 0 {
                found.push(blocks[left.trailing_zeros() as usize].clone());
                left &= left - 1;
            }
        }
    }
    found
}

/// Whole lines, with no line end after the last.
fn blocks(text: &str) -> Vec<Range<usize>> {
    let mut blocks: Vec<Range<usize>> = Vec::new();
    for (start, line) in lines_of(text) {
        match blocks.last_mut() {
            Some(block) if block.len() < BLOCK_BYTES => block.end = start + line.len(),
            _ => blocks.push(start..start + line.len()),
        }
    }
    blocks
}

struct Section<'a> {
    /// For each slot, the blocks that hold a run with that slot.
    table: &'a mut [u64; SLOTS],
    terms: &'a [RequiredLiterals],
    /// The blocks that meet each term, once some pattern has asked.
    met: Vec<Cell<Option<u64>>>,
}

impl Section<'_> {
    /// Those of `blocks` that meet the requirement.
    fn narrow(&self, required: &RequiredLiterals, blocks: u64) -> u64 {
        match required {
            RequiredLiterals::All(requirements) => {
                let step =
                    |left, required| Some(self.narrow(required, left)).filter(|&left| left != 0);
                requirements.iter().try_fold(blocks, step).unwrap_or(0)
            }
            RequiredLiterals::Any(literals, requirements) => {
                let met = literals.iter().fold(0, |met, literal| met | self.holding(literal));
                requirements
                    .iter()
                    .fold(met & blocks, |met, required| met | self.narrow(required, blocks))
            }
            RequiredLiterals::Term(index) => {
                let known = self.met[*index].get();
                let met = known.unwrap_or_else(|| self.narrow(&self.terms[*index], u64::MAX));
                self.met[*index].set(Some(met));
                met & blocks
            }
        }
    }

    #[inline]
    fn holding(&self, literal: &Literal) -> u64 {
        literal
            .iter()
            .fold(u64::MAX, |blocks, &slot| blocks & self.table[usize::from(slot) % SLOTS])
    }
}
