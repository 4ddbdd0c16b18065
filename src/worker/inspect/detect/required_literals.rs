//! The runs of bytes and the marks that a pattern cannot match without. The build script derives them.

use std::borrow::Cow;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind, Look};
use serde::{Deserialize, Serialize};

use crate::skill::with_terms;

/// A slot is a row of the index, and a column for an index of one long line.
pub type Slot = u32;
const ROW_BITS: u32 = 13;
pub const ROWS: usize = 1 << ROW_BITS;
pub const COLUMNS: Slot = u64::BITS;
const SLOT_BITS: u32 = ROW_BITS + COLUMNS.ilog2();
const SHORT_RUN: usize = 3;
const LONG_RUN: usize = 6;
/// The punctuation that tells most about a line, rarest first. Words leave it out.
const MARKS: &[u8] = br"^~%@&!?\+$;<>|*[]{}#=/()";

/// The slots of some of a literal's runs and marks. Their number is fixed, so testing one takes no branch.
pub type Literal = [Slot; 4];

/// What a line must hold for a pattern to match in it.
#[derive(Serialize, Deserialize)]
pub enum RequiredLiterals {
    All(Vec<RequiredLiterals>),
    /// One of the literals, or one of the others.
    Any {
        literals: Vec<Literal>,
        /// Two lines for each literal: its words, and its longest part that has punctuation.
        #[serde(borrow)]
        spellings: Cow<'static, [u8]>,
        others: Vec<RequiredLiterals>,
    },
    /// That of a shared fragment, by its place among the terms.
    Term(usize),
}

impl RequiredLiterals {
    const NOTHING: Self = Self::All(Vec::new());

    /// `terms` are the names of the shared fragments, in order.
    pub fn of(pattern: &str, terms: &[&str]) -> Self {
        // An empty group stands in for each term, so that what a term requires is kept only once.
        let source = with_terms(pattern, |place, name| format!("(?<{name}.{place}>)"));
        let term = |group: &str| terms.binary_search(&group.split('.').next()?).ok();
        let parsed = ParserBuilder::new().unicode(false).utf8(false).build().parse(&source);
        parsed.map_or(Self::NOTHING, |hir| Self::between(&hir, false, false, &term))
    }

    /// `before` and `after` say that a word is known to end or start there.
    fn between(
        hir: &Hir,
        before: bool,
        after: bool,
        term: &impl Fn(&str) -> Option<usize>,
    ) -> Self {
        let parts = match hir.kind() {
            HirKind::Concat(parts) => parts.as_slice(),
            HirKind::Literal(_) => std::slice::from_ref(hir),
            HirKind::Alternation(choices) => {
                return Self::any(choices.iter().map(|it| Self::between(it, before, after, term)));
            }
            HirKind::Capture(group) => {
                let shared = group.name.as_deref().and_then(term).map(Self::Term);
                return shared.unwrap_or_else(|| Self::between(&group.sub, before, after, term));
            }
            HirKind::Repetition(repeat) if repeat.min > 0 => {
                return Self::between(&repeat.sub, false, false, term);
            }
            _ => return Self::NOTHING,
        };
        let mut requirements = Vec::new();
        let mut literal = if before { vec![b' '] } else { Vec::new() };
        for (index, part) in parts.iter().enumerate() {
            if let HirKind::Literal(bytes) = part.kind() {
                literal.extend_from_slice(&bytes.0);
            } else if is_gap(part) {
                literal.push(b' ');
            } else {
                let before = literal.last().is_some_and(|&byte| parts_words(byte));
                let after = parts.get(index + 1).map_or(after, starts_with_gap);
                requirements.push(Self::literal(&literal));
                literal.clear();
                if !matches!(part.kind(), HirKind::Repetition(repeat) if repeat.min == 0) {
                    requirements.push(Self::between(part, before, after, term));
                }
            }
        }
        literal.extend(after.then_some(b' '));
        requirements.push(Self::literal(&literal));
        Self::all(requirements)
    }

    fn literal(bytes: &[u8]) -> Self {
        let mut words = Vec::new();
        spell(bytes, &mut words);
        let slots = |length: usize| {
            let key = |run: &[u8]| run.iter().fold(0, |key, &byte| key << 8 | u64::from(byte));
            words.windows(length).map(move |run| slot(key(run), length))
        };
        let mut chosen: Vec<Slot> = slots(LONG_RUN).collect();
        let spare = Literal::default().len().saturating_sub(chosen.len());
        chosen.extend(slots(SHORT_RUN).rev().take(spare));
        let mut marks = MARKS.iter().filter(|mark| bytes.contains(mark)).map(|&it| mark_slot(it));
        let rarest = marks.next();
        if chosen.is_empty() {
            chosen.extend(rarest.into_iter().chain(marks).take(Literal::default().len()));
        }
        let Some(last) = chosen.len().checked_sub(1) else { return Self::NOTHING };
        let literal = match rarest {
            Some(mark) => [chosen[0], chosen[last.div_ceil(2)], chosen[last], mark],
            None => [0, last / 3, last - last / 3, last].map(|at| chosen[at]),
        };
        let pieces = bytes.split(u8::is_ascii_whitespace);
        let with_marks = pieces.filter(|piece| piece.iter().any(|&byte| parts_words(byte)));
        words.extend(
            [b"\n", with_marks.max_by_key(|it| it.len()).unwrap_or_default(), b"\n"].concat(),
        );
        Self::Any { literals: vec![literal], spellings: words.into(), others: Vec::new() }
    }

    /// The cheapest comes first, since one that is not met ends the test.
    fn all(requirements: Vec<Self>) -> Self {
        let parts = |required| if let Self::All(parts) = required { parts } else { vec![required] };
        let mut requirements: Vec<Self> = requirements.into_iter().flat_map(parts).collect();
        requirements.sort_by_key(Self::cost);
        <[Self; 1]>::try_from(requirements).map_or_else(Self::All, |[only]| only)
    }

    fn any(choices: impl Iterator<Item = Self>) -> Self {
        let mut literals = Vec::new();
        let mut spellings = Vec::new();
        let mut others = Vec::new();
        for choice in choices {
            match choice {
                Self::All(parts) if parts.is_empty() => return Self::NOTHING,
                Self::Any { literals: more, spellings: spelt, others: rest } => {
                    literals.extend(more);
                    spellings.extend_from_slice(&spelt);
                    others.extend(rest);
                }
                other => others.push(other),
            }
        }
        Self::Any { literals, spellings: spellings.into(), others }
    }

    fn cost(&self) -> usize {
        match self {
            Self::All(requirements) => requirements.iter().map(Self::cost).sum(),
            Self::Any { literals, others, .. } => {
                literals.len() + 4 * others.iter().map(Self::cost).sum::<usize>()
            }
            Self::Term(_) => 1,
        }
    }
}

/// Whether whatever `hir` matches stands between words.
fn is_gap(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Look(look) => matches!(look, Look::WordAscii | Look::Start | Look::End),
        HirKind::Class(Class::Bytes(class)) => {
            class.iter().all(|range| (range.start()..=range.end()).all(parts_words))
        }
        HirKind::Repetition(repeat) => repeat.min > 0 && is_gap(&repeat.sub),
        _ => false,
    }
}

fn starts_with_gap(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(bytes) => bytes.0.first().is_some_and(|&byte| parts_words(byte)),
        _ => is_gap(hir),
    }
}

const fn parts_words(byte: u8) -> bool {
    byte.is_ascii() && !byte.is_ascii_alphanumeric() && byte != b'_'
}

/// Adds the words of `bytes` to `words`, with one space for whatever lies between two.
pub fn spell(bytes: &[u8], words: &mut Vec<u8>) {
    static SPELT: [u8; 256] = {
        let mut spelt = [b' '; 256];
        let mut byte = u8::MAX;
        while byte > 0 {
            spelt[byte as usize] = if parts_words(byte) { b' ' } else { byte };
            byte -= 1;
        }
        spelt
    };
    let Some(&first) = bytes.first() else { return };
    let mut end = words.len();
    let mut last = words.last().copied().unwrap_or(first & 0x80);
    words.resize(end + 2 * bytes.len(), b' ');
    for &byte in bytes {
        let byte = SPELT[usize::from(byte)];
        // `\b` lies between a word and a byte beyond ASCII, so a space must too.
        if !(byte ^ last).is_ascii() && byte != b' ' && last != b' ' {
            words[end] = b' ';
            end += 1;
        }
        words[end] = byte;
        end += usize::from((byte != b' ') | (last != b' '));
        last = byte;
    }
    words.truncate(end);
}

/// The slot that stands for one byte of punctuation.
fn mark_slot(byte: u8) -> Slot {
    Slot::from(byte) * COLUMNS
}

/// The slot of each mark that `bytes` has.
pub fn marks(bytes: &[u8]) -> impl Iterator<Item = Slot> {
    static BITS: [u32; 256] = {
        let mut bits = [0; 256];
        let mut number = 0;
        while number < MARKS.len() {
            bits[MARKS[number] as usize] = 1 << number;
            number += 1;
        }
        bits
    };
    let mut left = bytes.iter().fold(0, |found, &byte| found | BITS[usize::from(byte)]);
    std::iter::from_fn(move || {
        let mark = MARKS.get(left.trailing_zeros() as usize)?;
        left &= left - 1;
        Some(mark_slot(*mark))
    })
}

/// Gives the slot of every short and long run in `words`, and of a few that begin before it.
#[inline]
pub fn runs(words: &[u8], mut found: impl FnMut(Slot)) {
    let mut window = 0_u64;
    for &byte in words {
        window = window << 8 | u64::from(byte);
        found(slot(window, SHORT_RUN));
        found(slot(window, LONG_RUN));
    }
}

#[inline]
#[allow(clippy::cast_possible_truncation, reason = "only `SLOT_BITS` bits are left")]
fn slot(window: u64, length: usize) -> Slot {
    let run = window & ((1 << (8 * length)) - 1);
    (run.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as Slot
}
