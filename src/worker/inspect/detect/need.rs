//! The runs of bytes that a pattern cannot match without. The build script derives them.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind, Look};
use serde::{Deserialize, Serialize};

use crate::skill::with_terms;

pub const SLOT_BITS: u32 = 13;
const SHORT_RUN: usize = 3;
const LONG_RUN: usize = 6;

/// What a line must hold for a pattern to match in it.
#[derive(Serialize, Deserialize)]
pub enum Need {
    Runs(Vec<usize>),
    All(Vec<Need>),
    Any(Vec<Need>),
    /// That of a shared fragment, by its place among the terms.
    Term(usize),
}

impl Need {
    const NOTHING: Self = Self::All(Vec::new());

    /// `terms` are the names of the shared fragments, in order.
    pub fn of(pattern: &str, terms: &[&str]) -> Self {
        // An empty group stands in for each term, so that a term's need is kept only once.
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
                let need = |choice| Self::between(choice, before, after, term);
                return Self::Any(choices.iter().map(need).collect());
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
        let mut needs = Vec::new();
        let mut literal = if before { vec![b' '] } else { Vec::new() };
        for (index, part) in parts.iter().enumerate() {
            if let HirKind::Literal(bytes) = part.kind() {
                literal.extend_from_slice(&bytes.0);
            } else if is_gap(part) {
                literal.push(b' ');
            } else {
                let before = literal.last().is_some_and(|&byte| kind(byte) == Kind::Gap);
                let after = parts.get(index + 1).map_or(after, starts_with_gap);
                needs.extend(Self::literal(&literal));
                literal.clear();
                if !matches!(part.kind(), HirKind::Repetition(repeat) if repeat.min == 0) {
                    needs.push(Self::between(part, before, after, term));
                }
            }
        }
        literal.extend(after.then_some(b' '));
        needs.extend(Self::literal(&literal));
        Self::All(needs)
    }

    fn literal(bytes: &[u8]) -> Option<Self> {
        let mut slots = Vec::new();
        runs(bytes.iter().copied(), |slot| slots.push(slot));
        (!slots.is_empty()).then_some(Self::Runs(slots))
    }

    /// Those of `blocks` that meet the need.
    pub fn narrow(&self, terms: &[Self], table: &[u64], blocks: u64) -> u64 {
        if blocks == 0 {
            return 0;
        }
        let left = |blocks| (blocks != 0).then_some(blocks);
        match self {
            Self::Runs(slots) => slots
                .iter()
                .try_fold(blocks, |blocks, &slot| left(blocks & table[slot]))
                .unwrap_or(0),
            Self::All(needs) => {
                needs.iter().fold(blocks, |blocks, need| need.narrow(terms, table, blocks))
            }
            Self::Any(needs) => {
                needs.iter().fold(0, |met, need| met | need.narrow(terms, table, blocks))
            }
            Self::Term(index) => terms[*index].narrow(terms, table, blocks),
        }
    }
}

/// Whether whatever `hir` matches stands between words.
fn is_gap(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Look(look) => matches!(look, Look::WordAscii | Look::Start | Look::End),
        HirKind::Class(Class::Bytes(class)) => class
            .iter()
            .all(|range| (range.start()..=range.end()).all(|byte| kind(byte) == Kind::Gap)),
        HirKind::Repetition(repeat) => repeat.min > 0 && is_gap(&repeat.sub),
        _ => false,
    }
}

fn starts_with_gap(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(bytes) => bytes.0.first().is_some_and(|&byte| kind(byte) == Kind::Gap),
        _ => is_gap(hir),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Word,
    /// Beyond ASCII. `\b` lies between this and a word, so a space must too.
    Wide,
    Gap,
}

fn kind(byte: u8) -> Kind {
    match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => Kind::Word,
        0x80.. => Kind::Wide,
        _ => Kind::Gap,
    }
}

/// Gives the table slot of every short and long run in the words of `bytes`.
pub fn runs(bytes: impl Iterator<Item = u8>, mut found: impl FnMut(usize)) {
    let (mut window, mut length) = (0_u64, 0);
    let mut push = |byte: u8| {
        window = window << 8 | u64::from(byte);
        length += 1;
        if length >= SHORT_RUN {
            found(slot(window, SHORT_RUN));
        }
        if length >= LONG_RUN {
            found(slot(window, LONG_RUN));
        }
    };
    let mut previous = None;
    for byte in bytes {
        let kind = kind(byte);
        match (previous, kind) {
            (Some(Kind::Gap), Kind::Gap) => {}
            (_, Kind::Gap) => push(b' '),
            (Some(Kind::Word), Kind::Wide) | (Some(Kind::Wide), Kind::Word) => {
                push(b' ');
                push(byte);
            }
            _ => push(byte),
        }
        previous = Some(kind);
    }
}

fn slot(window: u64, length: usize) -> usize {
    let run = window & ((1 << (8 * length)) - 1);
    (run.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize
}
