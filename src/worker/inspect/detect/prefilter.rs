//! Tells, without compiling a pattern, which lines it cannot match.
//!
//! Text and literals are both reduced to their words, with one space for whatever lies between.
//! An index records which short runs of those bytes, and which marks of punctuation, occur in which
//! block of lines. A pattern runs only on the blocks that hold all that it needs. A very long line
//! has nearly every run, so there the literals themselves are searched for too.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use foldhash::HashMap;
use memchr::memmem;

use super::required_literals::{
    COLUMNS, Literal, ROWS, RequiredLiterals, Slot, marks, runs, spell,
};
use crate::worker::bytes::lines_of;

const BLOCK_BYTES: usize = 160;
/// A longer block would fill its column of the index, so it is given all the columns.
const LONG_BLOCK_BYTES: usize = 4096;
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
    let mut table = vec![0; ROWS];
    let table = table.first_chunk_mut().expect("it is that long");
    let met = vec![Cell::new(None); terms.len()];
    let mut section = Section {
        table,
        words: Vec::new(),
        long_block: None,
        searched: RefCell::default(),
        terms,
        met,
    };
    let blocks = blocks(text);
    let runs_of_blocks = blocks.chunk_by(|one, next| !is_long(one) && !is_long(next));
    for (number, blocks) in runs_of_blocks.flat_map(|it| it.chunks(BLOCKS_IN_A_SECTION)).enumerate()
    {
        if number > 0 {
            section.table.fill(0);
            section.searched.take();
            section.met.fill(Cell::new(None));
        }
        section.long_block = is_long(&blocks[0]).then(|| &text.as_bytes()[blocks[0].clone()]);
        for (bit, block) in blocks.iter().enumerate() {
            let block = &text.as_bytes()[block.clone()];
            if section.long_block.is_some() {
                section.note(block, |slot| 1 << (slot % COLUMNS));
            } else {
                section.note(block, |_| 1 << bit);
            }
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

fn is_long(block: &Range<usize>) -> bool {
    block.len() > LONG_BLOCK_BYTES
}

#[inline]
fn row_of(slot: Slot) -> usize {
    (slot / COLUMNS) as usize % ROWS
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
    /// For each row, the blocks that hold a run of that row, or the columns of the one block's runs.
    table: &'a mut [u64; ROWS],
    /// Of the last block.
    words: Vec<u8>,
    /// If that is all of the section.
    long_block: Option<&'a [u8]>,
    /// Whether it holds each literal that was searched for.
    searched: RefCell<HashMap<[&'a [u8]; 2], bool>>,
    terms: &'a [RequiredLiterals],
    /// The blocks that meet each term, once some pattern has asked.
    met: Vec<Cell<Option<u64>>>,
}

impl<'a> Section<'a> {
    fn note(&mut self, block: &[u8], bit_for: impl Fn(Slot) -> u64) {
        self.words.clear();
        spell(b" ", &mut self.words);
        // In parts, since `spell` takes twice the room that it is likely to need.
        block.chunks(LONG_BLOCK_BYTES).for_each(|part| spell(part, &mut self.words));
        spell(b" ", &mut self.words);
        let mut note = |slot| self.table[row_of(slot)] |= bit_for(slot);
        runs(&self.words, &mut note);
        marks(block).for_each(note);
    }

    /// Those of `blocks` that meet the requirement.
    fn narrow(&self, required: &'a RequiredLiterals, blocks: u64) -> u64 {
        match required {
            _ if blocks == 0 => 0,
            RequiredLiterals::All(requirements) => {
                let step =
                    |left, required| Some(self.narrow(required, left)).filter(|&left| left != 0);
                requirements.iter().try_fold(blocks, step).unwrap_or(0)
            }
            RequiredLiterals::Any { literals, spellings, others } => {
                let met = match self.long_block {
                    Some(block) => u64::from(self.holds_one(block, literals, spellings)),
                    None => literals.iter().fold(0, |met, literal| met | self.holding(literal)),
                };
                let step = |met: u64, other| met | self.narrow(other, blocks & !met);
                others.iter().fold(met & blocks, step)
            }
            RequiredLiterals::Term(index) => {
                let all = if self.long_block.is_some() { 1 } else { u64::MAX };
                let known = self.met[*index].get();
                let met = known.unwrap_or_else(|| self.narrow(&self.terms[*index], all));
                self.met[*index].set(Some(met));
                met & blocks
            }
        }
    }

    #[inline]
    fn holding(&self, literal: &Literal) -> u64 {
        literal.iter().fold(u64::MAX, |blocks, &slot| blocks & self.table[row_of(slot)])
    }

    fn holds_one(&self, block: &[u8], literals: &[Literal], spellings: &'a [u8]) -> bool {
        let has_slot = |&slot: &Slot| self.table[row_of(slot)] >> (slot % COLUMNS) & 1 == 1;
        let mut lines = spellings.split(|&byte| byte == b'\n');
        literals.iter().any(|literal| {
            let spelling = [lines.next(), lines.next()].map(Option::unwrap_or_default);
            let [words, marked] = spelling;
            let search = || {
                memmem::find(&self.words, words).is_some() && memmem::find(block, marked).is_some()
            };
            literal.iter().all(has_slot)
                && *self.searched.borrow_mut().entry(spelling).or_insert_with(search)
        })
    }
}
