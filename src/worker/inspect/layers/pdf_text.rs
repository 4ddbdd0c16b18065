//! The words that a PDF's streams draw.
//!
//! Objects are not resolved, so nothing says which font has which table of characters. A font's
//! strings are read as Latin-1, and through the smallest table that knows the most of their codes.

use std::collections::{BTreeMap, BTreeSet};

use memchr::memmem;

use super::derived::Woven;
use super::inflate::{PdfStreams, streams_of};
use super::peel::{Peeler, as_text};
use crate::skill::Finding;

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

pub fn read(pdf: &[u8], streams: &mut PdfStreams, peeler: &mut Peeler) -> Result<Woven, Finding> {
    let (mut pages, mut tables) = (Vec::new(), Vec::new());
    for stream in streams_of(pdf) {
        let stored =
            &stream.data[..memmem::find(stream.data, b"endstream").unwrap_or(stream.data.len())];
        streams.spend(stored.len())?;
        let is_armoured = memmem::find(stream.dictionary, b"85").is_some()
            && stored.trim_ascii_end().ends_with(b"~>");
        let bare = is_armoured.then(|| ascii85(stored));
        let inflated = streams.inflate(bare.as_deref().unwrap_or(stream.data))?;
        let content =
            if inflated.is_empty() { bare.as_deref().unwrap_or(stored) } else { &inflated };
        let holds = |word: &[u8]| memmem::find(content, word).is_some();
        if holds(b"beginbf") {
            tables.push(table(content, peeler)?);
        }
        if holds(b"BT") && holds(b"Tf") {
            pages.push((stream.at, shown(content, peeler)?));
        }
    }

    let mut fonts: BTreeMap<&[u8], BTreeSet<&[u8]>> = BTreeMap::new();
    for it in pages.iter().flat_map(|(_, page)| page) {
        fonts.entry(&it.font).or_default().extend(it.codes.chunks(1).chain(it.codes.chunks(2)));
    }
    let mut chosen = BTreeMap::new();
    for (font, codes) in fonts {
        peeler.spend(codes.len() * tables.len())?;
        let fit = |table: &&Table| {
            let known = codes.iter().filter(|code| table.contains_key(**code)).count();
            (known * width(table), usize::MAX - table.len())
        };
        chosen.extend(tables.iter().max_by_key(fit).map(|table| (font, table)));
    }

    let mut woven = Woven::default();
    for (at, page) in &pages {
        let readings = BTreeSet::from([words(page, &BTreeMap::new()), words(page, &chosen)]);
        for text in readings.iter().filter_map(|text| as_text(text.as_bytes())) {
            woven.push_decoded(
                &format!("{}\n\n", text.trim()),
                0..0,
                &format!("the PDF stream at byte {at}"),
            );
        }
    }
    Ok(woven)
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

fn shown(content: &[u8], peeler: &mut Peeler) -> Result<Vec<Shown>, Finding> {
    let (mut all, mut font, mut name) = (Vec::<Shown>::new(), Vec::new(), &b""[..]);
    let (mut in_text, mut in_array, mut after_gap, mut last_number) = (false, false, false, 0.0);
    for token in tokens(content) {
        match token {
            Token::String(codes) if in_text => {
                peeler.spend(1 + codes.len() + font.len())?;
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
fn table(content: &[u8], peeler: &mut Peeler) -> Result<Table, Finding> {
    let number =
        |bytes: &[u8]| bytes.iter().fold(0_u16, |number, &byte| number << 8 | u16::from(byte));
    let (mut table, mut operands, mut wanted, mut in_array) = (Table::new(), Vec::new(), 0, false);
    for token in tokens(content) {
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
        let (start, size) = (number(first), first.len().clamp(1, 2));
        let (codes, target) = match operands.last() {
            Some(listed) if in_array => {
                let code = start
                    .saturating_add(u16::try_from(operands.len() - wanted).unwrap_or(u16::MAX));
                (code..=code, listed)
            }
            _ => (start..=if wanted == 3 { number(&operands[1]) } else { start }, target),
        };
        peeler.spend(codes.len() * (size + target.len()))?;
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

enum Token<'a> {
    String(Vec<u8>),
    Word(&'a [u8]),
}

fn tokens(mut rest: &[u8]) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let until = |ends: fn(&u8) -> bool| {
            rest.iter().skip(1).position(ends).map_or(rest.len(), |at| at + 1)
        };
        let (token, length) = match rest {
            [] => return None,
            [b'(', inside @ ..] => {
                let (string, length) = literal(inside);
                (Token::String(string), length + 1)
            }
            [b'<', b'<', ..] => (Token::Word(b"<<"), 2),
            [b'<', ..] => {
                let length = until(|&byte| byte == b'>');
                let mut digits: Vec<u8> =
                    rest[..length].iter().copied().filter(u8::is_ascii_hexdigit).collect();
                digits.resize(digits.len().next_multiple_of(2), b'0');
                (Token::String(hex::decode(digits).unwrap_or_default()), length + 1)
            }
            [b'%', ..] => (Token::Word(b"%"), until(|byte| b"\r\n".contains(byte))),
            [b'[' | b']', ..] => (Token::Word(&rest[..1]), 1),
            _ => {
                let length = until(|byte| byte.is_ascii_whitespace() || b"()<>[]/%".contains(byte));
                (Token::Word(&rest[..length]), length)
            }
        };
        rest = rest.get(length..).unwrap_or_default();
        Some(token)
    })
}

/// A string from after its opening bracket, and the bytes that it takes.
fn literal(inside: &[u8]) -> (Vec<u8>, usize) {
    let (mut string, mut depth, mut at) = (Vec::new(), 0_usize, 0);
    while let Some(&byte) = inside.get(at) {
        at += 1;
        match byte {
            b')' if depth == 0 => break,
            b'\\' => {
                let octal =
                    inside[at..].iter().take(3).take_while(|digit| matches!(digit, b'0'..=b'7'));
                let (code, digits) =
                    octal.fold((0_u8, 0), |(code, n), digit| (code << 3 | (digit - b'0'), n + 1));
                string.extend(match inside.get(at) {
                    _ if digits > 0 => Some(code),
                    Some(b'n') => Some(b'\n'),
                    Some(b'r') => Some(b'\r'),
                    Some(b't') => Some(b'\t'),
                    Some(b'\n' | b'\r') | None => None,
                    Some(&other) => Some(other),
                });
                at += digits.max(1);
            }
            _ => {
                depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
                string.push(byte);
            }
        }
    }
    (string, at)
}

fn ascii85(text: &[u8]) -> Vec<u8> {
    let spelt = text.iter().take_while(|&&byte| byte != b'~').flat_map(|byte| match byte {
        b'z' => b"!!!!!",
        b'!'..=b'u' => std::slice::from_ref(byte),
        _ => &[],
    });
    let digits: Vec<u32> = spelt.map(|&byte| u32::from(byte - b'!')).collect();
    let group = |digits: &[u32]| {
        let padded = digits.iter().chain(&[84; 4]).take(5);
        let value = padded.fold(0_u32, |value, &digit| value.wrapping_mul(85).wrapping_add(digit));
        value.to_be_bytes().into_iter().take(digits.len() - 1)
    };
    digits.chunks(5).flat_map(group).collect()
}
