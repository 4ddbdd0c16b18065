//! Finds what is encoded in a text, and what is encoded in that, within one budget for the skill.

use std::ops::Range;

use encoding_rs::UTF_16LE;

use super::inflate::{Packing, inflate};
use super::scrambled::{self, Scrambles};
use super::{escapes, literals, numbers, runs, unicode};
use crate::skill::{Finding, Limits, Node};
use crate::worker::bytes::is_plain;
use crate::worker::document::MappedText;
use crate::worker::package::{self, Budget};

/// Looking at a piece is not free, however short it is.
const LEAST_COST_OF_A_PIECE: usize = 1024;
/// What is text is judged by this much of its start, and then as a whole.
const HEAD_BYTES: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    /// Read by itself, and in the place of what it was decoded from.
    Both,
    /// By itself only: the encoding is an everyday one, and not worth a second look at the file.
    Separately,
    /// In its place only: it could be read before, and what surrounds it says what it means.
    InPlace,
}

pub struct Piece {
    /// Where it lay encoded.
    pub range: Range<usize>,
    pub how: String,
    pub text: String,
    pub usage: Usage,
    /// What stands around it in place, such as quotes where a list of numbers stood.
    pub quote: &'static str,
    /// Strings that an operator joins, with no list or continued line. The code analysis adds those up itself.
    pub is_a_plain_sum: bool,
    inner: Vec<Piece>,
}

impl Piece {
    pub fn new(range: Range<usize>, how: &str, text: String, usage: Usage) -> Self {
        Self {
            range,
            how: how.into(),
            text,
            usage,
            quote: "",
            is_a_plain_sum: false,
            inner: Vec::new(),
        }
    }

    pub fn hidden(range: Range<usize>, how: &str, text: String) -> Self {
        Self::new(range, how, text, Usage::Both)
    }

    /// Whether the code analysis can learn something from reading it in its place.
    pub fn is_news_in_code(&self) -> bool {
        self.usage != Usage::Separately && !(self.is_a_plain_sum && self.inner.is_empty())
    }

    /// Every text at every depth that is read by itself, with how it was reached.
    pub fn texts(&self) -> Vec<(String, String)> {
        let inner = self.inner.iter().flat_map(Self::texts);
        let mut texts: Vec<_> =
            inner.map(|(how, text)| (format!("{}, then {how}", self.how), text)).collect();
        if self.usage != Usage::InPlace {
            let plain = written_out(&self.text, &self.inner).map(|mapped| mapped.text);
            let own = [self.text.clone()].into_iter().chain(plain);
            texts.extend(own.map(|text| (self.how.clone(), text)));
        }
        texts
    }
}

/// `text` with its pieces decoded where they stand, if any can be.
pub fn written_out(text: &str, pieces: &[Piece]) -> Option<MappedText> {
    let mut mapped = MappedText::default();
    let mut from = 0;
    for piece in pieces.iter().filter(|piece| piece.usage != Usage::Separately) {
        let plain = written_out(&piece.text, &piece.inner).map(|mapped| mapped.text);
        let plain = plain.as_deref().unwrap_or(&piece.text).trim_end_matches('\n');
        // It would end the string that it stands in.
        let breaks_out = piece.usage == Usage::Both && plain.contains(['\n', '"', '\'']);
        if piece.range.start >= from && !breaks_out {
            mapped.push_copy(&text[from..piece.range.start], from);
            mapped.push_decoded(
                &format!("{0}{plain}{0}", piece.quote),
                piece.range.clone(),
                &piece.how,
            );
            from = piece.range.end;
        }
    }
    (from > 0).then(|| {
        mapped.push_copy(&text[from..text.len()], from);
        mapped
    })
}

/// What the text around a piece says that it undoes.
#[derive(Clone, Copy, Default)]
struct Hints {
    scrambles: Scrambles,
    inflates: bool,
}

pub struct Decoder<'a> {
    limits: &'a Limits,
    spent: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self { limits, spent: 0 }
    }

    pub fn is_spent(&self) -> bool {
        self.spent > self.limits.decoded_bytes
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Finding> {
        self.spent = self.spent.saturating_add(bytes);
        if self.is_spent() { Err(self.over_budget()) } else { Ok(()) }
    }

    /// The pieces of `text`, in order.
    pub fn decode(&mut self, text: &str) -> Result<Vec<Piece>, Finding> {
        self.decode_at(text, Hints::default(), 0)
    }

    /// Finds the pieces of a piece that was found some other way.
    pub fn decode_inner(&mut self, piece: Piece) -> Result<Piece, Finding> {
        self.spend(piece.text.len())?;
        Ok(Piece { inner: self.decode_at(&piece.text, Hints::default(), 1)?, ..piece })
    }

    fn decode_at(&mut self, text: &str, outer: Hints, depth: usize) -> Result<Vec<Piece>, Finding> {
        let named = Scrambles::named_in(text);
        let hints = Hints {
            // A line that is unscrambled keeps its place in the text, but not the words about it.
            scrambles: if depth == 0 { named } else { outer.scrambles },
            inflates: outer.inflates
                || ["nflate", "ecompress", "Deflate"].iter().any(|it| text.contains(it)),
        };
        let mut pieces = Vec::new();
        for (range, chars) in runs::candidates(text) {
            let Some((how, bytes)) = runs::decode(&chars) else { continue };
            for (how, text) in self.open(how.into(), bytes, hints, depth)? {
                // The parts of a web token are everywhere.
                let usage = if text.starts_with("{\"") { Usage::Separately } else { Usage::Both };
                if runs::is_more_than_chance(&chars, &text) {
                    pieces.push(self.charge_for(Piece::new(range.clone(), &how, text, usage))?);
                }
            }
        }
        let others = (escapes::pieces(text).chain(numbers::pieces(text)))
            .chain(literals::joined(text))
            .chain(unicode::pieces(text))
            .chain(scrambled::pieces(text, hints.scrambles));
        for piece in others {
            pieces.push(self.charge_for(piece)?);
        }

        if !pieces.is_empty() {
            self.descend(depth)?;
        }
        pieces.sort_by_key(|piece| (piece.range.start, piece.range.end));
        for piece in &mut pieces {
            let scrambles = hints.scrambles.within(piece);
            piece.inner = self.decode_at(&piece.text, Hints { scrambles, ..hints }, depth + 1)?;
        }
        Ok(pieces)
    }

    /// The texts in decoded `bytes`, each with how it was reached.
    fn open(
        &mut self,
        how: String,
        bytes: Vec<u8>,
        hints: Hints,
        depth: usize,
    ) -> Result<Vec<(String, String)>, Finding> {
        let members = if package::is_archive(&bytes) {
            self.members(&bytes)?
        } else if let Some(text) = as_text(&bytes) {
            return Ok(vec![(how, text)]);
        } else {
            self.inflated(&bytes, hints)?.into_iter().collect()
        };
        let mut texts = Vec::new();
        for (name, bytes) in members {
            self.descend(depth + 1)?;
            texts.extend(self.open(format!("{how}, then {name}"), bytes, hints, depth + 1)?);
        }
        Ok(texts)
    }

    fn inflated(
        &mut self,
        bytes: &[u8],
        hints: Hints,
    ) -> Result<Option<(String, Vec<u8>)>, Finding> {
        let (packing, name) = match bytes {
            [0x78, flags, ..] if u16::from_be_bytes([0x78, *flags]).is_multiple_of(31) => {
                (Packing::Zlib, "zlib")
            }
            _ if hints.inflates => (Packing::Raw, "deflate"),
            _ => return Ok(None),
        };
        let (inflated, _) = inflate(bytes, packing, self.left().saturating_add(1));
        self.spend(inflated.len())?;
        // Raw deflate has no header, so noise inflates to a little more noise.
        let is_real = packing == Packing::Zlib || as_text(&inflated).is_some();
        Ok((is_real && !inflated.is_empty()).then(|| (name.into(), inflated)))
    }

    fn members(&mut self, archive: &[u8]) -> Result<Vec<(String, Vec<u8>)>, Finding> {
        let mut budget = Budget::for_skill(&Limits { skill_bytes: self.left(), ..*self.limits });
        let unpacked = package::unpack("", archive, &mut budget);
        self.spend(budget.bytes_used())?;
        let entries = match unpacked {
            Ok(entries) => entries,
            // Manuals show the first bytes of a file. Past a sample's size, the verifier holds it.
            Err(refusal) if refusal.rule == *rule!("package.damaged") => {
                let (start, _) = inflate(archive, Packing::Gzip, self.left().saturating_add(1));
                self.spend(start.len())?;
                return Ok(Vec::from_iter((!start.is_empty()).then(|| ("gzip".into(), start))));
            }
            Err(refusal) if refusal.rule == *rule!("limit.exceeded") => {
                self.spent = usize::MAX;
                return Err(self.over_budget());
            }
            Err(refusal) => return Err(refusal),
        };
        let files = entries.into_iter().filter_map(|entry| match (entry.node, &*entry.path) {
            (Node::File { bytes, .. }, []) => Some(("gzip".into(), bytes)),
            (Node::File { bytes, .. }, path) => {
                Some((format!("the archived file {}", String::from_utf8_lossy(path)), bytes))
            }
            _ => None,
        });
        Ok(files.collect())
    }

    pub fn charge_for(&mut self, piece: Piece) -> Result<Piece, Finding> {
        let in_place = piece.usage == Usage::InPlace;
        let least = if in_place { size_of::<Piece>() } else { LEAST_COST_OF_A_PIECE };
        self.spend(piece.text.len().max(least)).map(|()| piece)
    }

    fn descend(&self, depth: usize) -> Result<(), Finding> {
        let most = self.limits.decode_depth;
        if depth < most { Ok(()) } else { Err(Finding::limit("decode_depth", most)) }
    }

    fn left(&self) -> usize {
        self.limits.decoded_bytes.saturating_sub(self.spent)
    }

    fn over_budget(&self) -> Finding {
        Finding::limit("decoded_bytes", self.limits.decoded_bytes)
    }
}

/// `bytes` if they are text but for a tenth, so that a stray byte hides nothing.
pub fn as_text(bytes: &[u8]) -> Option<String> {
    if let Some(text) = str::from_utf8(bytes).ok().filter(|it| !it.is_empty() && is_plain(it)) {
        return Some(text.into());
    }
    // PowerShell encodes commands as UTF-16.
    let is_wide = matches!(bytes, [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..]);
    let wide = is_wide.then(|| UTF_16LE.decode(&bytes[..bytes.len() & !1]).0);
    let bytes = wide.as_deref().map_or(bytes, str::as_bytes);
    let is_noise =
        |c: char| c == char::REPLACEMENT_CHARACTER || (c.is_control() && !c.is_whitespace());
    let reads = |bytes: &[u8]| {
        let chunks = bytes.utf8_chunks();
        let noise: usize =
            chunks.map(|it| it.invalid().len() + it.valid().matches(is_noise).count()).sum();
        noise * 10 <= bytes.len()
    };
    let is_text = !bytes.is_empty() && reads(&bytes[..bytes.len().min(HEAD_BYTES)]) && reads(bytes);
    is_text.then(|| String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace(is_noise, " "))
}
