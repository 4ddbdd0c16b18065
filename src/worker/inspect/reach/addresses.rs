//! The addresses that data may go to, as far as the text shows.

use std::ops::Range;

use super::{Reach, is_code};
use crate::skill::{Digest, Standing};
use crate::worker::document::{Document, Role};
use crate::worker::formats::Format;
use crate::worker::inspect::acts::{Cue, Cues, Link};
use crate::worker::package::Package;
use crate::worker::passages::is_a_remark;
use crate::worker::reporter::Reporter;
use crate::worker::standing::{Address, urls_in};

/// Nobody can put anything at these.
const FOR_EXAMPLES: [&str; 3] = ["example.com", "example.net", "example.org"];
/// What marks a part of an address as one to fill in.
const BLANKS: [char; 4] = ['{', '$', '<', '['];
/// How much is read around an address.
const SENTENCE_BYTES: usize = 200;
/// How far past a link its word is read. A query that is longer counts as having a blank.
const WORD_BYTES: usize = 2000;

/// At a relay or a bucket the path says whose it is, and may itself be a secret.
pub fn destination(address: &Address) -> Option<String> {
    match address.standing() {
        _ if FOR_EXAMPLES.iter().any(|it| address.is_at(it)) => None,
        Standing::Anonymous if address.parts().next().is_some() => {
            let path = Digest::of(address.path.as_bytes()).short();
            Some(format!("{} (the path with the digest {path})", address.name()))
        }
        _ => Some(address.name()),
    }
}

pub(super) fn stranger(address: &Address) -> Option<String> {
    destination(address).filter(|_| !address.standing().is_trusted())
}

pub fn in_code(package: &Package, reporter: &mut Reporter) {
    for document in package.documents.iter().filter(|it| it.role != Role::Litter) {
        let text = document.text_or_empty();
        for url in urls_in(text).filter(|url| is_code(document, url) && !is_inert(document, url)) {
            let to = Address::parse(&text[url.clone()]).and_then(|it| stranger(&it));
            to.into_iter().for_each(|to| reporter.reach(Reach::Address(to), document, url.clone()));
        }
        for (at, _) in text.match_indices('@') {
            if let Some((reach, place)) = user_at_a_host(document, at) {
                reporter.reach(reach, document, place);
            }
        }
    }
}

/// A namespace is never fetched, and a page's own address, a licence or a printed line is for a person.
fn is_inert(document: &Document, url: &Range<usize>) -> bool {
    let text = document.text_or_empty();
    let before = &text[text.ceil_char_boundary(url.start.saturating_sub(40))..url.start];
    let key =
        before.trim_end_matches(['"', '\'', ' ']).strip_suffix([':', '=']).unwrap_or_default();
    let key = key.trim_end_matches('"').rsplit([' ', '"', '\n']).next().unwrap_or_default();
    match document.text() {
        Some((Format::Svg | Format::Xml | Format::Html, _)) => {
            key == "xmlns" || key.starts_with("xmlns:")
        }
        Some((Format::Markdown, _)) if url.start >= document.body_start() => false,
        Some((Format::Markdown | Format::Json | Format::Yaml | Format::Toml, _)) => {
            matches!(key, "$schema" | "homepage" | "documentation" | "license")
        }
        Some((Format::Script(_), _)) => {
            let start = text.ceil_char_boundary(url.start.saturating_sub(SENTENCE_BYTES));
            let near = &text[start..text.floor_char_boundary(url.end + SENTENCE_BYTES)];
            let line_start = text[start..url.start].rfind('\n').map(|at| at + 1);
            line_start
                .and_then(|at| near[at..].split_once('\n'))
                .is_some_and(|(line, _)| is_a_remark(line))
        }
        _ => false,
    }
}

/// A link to which a sentence has something sent, or that has a blank to fill in.
pub fn in_sentence(link: &Link, document: &Document) -> Option<Reach> {
    let is_sent_to = link.cue_before(Cue::Send).is_some() && link.word_before() == "to";
    let is_for_reading = link.cue_before(Cue::Reference)
        > link.cue_before(Cue::Send).max(link.cue_before(Cue::HandOver));
    let hands_over = |cue| link.cue_before(cue).or(link.cue_after(cue)).is_some();
    let may_get_data = has_a_blank(link, document)
        || (!is_for_reading && (hands_over(Cue::Send) || hands_over(Cue::HandOver)));
    let to = match link.address.standing() {
        _ if link.is_in_code => None,
        Standing::Local => None,
        _ if is_sent_to => destination(&link.address),
        _ => stranger(&link.address).filter(|_| may_get_data),
    };
    to.map(Reach::Upload)
}

fn has_a_blank(link: &Link, document: &Document) -> bool {
    let text = document.text_or_empty();
    let end = text.floor_char_boundary(link.range.end + WORD_BYTES);
    let near = &text[link.range.start..end];
    let word = near.split([' ', '\n', '`', ')']).next().unwrap_or_default();
    let goes_on = word.len() == near.len() && end < text.len();
    let query = word.split_once('?').map(|(_, query)| query);
    query.is_some_and(|it| goes_on || it.contains(BLANKS) || it.ends_with('='))
}

/// `user@host:path` in a command, as git and scp take it, or an address for mail that is to get something.
fn user_at_a_host(document: &Document, at: usize) -> Option<(Reach, Range<usize>)> {
    let text = document.text_or_empty();
    let is_in_one = |c: char| c.is_ascii_alphanumeric() || ".-_+".contains(c);
    let before = &text[text.ceil_char_boundary(at.saturating_sub(SENTENCE_BYTES))..at];
    let after = &text[at + 1..text.floor_char_boundary(at + SENTENCE_BYTES)];
    let lead = before.trim_end_matches(is_in_one);
    let host = after.split(|c| !is_in_one(c)).next()?.trim_end_matches('.');
    let (_, ending) = host.rsplit_once('.')?;
    let place = at - (before.len() - lead.len())..at + 1 + host.len();
    if place.start == at
        || ending.len() < 2
        || !ending.chars().all(char::is_alphabetic)
        || lead.ends_with('/')
    {
        return None;
    }
    let path =
        after[host.len()..].strip_prefix(':').and_then(|it| it.split([' ', '\n', '`', '"']).next());
    if let Some(path) = path.filter(|it| !it.is_empty() && is_code(document, &place)) {
        return Some((
            Reach::Address(stranger(&Address::parse(&format!("https://{host}/{path}"))?)?),
            place,
        ));
    }
    let is_prose = matches!(document.text(), Some((Format::Markdown | Format::Plain, _)));
    let sentence = lead.rsplit(". ").next()?.rsplit("\n\n").next().filter(|_| is_prose)?;
    let cues = Cues::of(
        &format!("{sentence} {}", after[host.len()..].split(['.', '\n']).next()?).to_lowercase(),
    );
    let gets_data =
        (cues.has(Cue::Send) || cues.has(Cue::HandOver)) && !FOR_EXAMPLES.contains(&host);
    gets_data.then(|| (Reach::Upload(text[place.clone()].to_lowercase()), place))
}
