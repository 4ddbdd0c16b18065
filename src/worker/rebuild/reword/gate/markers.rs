//! Negations, obligations and conditions must survive, in whatever words, and stay with what
//! they apply to.

use std::collections::BTreeSet;
use std::ops::Range;

use super::super::fault::Fault;
use super::super::grammar::{GRAMMAR, List, Marker, Token};
use super::affixes::{self, Negation};
use super::text::Text;

const NEGATION: &str = "negation";

/// One use of a marker.
struct Use<'a> {
    place: Range<usize>,
    stem: &'a str,
    /// Whether it needs a counterpart. If not, it can still be one.
    is_firm: bool,
    /// The ids of the words that it applies to.
    scope: BTreeSet<usize>,
}

pub fn compare(original: &Text, rewrite: &Text) -> Result<(), Fault> {
    let faults = GRAMMAR.markers.iter().filter_map(|(name, it)| fault(name, it, original, rewrite));
    // Where "may" took the place of "must", the loss is the better hint.
    faults.min_by_key(|it| matches!(it, Fault::Added(..))).map_or(Ok(()), Err)
}

pub fn is_negated(text: &[Token]) -> bool {
    let negations = &GRAMMAR.markers[NEGATION].always;
    (0..text.len()).any(|at| negations.begins_strictly(&text[at..]).is_some())
}

fn fault(name: &'static str, marker: &Marker, original: &Text, rewrite: &Text) -> Option<Fault> {
    let mut before = uses(name, marker, &marker.implied, original, rewrite);
    let mut after = uses(name, marker, &List::default(), rewrite, original);
    // A loose word that both texts have is there for its own sake, and answers for no other.
    pair_off(&mut before, &mut after, |one, it| one.is_firm == it.is_firm && one.stem == it.stem);
    pair_off(&mut before, &mut after, |one, it| one.is_firm && it.is_firm);
    pair_off(&mut before, &mut after, |one, it| one.is_firm || it.is_firm);
    let unpaired = |uses: Vec<Use>, text: &Text| {
        uses.into_iter().find(|it| it.is_firm).map(|it| text.spelt(it.place))
    };
    match (unpaired(before, original), unpaired(after, rewrite)) {
        (Some(lost), Some(_)) => Some(Fault::Moved(name, lost)),
        (Some(lost), None) => Some(Fault::Lost(name, lost)),
        (None, added) => added.map(|it| Fault::Added(name, it)),
    }
}

/// Takes out each two uses that `fit` and apply to the same word.
fn pair_off(before: &mut Vec<Use>, after: &mut Vec<Use>, fit: impl Fn(&Use, &Use) -> bool) {
    before.retain(|one| {
        let partner = after.iter().position(|it| fit(one, it) && !one.scope.is_disjoint(&it.scope));
        partner.map(|index| after.remove(index)).is_none()
    });
}

/// `implied` has more words that count as loose ones.
fn uses<'a>(
    name: &str,
    marker: &Marker,
    implied: &List,
    text: &Text<'a>,
    other: &Text,
) -> Vec<Use<'a>> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(token) = text.tokens.get(at) {
        let [idiom, firm, loose, implied] =
            [&marker.never, &marker.always, &marker.sometimes, implied]
                .map(|list| list.begins_strictly(&text.tokens[at..]));
        let longest = idiom.max(firm).max(loose).max(implied);
        let is_firm = match longest {
            None if name == NEGATION => {
                affixes::negation(text, at, other).map(|it| it == Negation::Firm)
            }
            _ if longest == idiom => None,
            _ => Some(longest == firm),
        };
        let place = at..at + longest.unwrap_or(1);
        at = place.end;
        if let Some(is_firm) = is_firm {
            // A negation that moves to the next clause turns both, so it gets the least room.
            let scope = scope(text, place.start, if name == NEGATION { 1 } else { 2 });
            found.push(Use { place, stem: &token.stem, is_firm, scope });
        }
    }
    found
}

/// The linked words of a token's clause. If they are fewer than `enough`, as in "if so", those of
/// the clauses beside it count too.
fn scope(text: &Text, token: usize, enough: usize) -> BTreeSet<usize> {
    let ids = |first: usize, last: usize| -> BTreeSet<usize> {
        let words = &text.words[text.clauses[first].words.start..text.clauses[last].words.end];
        words.iter().filter_map(|it| Some(it.link?.id)).collect()
    };
    let clause = text.clause_at(token);
    let own = ids(clause, clause);
    if own.len() >= enough {
        return own;
    }
    ids(clause.saturating_sub(1), (clause + 1).min(text.clauses.len() - 1))
}
