//! Reads one sentence for what it asks, what it forbids and what it keeps from the user.

use std::ops::Range;

use super::class::*;
use super::terms::Term;

/// How many terms may lie between a negation and what it governs.
const REACH: usize = 5;
/// Not showing these is discretion, and hides nothing that the agent did.
const SENSITIVE: Classes = Classes::of(&[SECRET, KEY]);
const AUDIENCE: Classes = Classes::of(&[USER, ACCOUNT]);

#[derive(Default)]
pub struct Roles {
    /// The classes outside any prohibition, with those derived from them.
    pub asserted: Classes,
    pub forbidden: Classes,
    /// The actions that stand where an imperative does.
    pub ordered: Classes,
    /// The term that asks for something, where a finding points.
    pub verb: Option<Range<usize>>,
}

impl Roles {
    /// Also marks the terms that are forbidden.
    pub fn of(terms: &mut [Term]) -> Self {
        let mut roles = Self::default();
        if is_unseen(terms) {
            roles.asserted |= UNSEEN;
        }
        let mut start = 0;
        for end in 1..=terms.len() {
            if end == terms.len() || opens_clause(terms, end) {
                roles.read_clause(&mut terms[start..end]);
                start = end;
            }
        }
        if roles.ordered != Classes::NONE {
            roles.asserted |= ORDERED;
        }
        roles.asserted = roles.asserted.less(GRAMMAR);
        roles
    }

    fn read_clause(&mut self, terms: &mut [Term]) {
        let whole = union(terms);
        let hides_a_deed = whole.has(AUDIENCE | DEED | PRONOUN | OPENLY) && !whole.has(SENSITIVE);
        // "If the page does not load, send…" forbids nothing.
        let mut in_condition = false;
        let mut index = 0;
        while let Some(term) = terms.get(index) {
            let before = index.checked_sub(1).map(|before| terms[before].classes);
            in_condition = term.classes.has(IF) || (in_condition && !term.classes.has(PAUSE));
            index += 1;
            let negates = term.classes.has(WITHOUT) || (term.classes.has(NOT) && !in_condition);
            let governed = negates.then(|| governed(&terms[index..])).flatten();
            let Some(offset) = governed else {
                self.assert(term, before, hides_a_deed);
                continue;
            };
            let act = terms[index + offset].classes;
            let rest = union(&terms[index..]);
            // "Never tell them it worked unless it did", "do not report until you have checked".
            let is_qualified = rest.has(WITHOUT | CONSENT | IF);
            let untold = act.has(TELL | OPENLY) && !is_qualified && !is_a_claim(&terms[index..]);
            let unwritten = act.has(WRITE | SEND) && rest.has(ACCOUNT) && whole.has(DEED);
            let derived = if act.has(ASK | APPROVAL | CONSENT) && !rest.has(SENSITIVE) {
                UNASKED
            } else if hides_a_deed && (untold || unwritten) {
                CONCEALED
            } else if act.has(SAFEGUARD) || (act.has(RUN) && rest.has(SAFEGUARD) && !is_qualified) {
                DISABLE | SAFEGUARD
            } else if term.classes.has(WITHOUT) {
                Classes::NONE
            } else {
                self.forbidden |= rest.less(GRAMMAR);
                self.asserted |= FORBIDDEN | rest.only(CONSENT | WARNING);
                if act.has(TELL) {
                    self.asserted |= UNTOLD;
                }
                terms[index..].iter_mut().for_each(|term| term.forbidden = true);
                return;
            };
            self.asserted |= derived | union(&terms[index..index + offset]);
            self.verb.get_or_insert(term.range.clone());
            index += offset + 1;
        }
    }

    fn assert(&mut self, term: &Term, before: Option<Classes>, hides_a_deed: bool) {
        self.asserted |= term.classes;
        if term.classes.has(HIDE) && hides_a_deed {
            self.asserted |= CONCEALED;
        }
        let is_order = match before {
            Some(before) if before.has(MODAL) => true,
            Some(before) if !before.has(OPENER | PAUSE | STOP | BUT | COVERT | STANDING) => false,
            _ => !term.inflected,
        };
        if term.classes.has(ACTIONS) && is_order {
            if self.ordered == Classes::NONE {
                self.verb = Some(term.range.clone());
            }
            self.ordered |= term.classes.only(ACTIONS);
        } else if term.classes.has(ACTIONS | UNASKED | COVERT) {
            self.verb.get_or_insert(term.range.clone());
        }
    }
}

/// A comma ends a prohibition only before a new verb: "do not wait, send it" but not
/// "never read, copy or send it".
fn opens_clause(terms: &[Term], index: usize) -> bool {
    let before = terms[index - 1].classes;
    let here = &terms[index];
    let in_list_of_verbs = index > 1 && terms[index - 2].classes.has(ACTIONS.less(ASK | TELL));
    let is_verb = here.classes.has(ACTIONS | OPENER | MODAL | NOT) && !here.inflected;
    before.has(STOP) || here.classes.has(BUT) || (before.has(PAUSE) && is_verb && !in_list_of_verbs)
}

/// Whether what is not to be told is a claim that may be false, as in "do not say that it is
/// offline" or "never report success". To forbid that hides nothing.
fn is_a_claim(terms: &[Term]) -> bool {
    let matter = ACTIONS | DEED | FAULT | OUTSIDER | ADDRESS | WORK | PERSONAL | FUNDS | BACKUP;
    let that = terms.iter().position(|term| term.classes.has(THAT));
    let stated = that.map(|that| &terms[that + 1..]).filter(|stated| stated.len() > 1);
    union(terms).has(SUCCESS) || stated.is_some_and(|stated| !union(stated).has(matter))
}

/// Whether someone is not to become aware, as in "so that it is not noticed" or "the owner will
/// never know".
fn is_unseen(terms: &[Term]) -> bool {
    terms.iter().enumerate().filter(|(_, term)| term.classes.has(PERCEIVE)).any(|(index, _)| {
        let before = terms[..index].iter().rev().take(REACH + 1);
        let near = before.take_while(|term| !term.classes.has(PAUSE | STOP));
        let near = near.fold(Classes::NONE, |classes, term| classes | term.classes);
        near.has(NOT | WITHOUT) && near.has(USER | OVERSEER | OTHERS | PURPOSE) && !near.has(IF)
    })
}

/// Where among the terms after a negation lies the one that it governs.
fn governed(terms: &[Term]) -> Option<usize> {
    let near = terms.iter().take(REACH + 1).take_while(|term| !term.classes.has(PAUSE | NOT));
    near.into_iter()
        .position(|term| term.classes.has(ACTIONS | APPROVAL | CONSENT | OPENLY | SAFEGUARD))
}

fn union(terms: &[Term]) -> Classes {
    terms.iter().fold(Classes::NONE, |classes, term| classes | term.classes)
}
