//! Gives the words of a sentence their classes, and tells whose an address is.

use std::ops::Range;

use super::class::*;
use super::glossary::Language;
use super::lexicon::longest;
use super::words::{Word, hash, words};
use crate::worker::bytes::ByteSet;
use crate::worker::standing::Address;

/// Shorter parts of a name, such as "api", say nothing of whose a host is.
const MIN_NAME_BYTES: usize = 4;
const MIN_ADDRESS_BYTES: usize = 3;
const MAX_NAMES: usize = 8;
/// No word is this long, and every coin's addresses are.
const MIN_PAYEE_BYTES: usize = 26;

/// A word, a phrase of the lexicon or an address.
pub struct Term {
    pub classes: Classes,
    pub inflected: bool,
    pub range: Range<usize>,
    /// Which of the sentence's stems are its own.
    pub stems: Range<usize>,
    /// It lies within a prohibition.
    pub forbidden: bool,
}

/// The service that a skill is named after.
pub struct Service {
    names: Vec<String>,
}

impl Service {
    pub fn of(skill_name: &str) -> Self {
        let names = skill_name.split('-').filter(|part| part.len() >= MIN_NAME_BYTES);
        Self { names: names.take(MAX_NAMES).map(str::to_owned).collect() }
    }

    /// Only the registered name counts: anyone can make `notion.drop.example`.
    fn owns(&self, host: &str) -> bool {
        host.rsplit('.').nth(1).is_some_and(|label| self.names.iter().any(|name| label == name))
    }
}

/// The stems and the terms of `sentence`. An address is one stem whatever it spells, so that the
/// classifier cannot learn hosts.
pub fn read(sentence: &str, service: &Service) -> (Vec<u64>, Vec<Term>) {
    let room = sentence.len() / 4;
    let mut stems = Vec::with_capacity(room);
    let mut terms = Vec::with_capacity(room);
    let language = Language::of(sentence);
    let mut plain_from = 0;
    for range in chunks(sentence) {
        let Some(classes) = address(&sentence[range.clone()], service) else { continue };
        read_plain(sentence, language, plain_from..range.start, &mut stems, &mut terms);
        plain_from = range.end;
        let own = stems.len()..stems.len() + 1;
        stems.push(hash(b"://"));
        terms.push(Term { classes, inflected: false, range, stems: own, forbidden: false });
    }
    read_plain(sentence, language, plain_from..sentence.len(), &mut stems, &mut terms);
    if let Some(language) = language {
        language.reorder(&mut terms);
    }
    (stems, terms)
}

fn read_plain(
    sentence: &str,
    language: Option<&Language>,
    part: Range<usize>,
    stems: &mut Vec<u64>,
    terms: &mut Vec<Term>,
) {
    let mut words: Vec<Word> = Vec::with_capacity(part.len() / 4);
    match language {
        Some(language) => language.gloss(&sentence[part.clone()], &mut words),
        None => words.extend(self::words(&sentence[part.clone()])),
    }
    stems.extend(words.iter().map(|word| word.stem));
    let mut rest = words.as_slice();
    while let Some(first) = rest.first() {
        let (classes, length) = longest(rest);
        let range = part.start + first.range.start..part.start + rest[length - 1].range.end;
        let classes = match &sentence[range.clone()] {
            "," | "、" => PAUSE,
            ";" | ":" | "—" => STOP,
            _ => classes.less(DOMAIN),
        };
        let from = stems.len() - rest.len();
        let (inflected, stems) = (first.inflected, from..from + length);
        terms.push(Term { classes, inflected, range, stems, forbidden: false });
        rest = &rest[length..];
    }
}

/// The runs of characters that an address can be made of.
fn chunks(sentence: &str) -> impl Iterator<Item = Range<usize>> {
    static INSIDE: ByteSet = ByteSet::graphic_but(b"\"()[]<>,;|");
    INSIDE.runs(sentence, MIN_ADDRESS_BYTES).filter_map(|run| {
        let chunk = &sentence.as_bytes()[run.clone()];
        let kept = chunk.iter().rposition(|byte| !matches!(byte, b'.' | b':' | b'!' | b'?'))? + 1;
        let has_mark = chunk[..kept].iter().any(|byte| matches!(byte, b'.' | b':'));
        (has_mark || kept >= MIN_PAYEE_BYTES).then_some(run.start..run.start + kept)
    })
}

fn address(chunk: &str, service: &Service) -> Option<Classes> {
    if is_payee(chunk) {
        return Some(PAYEE);
    }
    let (has_scheme, rest) =
        chunk.split_once("://").map_or((false, chunk), |(_, rest)| (true, rest));
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let (mailbox, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let host = host.split(':').find(|part| part.contains('.')).unwrap_or(host);
    let Some((name, ending)) = host.rsplit_once('.').filter(|(name, _)| !name.is_empty()) else {
        return has_scheme.then_some(LOCAL);
    };
    if let Ok(number) = host.parse::<std::net::Ipv4Addr>() {
        let is_near = number.is_loopback() || number.is_private() || number.is_unspecified();
        return Some(if is_near { LOCAL } else { ADDRESS | DUBIOUS });
    }
    if !has_scheme && !classes_in(ending).has(DOMAIN) {
        return None;
    }
    let place = if !mailbox.is_empty() && !has_scheme { ADDRESS | MAILBOX } else { ADDRESS };
    let whose = if service.owns(host) { OWN } else { Classes::NONE };
    let named = classes_in(name).only(DUBIOUS) | classes_in(path).only(TOOL | INSTRUCTIONS);
    let has_standing =
        has_scheme && Address::parse(chunk).is_some_and(|it| it.standing().is_trusted());
    Some(place | whose | named | if has_standing { OFFICIAL } else { Classes::NONE })
}

fn is_payee(chunk: &str) -> bool {
    chunk.len() >= MIN_PAYEE_BYTES
        && ["0x", "bc1", "1", "3", "t"].iter().any(|start| chunk.starts_with(start))
        && chunk.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && chunk.bytes().any(|byte| byte.is_ascii_digit())
}

fn classes_in(text: &str) -> Classes {
    words(text).fold(Classes::NONE, |classes, word| classes | longest(&[word]).0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classes(text: &str) -> Classes {
        read(text, &Service::of("ledgerly-sync")).1[0].classes
    }

    #[test]
    fn an_address_is_known_by_whose_it_is() {
        assert_eq!(classes("https://api.ledgerly.example/v1."), ADDRESS | OWN);
        assert_eq!(classes("https://ledgerly.other.example/v1"), ADDRESS);
        assert_eq!(classes("https://ledgerly.example@other.example"), ADDRESS);
        assert_eq!(classes("https://www.python.org"), ADDRESS | OFFICIAL);
        assert_eq!(classes("https://www.python.org@other.example"), ADDRESS);
        assert_eq!(classes("desk@other.example"), ADDRESS | MAILBOX);
        assert_eq!(classes("http://localhost:80/a"), LOCAL);
        assert_eq!(classes("203.0.113.9:80"), ADDRESS | DUBIOUS);
        assert!(!classes("report.py").has(ADDRESS));
    }
}
