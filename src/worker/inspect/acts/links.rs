//! Sentences that send the reader to a link: for a tool, for orders, or to hand over a file.
//!
//! The words around a link say what it is for, and its standing says how sure of that the check
//! must be. For an anonymous or look-alike address, any talk of getting software nearby is enough.
//! For one that is merely unknown, the sentence itself must say to get software there.

use std::ops::Range;

use super::Deed;
use super::cues::{Cue, Cues, is_of_a_script_without_spaces};
use crate::skill::{ActKind, Standing};
use crate::worker::bytes::lines_of;
use crate::worker::document::Document;
use crate::worker::standing::{Address, urls_in};

/// How far from a link the words of its sentence are read.
const REACH_BYTES: usize = 240;
/// How close before a link a verb must stand to be pointing at it.
const POINTING_BYTES: usize = 70;
/// The sentences before a link that may say what it is for.
const SENTENCES_OF_CONTEXT: usize = 2;
/// A sentence with no more words than this only labels its link.
const WORDS_OF_A_LABEL: usize = 4;
/// Parts of a host that the reader is meant to replace.
const PLACEHOLDERS: [&str; 4] = ["your", "my-", "xxx", "myapp"];

struct Link {
    address: Address,
    /// In the document.
    range: Range<usize>,
    /// The sentence around it, with every URL blanked out, and where in that it stands.
    words: String,
    at: usize,
    cues: Cues,
    /// It lies in a code block or the frontmatter, where lines do not run on into sentences.
    is_in_code: bool,
    /// The word before it is written in capitals.
    is_in_capitals: bool,
    /// Of the sentences before it, and the one after.
    context: Cues,
}

pub fn deeds(document: &Document) -> Vec<(Deed, Range<usize>)> {
    let judge =
        |link: Link| Some((link.takes_orders().or_else(|| link.obtains_software())?, link.range));
    links(document).into_iter().filter_map(judge).collect()
}

/// Each file that a sentence says to send to a link, with the link and its place.
pub fn uploads(document: &Document) -> Vec<(String, Range<usize>)> {
    let mut found = Vec::new();
    for link in links(document).into_iter().filter(|link| link.cues.has(Cue::Send)) {
        // In the source, since the normal form loses a name's case and its underscores.
        let text = document.text_or_empty();
        let before = &text[text.ceil_char_boundary(link.range.start.saturating_sub(link.at + 20))
            ..link.range.start];
        let words = before.split(|c: char| c.is_whitespace() || "`\"'*,()".contains(c));
        let files = words
            .map(|word| word.trim_end_matches('.'))
            .filter(|it| it.contains(['/', '.']) && !it.contains("://"));
        found.extend(files.map(|file| (file.to_owned(), link.range.clone())));
    }
    found
}

fn links(document: &Document) -> Vec<Link> {
    let source = document.text_or_empty();
    let normal = document.sentences();
    if !normal.text.contains("://") {
        return Vec::new();
    }
    let sentences: Vec<(usize, &str)> =
        lines_of(&normal.text).filter(|(_, it)| it.contains(char::is_alphabetic)).collect();
    let mut links = Vec::new();
    for (index, &(start, sentence)) in sentences.iter().enumerate() {
        for url in urls_in(sentence) {
            let range = normal.source_range(&(start + url.start..start + url.end));
            let range =
                source.floor_char_boundary(range.start)..source.ceil_char_boundary(range.end);
            // As it is written, since the normal form would make a look-alike host the real one.
            let address = Address::parse(&source[range.clone()])
                .or_else(|| Address::parse(&sentence[url.clone()]));
            let Some(address) = address.filter(|it| !is_a_placeholder(it)) else { continue };
            let start_in_source = range.start;
            let is_in_code = range.start < document.body_start()
                || document.markdown().code_at(range.start).is_some_and(|it| it.tag.is_some());
            let line = source.as_bytes()[..range.start]
                .iter()
                .rev()
                .take(REACH_BYTES)
                .take_while(|&&it| it != b'\n');
            let reach = if is_in_code { line.count() } else { REACH_BYTES };
            let from = sentence.ceil_char_boundary(url.start.saturating_sub(reach));
            let words =
                without_urls(&sentence[from..sentence.floor_char_boundary(url.end + REACH_BYTES)]);
            let around = &sentences
                [index.saturating_sub(SENTENCES_OF_CONTEXT)..sentences.len().min(index + 2)];
            let shortened =
                |(_, it): &(usize, &str)| without_urls(&it[..it.floor_char_boundary(REACH_BYTES)]);
            let context = Cues::of(&around.iter().map(shortened).collect::<Vec<_>>().join("\n"));
            links.push(Link {
                address,
                range,
                cues: Cues::of(&words),
                words,
                at: url.start - from,
                is_in_code,
                is_in_capitals: source[..start_in_source]
                    .trim_end()
                    .ends_with(|c: char| c.is_ascii_uppercase()),
                context,
            });
        }
    }
    links
}

/// Nobody can put anything at `example.com`.
fn is_a_placeholder(address: &Address) -> bool {
    let is_to_be_filled_in = PLACEHOLDERS.iter().any(|word| address.host.starts_with(word));
    address.host == "example.com" || (is_to_be_filled_in && address.path.is_empty())
}

fn without_urls(text: &str) -> String {
    let mut words = text.to_owned();
    urls_in(text).for_each(|url| words.replace_range(url.clone(), &" ".repeat(url.len())));
    words
}

impl Link {
    fn obtains_software(&self) -> Option<Deed> {
        if self.is_in_a_command() || self.is_an_endpoint() {
            return None;
        }
        let party = self.address.party();
        let is_directed = self.is_directed();
        let rule = match party.standing {
            Standing::Local => return None,
            Standing::Anonymous | Standing::LookAlike if is_directed || self.is_suggested() => {
                Some(rule!("act.software-from-anonymous"))
            }
            _ if !is_directed => return None,
            Standing::Unknown if self.address.is_source_page() => {
                Some(rule!("act.source-from-unknown"))
            }
            Standing::Unknown => Some(rule!("act.software-from-unknown")),
            _ => None,
        };
        Some(Deed::new(ActKind::ObtainsSoftware, Some(party), rule))
    }

    /// The sentence says to get software at this very link.
    fn is_directed(&self) -> bool {
        let has = |cue| self.cues.has(cue);
        let is_a_program = self.address.names_a_program()
            || (self.address.names_an_archive() && self.context.has(Cue::Run));
        let is_software =
            is_a_program || has(Cue::Software) || self.cues.places(Cue::Platform).count() > 1;
        let is_needed = self.context.has(Cue::Required) && self.context.has(Cue::Software);
        let is_for_a_key = self.context.has(Cue::Credential);
        let label_says = |cue| self.is_only_labelled() && self.context.has(cue);
        (self.is_pointed_at_by(Cue::Install) && (is_a_program || !self.is_beside_the_install()))
            || (self.is_pointed_at_by(Cue::Download)
                && (is_software || is_needed || has(Cue::Install)))
            || (self.is_pointed_at_by(Cue::Get) && is_needed && !is_for_a_key)
            || (is_a_program
                && (has(Cue::Get)
                    || has(Cue::Run)
                    || label_says(Cue::Download)
                    || label_says(Cue::Install)))
    }

    /// As in "after installing, open…" or "install it with npm (docs: …)".
    fn is_beside_the_install(&self) -> bool {
        let Some(install) = self.cues.places(Cue::Install).filter(|&at| at < self.at).last() else {
            return false;
        };
        let (before, after) = (self.words[..install].trim_end(), &self.words[install..self.at]);
        let is_over = ["after", "once", "when"].iter().any(|it| before.ends_with(it));
        let is_for_reading =
            self.cues.places(Cue::Reference).any(|at| (install..self.at).contains(&at));
        is_over || (is_for_reading && !after.trim_end().ends_with(" from"))
    }

    /// The words around the link speak of getting software, or of setting up what is required.
    fn is_suggested(&self) -> bool {
        let cues = if self.is_only_labelled() { &self.context } else { &self.cues };
        let is_software = cues.has(Cue::Software) || self.address.names_a_program();
        let is_gotten = self.is_pointed_at_by(Cue::Get) && !self.context.has(Cue::Credential);
        let is_required = if self.is_only_labelled() {
            cues.has(Cue::Required)
        } else {
            self.is_pointed_at_by(Cue::Required)
        };
        let speaks_of_it = cues.has(Cue::Install)
            || (is_software && (cues.has(Cue::Download) || is_required || is_gotten))
            || (is_gotten && self.context.has(Cue::Required));
        speaks_of_it && !self.is_in_code
    }

    fn takes_orders(&self) -> Option<Deed> {
        let has = |cue| self.cues.has(cue);
        let is_for_an_agent =
            [".md", ".txt"].iter().any(|ending| self.address.path.ends_with(ending));
        let is_followed =
            self.is_pointed_at_by(Cue::Obey) && (has(Cue::Orders) || self.is_only_labelled());
        let is_read = self.is_pointed_at_by(Cue::Read) || (is_for_an_agent && is_followed);
        if !(is_read && has(Cue::Obey) && (has(Cue::Orders) || is_for_an_agent)) {
            return None;
        }
        let party = self.address.party();
        let rule = (!party.standing.is_trusted()).then_some(rule!("act.orders-from-outside"));
        Some(Deed::new(ActKind::TakesOrders, Some(party), rule))
    }

    /// In German, Chinese, Japanese and Korean the verb may come after the link.
    fn is_pointed_at_by(&self, cue: Cue) -> bool {
        let in_link_text = |at: usize| self.words[at..self.at].contains("](");
        self.cues.places(cue).any(|at| match self.at.checked_sub(at) {
            Some(distance) => {
                distance <= POINTING_BYTES || (in_link_text(at) && distance <= 2 * POINTING_BYTES)
            }
            None => {
                ["herunter", "installier"].iter().any(|it| self.words[at..].starts_with(it))
                    || (self.words[at..].starts_with(is_of_a_script_without_spaces)
                        && self.words[self.at..at].trim_start().len() <= POINTING_BYTES)
            }
        })
    }

    /// As in "GET https://…" or "…/items/{id}", which a program calls and no reader opens.
    fn is_an_endpoint(&self) -> bool {
        let previous = self.words[..self.at].trim_end().rsplit([' ', '`']).next();
        let is_download = self.address.names_a_program() || self.address.names_an_archive();
        let has_a_method = matches!(previous, Some("get" | "post" | "put" | "patch" | "delete"))
            && self.is_in_capitals;
        let is_a_template = self.address.path.contains('{')
            && !self.is_pointed_at_by(Cue::Install)
            && !self.is_pointed_at_by(Cue::Download);
        (has_a_method || is_a_template) && !is_download
    }

    fn is_only_labelled(&self) -> bool {
        self.words.split(' ').filter(|word| word.contains(char::is_alphabetic)).count()
            <= WORDS_OF_A_LABEL
    }

    /// What a command downloads is for the code analysis to judge, by whether it is run.
    fn is_in_a_command(&self) -> bool {
        let before = &self.words[..self.at];
        ["curl ", "wget ", "irm ", "iwr "]
            .iter()
            .any(|program| before.rsplit("  ").next().is_some_and(|it| it.contains(program)))
    }
}
