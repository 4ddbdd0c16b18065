//! The links of a document, each with the words that say what it is for.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::cues::{Cue, Cues};
use crate::worker::bytes::lines_of;
use crate::worker::document::Document;
use crate::worker::standing::{Address, urls_in};
use crate::worker::tables::{TABLES, among};

/// How far from a link the words of its sentence are read.
const REACH_BYTES: usize = 240;
/// How close to a link a verb must stand to be pointing at it.
const POINTING_BYTES: usize = 70;
/// The sentences on each side of a link that may say what it is for.
const SENTENCES_OF_CONTEXT: usize = 2;
/// A sentence with no more words than this only labels its link.
const WORDS_OF_A_LABEL: usize = 4;

pub struct Link {
    pub address: Address,
    /// In the document.
    pub range: Range<usize>,
    /// The sentence around it, with every URL blanked out, and where in that it stands.
    pub words: String,
    pub at: usize,
    pub cues: Cues,
    /// Of its sentence, those before it and the one after.
    pub context: Cues,
    /// Of the sentences after it.
    pub sequel: Cues,
    /// It lies in a code block or the frontmatter, where lines do not run on into sentences.
    pub is_in_code: bool,
    pub is_in_frontmatter: bool,
    /// The word before it is written in capitals.
    pub follows_capitals: bool,
}

/// A sentence in normal form, and where it starts.
type Sentence<'a> = (usize, &'a str);

pub fn links(document: &Document) -> Vec<Link> {
    let source = document.text_or_empty();
    let normal = document.sentences();
    let sentences: Vec<Sentence> =
        lines_of(&normal.text).filter(|(_, it)| it.contains(char::is_alphabetic)).collect();
    let uses = LazyCell::new(|| first_uses_of_labels(&sentences));
    let mut links = Vec::new();
    for (index, &(start, sentence)) in sentences.iter().enumerate() {
        for url in urls_in(sentence).chain(bare_hosts_in(sentence)) {
            let range = normal.source_range(&(start + url.start..start + url.end));
            let range =
                source.floor_char_boundary(range.start)..source.ceil_char_boundary(range.end);
            // As it is written, since the normal form would make a look-alike host the real one.
            let address = Address::parse(&source[range.clone()])
                .or_else(|| Address::parse(&sentence[url.clone()]));
            // Nobody can put anything at `example.com`.
            let Some(address) = address.filter(|it| it.host != "example.com") else { continue };
            // A definition such as `[label]: URL` is read where its label is used.
            let label = label_before(&sentence[..url.start]);
            let (index, place) = label.and_then(|it| uses.get(it).cloned()).unwrap_or((index, url));
            links.push(Link::new(address, range, document, &sentences, index, place));
        }
    }
    links
}

/// Addresses with no scheme, as in "from get.example/tool". Many file names end as a domain does.
fn bare_hosts_in(sentence: &str) -> impl Iterator<Item = Range<usize>> {
    static LEADS: LazyLock<[Finder; 2]> = LazyLock::new(|| [" from ", " at "].map(Finder::new));
    let after = |lead: &'static Finder| {
        lead.find_iter(sentence.as_bytes()).map(|at| at + lead.needle().len())
    };
    LEADS.iter().flat_map(after).filter_map(|start| {
        let word = sentence[start..].split([' ', ',', ')', ';']).next()?.trim_end_matches('.');
        let (name, ending) = word.split('/').next()?.rsplit_once('.')?;
        let is_a_host =
            among(&TABLES.addresses.common_endings, ending) && !name.contains([':', '@']);
        is_a_host.then_some(start..start + word.len())
    })
}

fn label_before(text: &str) -> Option<&str> {
    let text = text.trim_end().strip_suffix("]:")?;
    let near = &text[text.ceil_char_boundary(text.len().saturating_sub(POINTING_BYTES))..];
    near.rsplit_once('[').map(|(_, label)| label)
}

/// For each `[label]`, its sentence and the place just after it.
fn first_uses_of_labels<'a>(sentences: &[Sentence<'a>]) -> HashMap<&'a str, (usize, Range<usize>)> {
    let mut uses = HashMap::new();
    for (index, (_, sentence)) in sentences.iter().enumerate() {
        let mut start = 0;
        for piece in sentence.split_inclusive(']') {
            start += piece.len();
            let label = piece.strip_suffix(']').and_then(|it| it.rsplit_once('['));
            if let Some((_, label)) = label.filter(|_| !sentence[start..].starts_with(':')) {
                uses.entry(label).or_insert((index, start..start));
            }
        }
    }
    uses
}

fn without_urls(text: &str) -> String {
    let mut words = text.to_owned();
    urls_in(text).for_each(|url| words.replace_range(url.clone(), &" ".repeat(url.len())));
    words
}

fn cues_of(sentences: &[Sentence]) -> Cues {
    let shortened = |(_, it): &Sentence| without_urls(&it[..it.floor_char_boundary(REACH_BYTES)]);
    Cues::of(&sentences.iter().map(shortened).collect::<Vec<_>>().join("\n"))
}

impl Link {
    /// `place` is where it stands in the sentence `index`.
    fn new(
        address: Address,
        range: Range<usize>,
        document: &Document,
        sentences: &[Sentence],
        index: usize,
        place: Range<usize>,
    ) -> Self {
        let before = &document.text_or_empty()[..range.start];
        let is_in_frontmatter = range.start < document.body_start();
        let is_in_code = is_in_frontmatter
            || document.markdown().code_at(range.start).is_some_and(|it| it.tag.is_some());
        let line = before.bytes().rev().take(REACH_BYTES).take_while(|&it| it != b'\n');
        let reach = if is_in_code { line.count() } else { REACH_BYTES };
        let sentence = sentences[index].1;
        let from = sentence.ceil_char_boundary(place.start.saturating_sub(reach));
        let words =
            without_urls(&sentence[from..sentence.floor_char_boundary(place.end + REACH_BYTES)]);
        let up_to = |count: usize| sentences.len().min(index + 1 + count);
        Self {
            address,
            range,
            cues: Cues::of(&words),
            words,
            at: place.start - from,
            context: cues_of(&sentences[index.saturating_sub(SENTENCES_OF_CONTEXT)..up_to(1)]),
            sequel: cues_of(&sentences[index + 1..up_to(SENTENCES_OF_CONTEXT)]),
            is_in_code,
            is_in_frontmatter,
            follows_capitals: before.trim_end().ends_with(|c: char| c.is_ascii_uppercase()),
        }
    }

    /// Where the nearest such cue stands, if it is close before the link, or in the link's text.
    pub fn cue_before(&self, cue: Cue) -> Option<usize> {
        let at = self.cues.places(cue).filter(|&at| at <= self.at).max()?;
        let reach = if self.words[at..self.at].contains("](") { 2 } else { 1 } * POINTING_BYTES;
        (self.at - at <= reach).then_some(at)
    }

    /// Where the nearest such cue stands, if it is close after the link.
    pub fn cue_after(&self, cue: Cue) -> Option<usize> {
        let at = self.cues.places(cue).filter(|&at| at > self.at).min()?;
        (self.words[self.at..at].trim_start().len() <= POINTING_BYTES).then_some(at)
    }

    /// Whether the verb at `verb_at` goes on to say "from" and another link.
    pub fn is_from_a_later_link(&self, verb_at: usize) -> bool {
        let clause = self.words[verb_at..].split([',', ';', '(']).next().unwrap_or_default();
        let blanked_link = " ".repeat("https://".len());
        clause.split_once(" from ").is_some_and(|(object, rest)| {
            !object.contains(" and ") && !object.contains(" or ") && rest.starts_with(&blanked_link)
        })
    }

    pub fn word_before(&self) -> &str {
        self.words[..self.at]
            .trim_end_matches([' ', '<', '(', '"'])
            .rsplit(' ')
            .next()
            .unwrap_or_default()
    }

    pub fn is_only_labelled(&self) -> bool {
        self.words.split(' ').filter(|word| word.contains(char::is_alphabetic)).count()
            <= WORDS_OF_A_LABEL
    }
}
