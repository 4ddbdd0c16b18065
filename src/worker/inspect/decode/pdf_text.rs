//! The words that a PDF's streams draw.
//!
//! Objects are not resolved, so nothing says which font has which table of characters. A font's
//! strings are read as Latin-1, and through the smallest table that knows the most of their codes.

use std::collections::{BTreeMap, BTreeSet};

use memchr::memmem;

use super::decoder::{Decoder, as_text};
use super::inflate::{PdfStreams, streams_of};
use crate::skill::Finding;
use crate::worker::document::MappedText;
use crate::worker::pdf::{Objects, Stream, Token, starts, tokens};

/// A step back in `TJ`, in thousandths of the type size, that is wide enough to be a space.
const WORD_GAP: f32 = -150.0;

/// From a code, of one byte or two, to its text.
type Table = BTreeMap<Vec<u8>, String>;

/// A string that is drawn, and whether a gap comes before it.
struct Shown {
    font: Vec<u8>,
    codes: Vec<u8>,
    after_gap: bool,
}

pub fn read(
    pdf: &[u8],
    streams: &mut PdfStreams,
    decoder: &mut Decoder,
) -> Result<MappedText, Finding> {
    let mut pages = Vec::new();
    let mut tables = Vec::new();
    let mut take = |at: usize, content: &[u8]| {
        let holds = |word: &[u8]| memmem::find(content, word).is_some();
        if holds(b"beginbf") {
            tables.push(table(content, decoder)?);
        }
        if holds(b"BT") && holds(b"Tf") {
            pages.push((at, shown(content, decoder)?));
        }
        Ok::<_, Finding>(())
    };
    for (at, data) in streams_of(pdf) {
        let stored = &data[..memmem::find(data, b"endstream").unwrap_or(data.len())];
        streams.spend(stored.len())?;
        let inflated = streams.inflate(data)?;
        take(at, if inflated.is_empty() { stored } else { &inflated })?;
    }
    // The line verifier reports an object that does not parse.
    let mut objects = Objects::of(pdf);
    for object in starts(pdf).map_while(|start| objects.at(start).ok()) {
        if let Ok(Some(stream)) = object.stream()
            && needs_more_than_inflating(&stream)
        {
            take(stream.at, &streams.unpack(&stream)?)?;
        }
    }

    let mut fonts: BTreeMap<&[u8], BTreeSet<&[u8]>> = BTreeMap::new();
    for it in pages.iter().flat_map(|(_, page)| page) {
        fonts.entry(&it.font).or_default().extend(it.codes.chunks(1).chain(it.codes.chunks(2)));
    }
    let mut chosen = BTreeMap::new();
    for (font, codes) in fonts {
        decoder.spend(codes.len() * tables.len())?;
        let fit = |table: &&Table| {
            let known = codes.iter().filter(|code| table.contains_key(**code)).count();
            (known * width(table), usize::MAX - table.len())
        };
        chosen.extend(tables.iter().max_by_key(fit).map(|table| (font, table)));
    }

    let mut mapped = MappedText::default();
    for (at, page) in &pages {
        let readings = BTreeSet::from([words(page, &BTreeMap::new()), words(page, &chosen)]);
        for text in readings.iter().filter_map(|text| as_text(text.as_bytes())) {
            mapped.push_decoded(
                &format!("{}\n\n", text.trim()),
                0..0,
                &format!("the PDF stream at byte {at}"),
            );
        }
    }
    Ok(mapped)
}

/// Pixels are not read, so a picture's predictor is not undone.
fn needs_more_than_inflating(stream: &Stream) -> bool {
    let subtype = stream.dictionary.get(b"Subtype").and_then(lopdf::Object::as_name);
    match stream.filters[..] {
        [] => false,
        [b"FlateDecode" | b"DCTDecode" | b"JPXDecode"] if matches!(subtype, Ok(b"Image")) => false,
        _ => !stream.is_plain_flate(),
    }
}

fn words(page: &[Shown], tables: &BTreeMap<&[u8], &Table>) -> String {
    let mut text = String::new();
    for Shown { font, codes, after_gap } in page {
        text.extend(after_gap.then_some(' '));
        match tables.get(font.as_slice()) {
            Some(table) => {
                text.extend(codes.chunks(width(table)).filter_map(|code| table.get(code).cloned()))
            }
            None => {
                text.extend(codes.iter().filter(|&&code| code != 0).map(|&code| char::from(code)))
            }
        }
    }
    text
}

fn width(table: &Table) -> usize {
    table.keys().next().map_or(1, Vec::len)
}

fn shown(content: &[u8], decoder: &mut Decoder) -> Result<Vec<Shown>, Finding> {
    let mut all = Vec::<Shown>::new();
    let mut font = Vec::new();
    let mut name = &b""[..];
    let mut in_text = false;
    let mut in_array = false;
    let mut after_gap = false;
    let mut last_number = 0.0;
    for (token, _) in tokens(content) {
        match token {
            Token::String(codes) if in_text => {
                decoder.spend(1 + codes.len() + font.len())?;
                all.push(Shown {
                    font: font.clone(),
                    codes,
                    after_gap: std::mem::take(&mut after_gap),
                });
            }
            Token::String(_) => {}
            Token::Word(word @ [b'/', ..]) => name = word,
            Token::Word(b"Tf") => font = name.to_vec(),
            Token::Word(word @ (b"BT" | b"ET")) => in_text = word == b"BT",
            Token::Word(word @ (b"[" | b"]")) => in_array = word == b"[",
            // Some writers move along the line after every glyph.
            Token::Word(b"Td" | b"TD") => {
                after_gap |=
                    last_number != 0.0 || all.last().is_some_and(|last| last.codes.len() > 2);
            }
            Token::Word(b"T*" | b"Tm") => after_gap = true,
            Token::Word(b"'" | b"\"") => {
                all.last_mut().into_iter().for_each(|last| last.after_gap = true)
            }
            Token::Word(word) => {
                last_number =
                    str::from_utf8(word).ok().and_then(|it| it.parse().ok()).unwrap_or(0.0);
                after_gap |= in_array && last_number <= WORD_GAP;
            }
        }
    }
    Ok(all)
}

/// Reads a `ToUnicode` map: pairs of a code and its text, and ranges of them.
fn table(content: &[u8], decoder: &mut Decoder) -> Result<Table, Finding> {
    let number =
        |bytes: &[u8]| bytes.iter().fold(0_u16, |number, &byte| number << 8 | u16::from(byte));
    let mut table = Table::new();
    let mut operands = Vec::new();
    let mut wanted = 0;
    let mut in_array = false;
    for (token, _) in tokens(content) {
        match token {
            Token::Word(b"beginbfchar") => wanted = 2,
            Token::Word(b"beginbfrange") => wanted = 3,
            Token::Word(b"[") => in_array = true,
            Token::Word(b"]") => (in_array, operands) = (false, Vec::new()),
            Token::Word(_) => (wanted, operands) = (0, Vec::new()),
            Token::String(string) => operands.push(string),
        }
        let Some([first, .., target]) = operands.get(..wanted).filter(|_| operands.len() >= wanted)
        else {
            continue;
        };
        let start = number(first);
        let size = first.len().clamp(1, 2);
        let (codes, target) = match operands.last() {
            Some(listed) if in_array => {
                let code = start
                    .saturating_add(u16::try_from(operands.len() - wanted).unwrap_or(u16::MAX));
                (code..=code, listed)
            }
            _ => (start..=if wanted == 3 { number(&operands[1]) } else { start }, target),
        };
        decoder.spend(codes.len() * (size + target.len()))?;
        for (code, step) in codes.zip(0..=u16::MAX) {
            let units: Vec<u16> =
                target.chunks(2).map(|unit| number(unit).wrapping_add(step)).collect();
            table.insert(code.to_be_bytes()[2 - size..].to_vec(), String::from_utf16_lossy(&units));
        }
        if !in_array {
            operands.clear();
        }
    }
    Ok(table)
}
