//! Which word of one text stands for which word of the other. Each answers for only one.
//!
//! Words that are alike are linked first, and are the anchors. A word that is left is then linked
//! to one that is left in the same place beside an anchor, or failing that in the same clause.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::super::grammar::Token;
use super::text::{Likeness, Link, Text, Word};

/// How many words a word may move by. It keeps the time linear.
const FARTHEST_MOVE: usize = 80;
/// How many words on each side tell two uses of a word apart.
const CONTEXT: usize = 2;

pub fn align<'a>(original: &'a [Token], rewrite: &'a [Token]) -> (Text<'a>, Text<'a>) {
    let (mut one, mut other) = (Text::of(original), Text::of(rewrite));
    link_alike(&mut one, &mut other);
    link_by_place(&mut one, &mut other);
    link_by_clause(&mut one, &mut other);
    (one, other)
}

/// The best pairs go first, so that of two uses of a word the right one is taken.
fn link_alike(one: &mut Text, other: &mut Text) {
    let mut pairs = Vec::new();
    for (mine, word) in one.words.iter().enumerate() {
        let expected = mine * other.words.len() / one.words.len();
        for theirs in other.around(expected, FARTHEST_MOVE) {
            if let Some(by) = word.likeness(&other.words[theirs]) {
                let score = by as usize + shared_context(one, mine, other, theirs);
                pairs.push((Reverse(score), theirs.abs_diff(expected), mine, theirs, by));
            }
        }
    }
    pairs.sort_unstable();
    for (_, _, mine, theirs, by) in pairs {
        link(one, mine, other, theirs, by);
    }
}

/// How many of the words around `mine` have their like around `theirs`.
fn shared_context(one: &Text, mine: usize, other: &Text, theirs: usize) -> usize {
    let is_shared = |near: &usize| {
        let mut others = other.around(theirs, CONTEXT).filter(|it| *it != theirs);
        others.any(|it| one.words[*near].likeness(&other.words[it]).is_some())
    };
    one.around(mine, CONTEXT).filter(|it| *it != mine).filter(is_shared).count()
}

/// Links spread from the anchors: first within a clause, and then into the next.
fn link_by_place(one: &mut Text, other: &mut Text) {
    let count = one.words.len();
    for may_leave in [false, true] {
        let backwards = (0..count).rev().map(|at| (at, -1));
        for (from, step) in backwards.chain((0..count).map(|at| (at, 1))) {
            let Some(Link { word: partner, .. }) = one.words[from].link else { continue };
            let Some((mine, leaves_mine)) = beside(one, from, step) else { continue };
            let Some((theirs, leaves_theirs)) = beside(other, partner, step) else { continue };
            if leaves_mine == leaves_theirs && (may_leave || !leaves_mine) {
                link(one, mine, other, theirs, Likeness::Place);
            }
        }
    }
}

/// What is left of a clause stands for what is left of a clause that it shares an anchor with.
fn link_by_clause(one: &mut Text, other: &mut Text) {
    let partner = |word: &Word| Some((word.clause, other.words[word.link?.word].clause));
    let pairs: BTreeSet<_> =
        one.words.iter().filter(|it| it.is_anchor()).filter_map(partner).collect();
    let left = |text: &Text, clause: usize| -> Vec<usize> {
        let is_left = |word: &Word| word.link.is_none() && !word.token.is_placeholder();
        text.clauses[clause].words.clone().filter(|it| is_left(&text.words[*it])).collect()
    };
    for (my_clause, their_clause) in pairs {
        for (mine, theirs) in left(one, my_clause).into_iter().zip(left(other, their_clause)) {
            link(one, mine, other, theirs, Likeness::Place);
        }
    }
}

/// The plain word one step from this one, and whether it is in another clause.
fn beside(text: &Text, word: usize, step: isize) -> Option<(usize, bool)> {
    let index = word.checked_add_signed(step)?;
    let next = text.words.get(index).filter(|it| !it.token.is_placeholder())?;
    Some((index, next.clause != text.words[word].clause))
}

/// Unless one of them is taken.
fn link(one: &mut Text, mine: usize, other: &mut Text, theirs: usize, by: Likeness) {
    if one.words[mine].link.is_none() && other.words[theirs].link.is_none() {
        one.words[mine].link = Some(Link { word: theirs, id: mine, by });
        other.words[theirs].link = Some(Link { word: mine, id: mine, by });
    }
}
