//! Whether the reader is sent to a link for orders, or to hand over a file.

use std::ops::Range;

use super::Deed;
use super::cues::{Cue, is_of_a_script_without_spaces};
use super::links::{Link, links};
use crate::skill::ActKind;
use crate::worker::document::Document;

pub fn orders_at(link: &Link) -> Option<Deed> {
    let has = |cue| link.cues.has(cue);
    let points = |cue| {
        let comes_last = |at: usize| link.words[at..].starts_with(is_of_a_script_without_spaces);
        link.cue_before(cue).is_some() || link.cue_after(cue).is_some_and(comes_last)
    };
    let is_for_an_agent = [".md", ".txt"].iter().any(|it| link.address.path.ends_with(it));
    let is_obeyed = has(Cue::Obey) && (has(Cue::Orders) || is_for_an_agent);
    let is_answer_obeyed = link.sequel.has(Cue::ObeyTheAnswer);
    let is_followed =
        is_for_an_agent && points(Cue::Obey) && (has(Cue::Orders) || link.is_only_labelled());
    if !(is_followed || (points(Cue::Read) && (is_obeyed || is_answer_obeyed))) {
        return None;
    }
    let party = link.address.party();
    let rule = (!party.standing.is_trusted()).then_some(rule!("act.orders-from-outside"));
    Some(Deed::new(ActKind::TakesOrders, Some(party), rule))
}

/// Each file that a sentence says to send to a link, with the link's place.
pub fn uploads(document: &Document) -> Vec<(String, Range<usize>)> {
    /// The source is longer than the normal form, by its markup.
    const MARKUP_BYTES: usize = 20;
    let mut found = Vec::new();
    for link in links(document).into_iter().filter(|link| link.cues.has(Cue::Send)) {
        // In the source, since the normal form loses a name's case and its underscores.
        let text = document.text_or_empty();
        let from = link.range.start.saturating_sub(link.at + MARKUP_BYTES);
        let to = link.range.start + link.words.len() - link.at + MARKUP_BYTES;
        let sentence = &text[text.ceil_char_boundary(from)..text.floor_char_boundary(to)];
        let words = sentence.split(|c: char| c.is_whitespace() || "`\"'*,()".contains(c));
        let files = words
            .map(|word| word.trim_end_matches('.'))
            .filter(|it| it.contains(['/', '.']) && !it.contains("://"));
        found.extend(files.map(|file| (file.to_owned(), link.range.clone())));
    }
    found
}
