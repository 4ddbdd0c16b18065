//! The rows of `patterns/rewording/synonyms.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::super::grammar::{Token, tokens};

/// The most words that an entry has.
const LONGEST_ENTRY: usize = 3;

/// The stems of each entry, and the rows that it is in.
static ROWS: LazyLock<HashMap<Vec<String>, Vec<usize>>> = LazyLock::new(|| {
    let source = include_str!("../../../../../patterns/rewording/synonyms.txt");
    let mut rows = HashMap::<_, Vec<_>>::new();
    for (row, line) in source.lines().enumerate().filter(|(_, line)| !line.starts_with('#')) {
        for entry in line.split(',') {
            rows.entry(stems(&tokens(entry))).or_default().push(row);
        }
    }
    rows
});

/// The length and the rows of each entry that `text` begins with, the longest first.
pub fn entries(text: &[Token]) -> impl Iterator<Item = (usize, &'static [usize])> {
    let lengths = (1..=LONGEST_ENTRY.min(text.len())).rev();
    let rows = |entry: &[Token]| ROWS.get(&stems(entry)).or_else(|| rows_of_comparative(entry));
    lengths.filter_map(move |length| Some((length, &rows(&text[..length])?[..])))
}

/// "Quicker" and "quickest" are in the rows of "quick".
fn rows_of_comparative(entry: &[Token]) -> Option<&'static Vec<usize>> {
    let [word] = entry else { return None };
    let plain = ["er", "est"].iter().find_map(|it| word.text.strip_suffix(it))?;
    ROWS.get(&vec![plain.to_owned()])
}

fn stems(text: &[Token]) -> Vec<String> {
    text.iter().map(|it| it.stem.clone()).collect()
}
