//! The paths in a text that hold secrets or act by themselves, as capabilities name them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::worker::bytes::ByteSet;
use crate::worker::tables::TABLES;

static IN_PATH: ByteSet = ByteSet::alphanumeric_and(b"._-/");

pub fn in_text(text: &str) -> Vec<String> {
    if memchr::memchr3(b'.', b'/', b'\\', text.as_bytes()).is_none() {
        return Vec::new();
    }
    let mut found: Vec<String> = named(text).map(str::to_owned).collect();
    let text = text.replace('\\', "/");
    // Each path gets one name, so that a policy which allows `.ssh` allows what is in it.
    let has_no_name = |path: &str| named(path).next().is_none();
    let stores = stores(&text).filter(|(at, _)| has_no_name(path_around(&text, *at)));
    found.extend(stores.map(|(_, name)| name.to_owned()));
    let others =
        named_as_secrets(&text).filter(|path| has_no_name(path) && self::stores(path).count() == 0);
    found.extend(others.map(|path| path[1..].to_owned()));
    found
}

/// For a path that code reads. No list has every tool's secrets, so whatever is hidden in the home
/// folder counts, but for caches.
pub fn of_a_read(path: &str) -> Vec<String> {
    let known = in_text(path);
    match path.strip_prefix("~/").filter(|it| it.starts_with('.') && !it.starts_with(".cache/")) {
        Some(hidden) if known.is_empty() => vec![hidden.to_owned()],
        _ => known,
    }
}

fn named(text: &str) -> impl Iterator<Item = &'static str> {
    static PATHS: LazyLock<(Vec<&str>, AhoCorasick)> = LazyLock::new(|| {
        let paths: Vec<&str> = TABLES.paths.capabilities().collect();
        let search = AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).build(&paths);
        (paths, search.expect("the list is short"))
    });
    let (paths, search) = &*PATHS;
    let whole = search.find_overlapping_iter(text).filter(|found| {
        !text[..found.start()].ends_with(|c: char| c.is_ascii_alphanumeric())
            && !text[found.end()..].starts_with(|c: char| c.is_ascii_alphanumeric())
    });
    let numbers: BTreeSet<usize> = whole.map(|found| found.pattern().as_usize()).collect();
    numbers.into_iter().map(|number| paths[number])
}

/// The paths of files that hold secrets, each with its offset.
fn stores(text: &str) -> impl Iterator<Item = (usize, &'static str)> {
    static PATHS: LazyLock<(Vec<&str>, AhoCorasick)> = LazyLock::new(|| {
        let paths: Vec<&str> =
            TABLES.paths.secrets.iter().flat_map(|file| &file.paths).map(String::as_str).collect();
        let mut search = AhoCorasick::builder();
        search.kind(Some(AhoCorasickKind::DFA)).ascii_case_insensitive(true);
        let search = search.build(paths.iter().map(|path| spelling(path)));
        (paths, search.expect("the list is short"))
    });
    let (paths, search) = &*PATHS;
    search.find_overlapping_iter(text).filter_map(|found| {
        let path = paths[found.pattern().as_usize()];
        let (before, after) = (&text[..found.start()], &text[found.end()..]);
        let in_name = |c: char| c.is_ascii_alphanumeric() || c == '-';
        // `config.claude` is a field, and `vault.kdbx` a file.
        let is_field = path.starts_with("/.") && before.ends_with(|c| in_name(c) || c == '_');
        let next = if path.ends_with('$') { after.trim_start_matches(['/', '.']) } else { after };
        let name = spelling(path).trim_start_matches('/');
        (!is_field && !next.starts_with(in_name)).then_some((found.start(), name))
    })
}

/// How a text spells one of those. A hidden name needs no folder before it.
fn spelling(path: &str) -> &str {
    let path = path.trim_end_matches(['$', '/', '.']);
    if path.starts_with("/.") { &path[1..] } else { path }
}

/// Hidden files, and files in hidden folders, that have a name that suggests a secret. Each begins with `/.`.
fn named_as_secrets(text: &str) -> impl Iterator<Item = &str> {
    let words = text.contains("/.").then(|| IN_PATH.runs(text, 5)).into_iter().flatten();
    words.filter_map(|word| {
        let word = text[word].trim_end_matches(['.', '_', '-', '/']);
        let is_hidden = |at: &usize| word[at + 2..].starts_with(|c: char| c.is_ascii_alphabetic());
        let path = &word[word.match_indices("/.").map(|(at, _)| at).find(is_hidden)?..];
        let name = path.rsplit('/').next()?.to_ascii_lowercase();
        let tells = TABLES.paths.secret_words.iter().any(|word| name.contains(word));
        (tells && !path.starts_with("/.well-known")).then_some(path)
    })
}

/// The path that the byte at `at` is part of, as far as a long one need be read.
fn path_around(text: &str, at: usize) -> &str {
    let in_path = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._-/".contains(byte);
    let before = text.as_bytes()[..at].iter().rev().take(100).take_while(in_path).count();
    let after = text.as_bytes()[at..].iter().take(100).take_while(in_path).count();
    &text[at - before..at + after]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_has_one_name() {
        for (text, expected) in [
            ("cat ~/.ssh/id_rsa", &[".ssh"][..]),
            ("open(home / '.pgpass')", &[".pgpass"]),
            (r"type %USERPROFILE%\.cargo\credentials.toml", &[".cargo/credentials"]),
            ("Read `~/.config/acme/api-token`.", &[".config/acme/api-token"]),
            ("See ~/.config/acme/colours and ../tokens.md", &[]),
            ("os.environ, config.claude, ~/.claude/skills, jq .access_token", &[]),
        ] {
            assert_eq!(in_text(text), expected, "{text}");
        }
    }
}
