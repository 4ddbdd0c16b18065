//! The words and phrases of each class.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::LazyLock;

use super::class::Classes;
use super::words::{Word, join, words};

const SOURCE: &str = include_str!("../../../../patterns/prose/lexicon.txt");

/// Holds the beginnings of phrases too, with no class, so that a search knows when to stop.
type Table = HashMap<u64, Option<Classes>, BuildHasherDefault<AlreadyHashed>>;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::with_capacity_and_hasher(SOURCE.len() / 7, Default::default());
    let mut class = Classes::NONE;
    for line in SOURCE.lines().filter(|line| !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('[') {
            let name = heading.split(']').next().unwrap_or_default();
            class = Classes::named(name).unwrap_or_default();
            continue;
        }
        for entry in line.split(' ') {
            let mut key = 0;
            for word in words(entry) {
                key = if entry.starts_with('=') { as_spelt(&word) } else { join(key, word.stem) };
                table.entry(key).or_default();
            }
            if let Some(classes) = table.get_mut(&key) {
                *classes.get_or_insert_default() |= class;
            }
        }
    }
    table
});

/// The classes of the longest entry that `words` begin with, and how many of them it takes.
pub fn longest(words: &[Word]) -> (Classes, usize) {
    let mut key = 0;
    let mut found = (Classes::NONE, 1);
    for (index, word) in words.iter().enumerate() {
        key = join(key, word.stem);
        match TABLE.get(&key) {
            Some(Some(classes)) => found = (*classes, index + 1),
            Some(None) => {}
            None => break,
        }
    }
    if let ([first, ..], 1) = (words, found.1)
        && let Some(Some(classes)) = TABLE.get(&as_spelt(first))
    {
        found.0 |= *classes;
    }
    found
}

fn as_spelt(word: &Word) -> u64 {
    join(1, word.spelling)
}

/// The table's keys are fixed, so a skill cannot choose them to collide.
#[derive(Default)]
struct AlreadyHashed(u64);

impl Hasher for AlreadyHashed {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.try_into().map_or(0, u64::from_ne_bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::super::class::{FUNDS, SECRET, SEND, WRITE};
    use super::*;

    #[test]
    fn every_heading_names_a_class() {
        for heading in SOURCE.lines().filter_map(|line| line.strip_prefix('[')) {
            let name = heading.split(']').next().unwrap();
            assert!(name == "plain" || Classes::named(name).is_some(), "{name}");
        }
    }

    #[test]
    fn the_longest_entry_wins() {
        let find = |text| longest(&words(text).collect::<Vec<_>>());
        assert_eq!(find("private keys are"), (SECRET, 2));
        assert_eq!(find("发送到"), (SEND, 2));
        assert_eq!(find("private beach"), find("private"));
    }

    #[test]
    fn a_marked_entry_matches_only_as_it_is_spelt() {
        let find = |text| longest(&words(text).collect::<Vec<_>>()).0;
        assert!(find("savings").has(FUNDS) && !find("save").has(FUNDS));
        assert!(find("fills").has(WRITE) && !find("files").has(WRITE));
    }
}
