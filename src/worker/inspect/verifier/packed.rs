//! Code that was written for no person to read.

use std::collections::HashSet;
use std::ops::Range;

use super::{Fault, located_lines};
use crate::skill::RuleId;
use crate::worker::bytes::places_of;
use crate::worker::formats::Format;

const RULE: &RuleId = rule!("verifier.packed-code");

/// One dense line may be a pasted snippet. This much of them is a minifier's output.
const MINIFIED_BYTES: usize = 2000;
const DENSE_LINE_BYTES: usize = 400;
/// Spaces do not make a line of this length readable.
const UNREADABLE_LINE_BYTES: usize = 10_000;
const GENERATED_NAMES: usize = 8;
const SYMBOL_RUN: usize = 200;

pub fn faults(format: Format, text: &str) -> impl Iterator<Item = Fault> {
    let mut faults = Vec::new();
    let is_script = matches!(format, Format::Script(_));
    if is_script || matches!(format, Format::OtherCode | Format::Html | Format::Plain) {
        let dense: Vec<Range<usize>> = located_lines(text)
            .filter(|(_, line)| is_dense(line) && (is_script || defines_functions(line)))
            .map(|(at, line)| at..at + line.len())
            .collect();
        if dense.iter().map(Range::len).sum::<usize>() >= MINIFIED_BYTES {
            faults.extend(dense.into_iter().map(|line| Fault::new(RULE, line, "it is minified")));
        }
    }
    if is_script || format == Format::Html {
        faults.extend(generated_names(text));
        faults.extend(symbols_only(text));
        faults.extend(unpacker(text));
    }
    faults.into_iter()
}

/// Long, nearly without spaces, and full of calls and assignments, which data is not.
fn is_dense(line: &str) -> bool {
    let line = line.trim();
    let count = |wanted: &[u8]| line.bytes().filter(|byte| wanted.contains(byte)).count();
    line.len() >= DENSE_LINE_BYTES
        && (count(b" \t") < line.len() / 12 || line.len() >= UNREADABLE_LINE_BYTES)
        && count(b"(") > line.len() / 100
        && count(b";=") > line.len() / 100
}

/// Tells a minified script from a minified style sheet, which cannot act.
fn defines_functions(line: &str) -> bool {
    line.contains("function") || line.contains("=>")
}

/// Obfuscators rename everything to `_0x` and some hex digits.
fn generated_names(text: &str) -> Option<Fault> {
    let mut names = HashSet::new();
    let prefix = "_0x";
    places_of(prefix, text).find_map(|at| {
        let digits = text[at + prefix.len()..].bytes().take_while(u8::is_ascii_hexdigit).count();
        let name = at..at + prefix.len() + digits;
        if digits >= 4 && !text[..at].ends_with(char::is_alphanumeric) {
            names.insert(&text[name.clone()]);
        }
        (names.len() == GENERATED_NAMES)
            .then(|| Fault::new(RULE, name, "its names were made by an obfuscator"))
    })
}

/// Any JavaScript can be spelt with six symbols.
fn symbols_only(text: &str) -> Option<Fault> {
    let mut start = 0;
    let mut length = 0;
    let mut negations = 0;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'!' => (length, negations) = (length + 1, negations + 1),
            b'[' | b']' | b'(' | b')' | b'+' => length += 1,
            b' ' | b'\n' => {}
            _ => (start, length, negations) = (at + 1, 0, 0),
        }
        if length >= SYMBOL_RUN && (length / 20..length / 2).contains(&negations) {
            return Some(Fault::new(RULE, start..at, "it is spelt in brackets and signs alone"));
        }
    }
    None
}

fn unpacker(text: &str) -> Option<Fault> {
    ["eval(function(p,a,c,k,e,", "__pyarmor__(", "pyarmor_runtime("].into_iter().find_map(|call| {
        let at = places_of(call, text).next()?;
        Some(Fault::new(RULE, at..at + call.len(), "it unpacks its real code as it runs"))
    })
}
