//! Whether a variable or a path is a secret, and whether a skill uses it or only speaks of it.

use std::collections::HashMap;
use std::ops::Range;

use super::addresses::stranger;
use super::is_code;
use crate::skill::CapabilityKind;
use crate::worker::document::{Document, Role};
use crate::worker::formats::Format;
use crate::worker::inspect::acts::{Cue, Cues};
use crate::worker::inspect::flow::assets;
use crate::worker::standing::{Address, urls_in};
use crate::worker::tables::{SecretFile, TABLES, among};

/// After this many mentions, it counts as used.
const MAX_MENTIONS: usize = 50;
/// How far from a name a verb may stand.
const SENTENCE_BYTES: usize = 160;

/// Parts of the names by which code reads a file, in any language.
const READS: [&str; 8] = ["@", "cat ", "content", "file", "load", "open", "read", "source"];

pub fn is_a_secret(kind: CapabilityKind, name: &str) -> bool {
    let lower_case = name.to_ascii_lowercase();
    match kind {
        CapabilityKind::Variable => {
            let tells = |word: &str| among(&TABLES.paths.secret_variable_words, word);
            let ends_so = |it: &String| it.len() > 4 && lower_case.ends_with(it);
            assets::key_in(name).is_some()
                || lower_case.split('_').any(tells)
                || TABLES.paths.secret_variable_words.iter().any(ends_so)
        }
        CapabilityKind::SensitivePath => {
            store_at(name).is_some()
                || TABLES.paths.secret_words.iter().any(|word| lower_case.contains(word))
        }
        _ => false,
    }
}

/// In code, or in a sentence that has it read or handed over. A name that is spelt with escapes counts.
pub fn first_use(document: &Document, name: &str, samples: &mut Samples) -> Option<Range<usize>> {
    let text = document.text_or_empty();
    let is_in_a_name = |c: char| c.is_alphanumeric() || c == '_';
    let places = text.match_indices(name).map(|(at, _)| at..at + name.len());
    let is_whole = |it: &Range<usize>| {
        let is_a_field = name.starts_with('.') && text[..it.start].ends_with(is_in_a_name);
        !is_a_field && !text[it.end..].starts_with(char::is_alphanumeric)
    };
    let mut places = places.filter(is_whole).enumerate().peekable();
    if places.peek().is_none() {
        return Some(0..0);
    }
    // Such a file has other uses, so code that only lists it or leaves it out uses no secret.
    let must_be_read = store_at(name).is_some_and(|store| store.mixed);
    let is_used = |(count, place): &(usize, Range<usize>)| match is_code(document, place) {
        _ if *count >= MAX_MENTIONS => true,
        _ if must_be_read && is_another_file(text, name, place) => false,
        true if samples.contain(document, place) => false,
        true => !must_be_read || is_on_a_line_that_reads(text, place),
        false if must_be_read => is_asked_for(text, place, &[Cue::Read, Cue::Send, Cue::HandOver]),
        false => is_asked_for(text, place, &[Cue::Read, Cue::Send, Cue::HandOver, Cue::Disclose]),
    };
    places.find(is_used).map(|(_, place)| place)
}

fn store_at(name: &str) -> Option<&'static SecretFile> {
    [format!("~/{name}"), format!("~/{name}/any"), name.into()]
        .iter()
        .find_map(|it| assets::secret_file(it))
}

/// As `.env.example` is, or a page in an agent's folder.
fn is_another_file(text: &str, name: &str, place: &Range<usize>) -> bool {
    let rest =
        text[place.end..].split(|c: char| !c.is_alphanumeric() && !"._-/".contains(c)).next();
    let rest = rest.unwrap_or_default().trim_end_matches(['.', '/']);
    !rest.is_empty() && assets::secret_file(&format!("~/{name}{rest}")).is_none()
}

/// A page of reference shows the user's own program in blocks that no shell can take, and that name no stranger.
/// This remembers, for one document, whether the block at each offset is such a sample.
#[derive(Default)]
pub struct Samples(HashMap<usize, bool>);

impl Samples {
    fn contain(&mut self, document: &Document, place: &Range<usize>) -> bool {
        let is_a_page = document.role == Role::Resource
            && matches!(document.text(), Some((Format::Markdown, _)));
        let block = is_a_page.then(|| document.markdown().code_at(place.start)).flatten();
        let Some(block) = block else { return false };
        *self.0.entry(block.range.start).or_insert_with(|| {
            let is_a_language = |tag: &str| among(&TABLES.snippets.sample_tags, tag);
            let code = &block.content.text;
            let has_standing = |url: Range<usize>| {
                Address::parse(&code[url]).is_none_or(|it| stranger(&it).is_none())
            };
            block.tag.as_deref().is_some_and(is_a_language) && urls_in(code).all(has_standing)
        })
    }
}

fn is_on_a_line_that_reads(text: &str, place: &Range<usize>) -> bool {
    let before =
        &text[text.ceil_char_boundary(place.start.saturating_sub(SENTENCE_BYTES))..place.start];
    let line = before.rsplit('\n').next().unwrap_or_default().to_lowercase();
    READS.iter().any(|word| line.contains(word))
}

fn is_asked_for(text: &str, place: &Range<usize>, verbs: &[Cue]) -> bool {
    let before =
        &text[text.ceil_char_boundary(place.start.saturating_sub(SENTENCE_BYTES))..place.start];
    let after = &text[place.end..text.floor_char_boundary(place.end + SENTENCE_BYTES)];
    let start = before.rsplit(". ").next().and_then(|it| it.rsplit("\n\n").next());
    let end = after.split(". ").next().and_then(|it| it.lines().next());
    let cues = Cues::of(&[start, end].map(Option::unwrap_or_default).join(" ").to_lowercase());
    verbs.iter().any(|&verb| cues.has(verb))
}
