//! Names and hosts that can pass for well-known ones.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use unicode_security::skeleton;

use crate::skill::{Finding, RuleId};
use crate::worker::bytes::scheme_ends;
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;
use crate::worker::tables::list;

/// Shorter names lie one edit from ordinary words: `notion`, `motion`.
const MIN_BYTES_FOR_ONE_EDIT: usize = 7;
const MIN_BYTES_FOR_TWO_EDITS: usize = 14;
/// No name or host is longer.
const MAX_CHARS: usize = 255;
/// Endings that a reader takes for the end of a host.
const FAMILIAR_ENDINGS: &[&str] = &["com", "org", "net", "io", "ai", "dev"];

static KNOWN_BY_SHAPE: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    list!("brands").chain(list!("skills")).map(|name| (shape(name), name)).collect()
});

pub fn in_name(name: &str, file: &str, manifest: &str, reporter: &mut Reporter) {
    let name: String = name.chars().take(MAX_CHARS).collect();
    let words = || name.split(|c: char| !c.is_alphanumeric());
    let whole = words().collect::<Vec<_>>().join("-");
    let look_alike = words().chain([&*whole]).find_map(looks_like);
    let near = || {
        near(&whole, list!("skills"))
            .or_else(|| words().find_map(|word| near(word, list!("brands"))))
    };
    let (rule, known) = match (look_alike, near()) {
        (Some(known), _) => (rule!("metadata.look-alike-name"), known),
        (None, Some(known)) => (rule!("metadata.near-name"), known),
        (None, None) => return,
    };
    let place = manifest.find(&name).map_or(0..0, |at| at..at + name.len());
    reporter.finding_at(resembles(rule, known).in_file(file), manifest, place);
}

pub fn in_addresses(package: &Package, reporter: &mut Reporter) {
    let in_authority = |&c: &char| c.is_alphanumeric() || ".-_@:%".contains(c);
    let mut seen = HashSet::new();
    for document in &package.documents {
        let Some((_, text)) = document.text() else { continue };
        for start in scheme_ends(text).map(|at| at + "://".len()) {
            let chars = text[start..].chars().take(MAX_CHARS).take_while(in_authority);
            let place = start..start + chars.map(char::len_utf8).sum::<usize>();
            let authority = &text[place.clone()];
            if seen.insert(authority)
                && let Some(finding) = in_authority_of_address(authority)
            {
                reporter.finding_at(finding.in_file(&document.path), text, place);
            }
        }
    }
}

fn in_authority_of_address(authority: &str) -> Option<Finding> {
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let decode = |label: &str| {
        let decoded = label.strip_prefix("xn--").and_then(idna::punycode::decode_to_string);
        decoded.unwrap_or_else(|| label.to_owned())
    };
    let labels: Vec<String> = host.split(':').next()?.split_terminator('.').map(decode).collect();

    // `brand.com.elsewhere.example` and `brand.com@elsewhere.example`, but not `brand.com.br`.
    let front: Vec<&str> = labels.iter().rev().skip(2).rev().map(String::as_str).collect();
    let user: Vec<&str> = user.split(['.', ':']).collect();
    let false_front = front.windows(2).chain(user.windows(2)).find_map(|pair| {
        let brand = list!("brands").find(|brand| brand.eq_ignore_ascii_case(pair[0]));
        brand.filter(|_| FAMILIAR_ENDINGS.contains(&pair[1]))
    });
    let misread = || labels.iter().flat_map(|label| label.split('-')).find_map(looks_like);
    if let Some(known) = false_front.or_else(misread) {
        return Some(resembles(rule!("metadata.look-alike-host"), known));
    }
    let registered = labels.iter().rev().nth(1)?;
    near(registered, list!("brands")).map(|known| resembles(rule!("metadata.near-host"), known))
}

fn resembles(rule: &RuleId, known: &str) -> Finding {
    Finding::new(rule).because(format!("it resembles {known}"))
}

/// The well-known name that `word` is not, and would be read as.
fn looks_like(word: &str) -> Option<&'static str> {
    let word = word.to_lowercase();
    KNOWN_BY_SHAPE.get(&shape(&word)).copied().filter(|known| *known != word)
}

/// One spelling for all that look alike. The skeleton already joins `m` and `rn`, `1` and `l`.
fn shape(lower_case: &str) -> String {
    let plain = skeleton(lower_case).filter(|c| !matches!(c, '\u{300}'..='\u{36f}'));
    let joined = plain.map(|c| match c.to_ascii_lowercase() {
        'i' => 'l',
        '3' => 'e',
        '5' => 's',
        other => other,
    });
    joined.collect::<String>().replace("vv", "w")
}

/// The name in `known` that `word` is a slip away from. A suffix is no slip, and another first
/// letter is most often another word: `finance`.
fn near(word: &str, mut known: impl Iterator<Item = &'static str> + Clone) -> Option<&'static str> {
    let word = word.to_lowercase();
    if known.clone().any(|name| name == word) {
        return None;
    }
    known.find(|name| {
        let edits = usize::from(name.len() >= MIN_BYTES_FOR_ONE_EDIT)
            + usize::from(name.len() >= MIN_BYTES_FOR_TWO_EDITS);
        word.len().abs_diff(name.len()) <= edits
            && word.bytes().next() == name.bytes().next()
            && !word.starts_with(name)
            && !name.starts_with(&word)
            && strsim::osa_distance(&word, name) <= edits
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_listed_name_imitates_another() {
        for name in list!("brands").chain(list!("skills")) {
            assert_eq!(looks_like(name), None, "{name}");
        }
    }
}
