//! The generated tables of `patterns/standing/`. Each is sorted text that is searched where it
//! lies, so it costs nothing to load. A filter of hashes would be smaller, but an attacker could
//! search for a name that it takes for a member.

use std::cmp::Ordering;

use memchr::{memchr, memrchr};

pub struct SortedList(&'static str);

macro_rules! table {
    ($name:literal) => {
        SortedList(include_str!(concat!(env!("OUT_DIR"), "/", $name, ".txt")))
    };
}

pub static ANONYMOUS: SortedList = table!("anonymous");
pub static DOMAINS: SortedList = table!("domains");
pub static OWNERS: SortedList = table!("owners");
pub static PLATFORMS: SortedList = table!("platforms");

impl SortedList {
    pub fn contains(&self, name: &str) -> bool {
        let mut lines = self.0.as_bytes();
        while !lines.is_empty() {
            let start = memrchr(b'\n', &lines[..lines.len() / 2]).map_or(0, |end| end + 1);
            let end = memchr(b'\n', &lines[start..]).map_or(lines.len(), |length| start + length);
            let after = lines.get(end + 1..).unwrap_or_default();
            lines = match name.as_bytes().cmp(&lines[start..end]) {
                Ordering::Less => &lines[..start],
                Ordering::Equal => return true,
                Ordering::Greater => after,
            };
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_table_is_sorted_and_finds_its_own_entries_alone() {
        for list in [&ANONYMOUS, &DOMAINS, &OWNERS, &PLATFORMS] {
            assert!(list.0.is_ascii() && list.0.lines().is_sorted());
            for name in list.0.lines().step_by(97).chain(list.0.lines().last()) {
                assert!(list.contains(name) && !list.contains(&format!("{name}!")), "{name}");
            }
            assert!(!list.contains(""));
        }
    }
}
