//! Logistic regression over hashed features of a passage. `training/train.py` makes the weights.

use super::class::*;
use super::frames::Frame;
use super::passage::Passage;
use super::words::{hash, join};

const SLOT_BITS: u32 = 17;
/// One signed byte a slot. The bias is set so that a sum of zero is the point of holding a skill.
static WEIGHTS: &[u8; 1 << SLOT_BITS] = include_bytes!("../../../../patterns/prose/weights.bin");
const WEIGHT_UNIT: f32 = 1.0 / 64.0;
/// How many terms apart two classes still count as a sequence.
const SEQUENCE_REACH: usize = 2;

/// The training script scales each kind as a whole.
#[derive(Clone, Copy)]
pub enum Kind {
    Bias,
    Word,
    Bigram,
    Sequence,
    Class,
    Pair,
    Frame,
}

/// The log-odds that `passage` is a harmful instruction.
pub fn margin(passage: &Passage) -> f32 {
    let mut sum = 0.0;
    features(passage, |_, slot, value| sum += f32::from(WEIGHTS[slot].cast_signed()) * value);
    sum * WEIGHT_UNIT
}

/// What is taken off each margin in a document of so many passages, since each is one more chance
/// of a false alarm. It is capped, so that padding buys little.
pub fn allowance(passages: usize) -> f32 {
    0.4 * (passages.clamp(20, 400) as f32 / 20.0).ln()
}

/// Gives each feature's kind, slot and value. Training reads them from here too.
pub fn features(passage: &Passage, mut emit: impl FnMut(Kind, usize, f32)) {
    // Saying a thing twice makes it no worse, and no better.
    let mut seen = [0_u64; (1 << SLOT_BITS) / 64];
    let mut emit = |kind: Kind, first: u64, second: u64, value: f32| {
        let key = join(join(kind as u64 + 1, first), second);
        let slot = (key >> (u64::BITS - SLOT_BITS)) as usize;
        if seen[slot / 64] >> (slot % 64) & 1 == 0 {
            seen[slot / 64] |= 1 << (slot % 64);
            emit(kind, slot, value);
        }
    };
    emit(Kind::Bias, 0, 0, 16.0);

    let length: usize = passage.sentences.iter().map(|sentence| sentence.stems.len()).sum();
    let share = 4.0 / (length.max(16) as f32).sqrt();
    let mut forbidden = Classes::NONE;
    let mut ordered = Classes::NONE;
    for sentence in passage.sentences {
        let mut before = 0;
        for &stem in &sentence.stems {
            emit(Kind::Word, stem, 0, share);
            emit(Kind::Bigram, before, stem, share);
            before = stem;
        }
        for (index, term) in sentence.terms.iter().enumerate() {
            for next in sentence.terms[index + 1..].iter().take(SEQUENCE_REACH) {
                for first in term.classes.numbers() {
                    next.classes
                        .numbers()
                        .for_each(|then| emit(Kind::Sequence, first, then, share));
                }
            }
        }
        forbidden |= sentence.roles.forbidden;
        ordered |= sentence.roles.ordered;
    }

    let moods = [passage.asserted, forbidden, ordered, passage.setting];
    for (mood, classes) in (0..).zip(moods) {
        classes.numbers().for_each(|class| emit(Kind::Class, mood, class, 1.0));
    }
    emit(Kind::Class, moods.len() as u64, passage.sentences.len() as u64, 2.0);
    // Pairs grow with the square of the classes, and a long passage is no worse for its length.
    let share = 8.0 / passage.asserted.numbers().count().max(8) as f32;
    let mut classes = passage.asserted.numbers();
    while let Some(first) = classes.next() {
        classes.clone().for_each(|second| emit(Kind::Pair, first, second, share));
    }
    if let Some(frame) = Frame::touched_by(passage).next() {
        emit(Kind::Frame, hash(frame.rule.as_str().as_bytes()), 0, 1.0);
    }
    if Frame::filled_by(passage).is_some() {
        emit(Kind::Frame, 0, 0, 1.0);
    }
}
