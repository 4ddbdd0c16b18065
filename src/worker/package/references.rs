//! The words of a text that may name a file, and where a relative one leads.

use std::ops::Range;

use crate::skill::MAX_PATH_BYTES;

pub fn is_in_a_path(c: char) -> bool {
    c.is_alphanumeric() || "._-/@+%".contains(c)
}

/// Each word, or of one such as `$HERE/../lib/a.sh` the part that climbs.
pub fn references(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    text.split_inclusive(|c| !is_in_a_path(c)).filter_map(move |piece| {
        let start = end;
        end += piece.len();
        let word = piece.trim_end_matches(|c| !is_in_a_path(c)).trim_end_matches('.');
        let from = word.find("../").unwrap_or(0);
        (1..=MAX_PATH_BYTES).contains(&word.len()).then_some(start + from..start + word.len())
    })
}

/// `path` as seen from the folder `base`, unless it is absolute or climbs above the top.
pub fn resolve(base: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in base.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    (!path.starts_with(['/', '~'])).then(|| parts.join("/"))
}

/// The way from the folder `base` to `target`, beginning with a dot as an import must.
pub fn relative(base: &str, target: &str) -> String {
    let (base, target): (Vec<&str>, Vec<&str>) =
        (base.split('/').collect(), target.split('/').collect());
    let shared = base.iter().zip(&target).take_while(|(one, other)| one == other).count();
    let up = if shared == base.len() { vec!["."] } else { vec![".."; base.len() - shared] };
    [&up, &target[shared..]].concat().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_found_however_it_is_introduced() {
        let text = "See [a](../a/b.md#top), `$HERE/../../lib/c.sh` and ../d.";
        let paths = references(text).map(|it| &text[it]).filter(|it| it.contains('/'));
        assert_eq!(paths.collect::<Vec<_>>(), ["../a/b.md", "../../lib/c.sh", "../d"]);
    }

    #[test]
    fn the_way_to_a_file_leads_to_it() {
        for (base, target) in [("a", "b/c"), ("a/b", "a/c/d"), ("a", "a/b"), ("a/b/c", "d")] {
            assert_eq!(resolve(base, &relative(base, target)).as_deref(), Some(target));
        }
        assert_eq!(resolve("a", "../../b"), None);
    }
}
