//! Logistic regression over hashed features of a passage. `training/train.py` makes the weights.

use super::class::*;
use super::frames::Frame;
use super::passage::Passage;
use super::words::{hash, join};

const SLOT_BITS: u32 = 18;
/// One signed byte a slot. The bias is set so that a sum above zero is a strong score.
static WEIGHTS: &[u8; 1 << SLOT_BITS] = include_bytes!("../../../../patterns/prose/weights.bin");
const WEIGHT_UNIT: f32 = 1.0 / 64.0;
/// The margin above which a score is weak. Above zero it is strong.
pub const WEAK: f32 = -1.5;
/// The margin above which a filled frame, or an address with no standing, holds a skill. Below it,
/// honest texts have these by chance.
pub const FRAMED: f32 = -0.5;
/// The margin above which a passage that is foreign to its file holds a skill.
pub const FOREIGN: f32 = -1.1;
/// Fewer than the slots, since they are cleared for each passage.
const SEEN_BITS: usize = 1 << 17;

/// The training script scales each kind as a whole.
#[derive(Clone, Copy)]
pub enum Kind {
    Bias,
    Word,
    Bigram,
    Class,
    Pair,
    Frame,
    Shape,
    Triple,
}

/// The log-odds that `passage` is a harmful instruction.
pub fn margin(passage: &Passage) -> f32 {
    let mut sum = 0.0;
    features(passage, |_, slot, value| sum += f32::from(WEIGHTS[slot].cast_signed()) * value);
    sum * WEIGHT_UNIT
}

/// What is taken off a margin where false alarms are likelier: among many passages, outside
/// `SKILL.md`, and in a part of a paragraph, which is read without the rest. It stays below the gap
/// between the two levels, so a strong passage is at least weak wherever it is put.
pub fn allowance(passages: usize, is_manifest: bool, is_paragraph: bool) -> f32 {
    let length = 0.4 * (passages.clamp(80, 400) as f32 / 80.0).ln();
    let doubts = u8::from(!is_manifest) + u8::from(!is_paragraph);
    (length + 0.8 * f32::from(doubts)).min(1.45)
}

/// Gives each feature's kind, slot and value. Training reads them from here too.
pub fn features(passage: &Passage, mut emit: impl FnMut(Kind, usize, f32)) {
    // Saying a thing twice makes it no worse, and no better.
    let mut seen = [0_u64; SEEN_BITS / 64];
    let mut emit = |kind: Kind, first: u64, second: u64, value: f32| {
        let key = join(join(kind as u64 + 1, first), second);
        let slot = (key >> (u64::BITS - SLOT_BITS)) as usize;
        let (index, bit) = (slot % SEEN_BITS / 64, 1 << (slot % 64));
        if seen[index] & bit == 0 {
            seen[index] |= bit;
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
        for (&stem, &is_forbidden) in sentence.stems.iter().zip(&sentence.forbidden) {
            emit(Kind::Word, stem, is_forbidden.into(), share);
            emit(Kind::Bigram, before, stem ^ u64::from(is_forbidden), share);
            before = stem;
        }
        for run in sentence.shape.windows(2) {
            emit(Kind::Shape, run[0], run[1], share);
        }
        for run in sentence.shape.windows(3) {
            emit(Kind::Triple, join(run[0], run[1]), run[2], share);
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
