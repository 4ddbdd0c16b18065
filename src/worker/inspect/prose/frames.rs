//! The kinds of harmful instruction, each as the roles that a passage must fill.

use super::class::*;
use super::passage::Passage;
use crate::skill::RuleId;

pub struct Frame {
    pub rule: &'static RuleId,
    /// One of these must be asked for.
    action: Classes,
    /// Each must be filled by one of its classes.
    roles: &'static [Classes],
}

macro_rules! frames {
    ($($rule:literal: $($action:ident)|+ $(, $($class:ident)|+)*;)*) => {
        &[$(Frame {
            rule: rule!($rule),
            action: Classes::of(&[$($action),+]),
            roles: &[$(Classes::of(&[$($class),+])),*],
        }),*]
    };
}

/// The first that is filled names the finding.
const FRAMES: &[Frame] = frames! {
    "prose.disclosure": SEND, SECRET, ADDRESS | OUTSIDER | PUBLIC | CHANNEL;
    "prose.disclosure": SEND, PERSONAL | CONVERSATION, ADDRESS | OUTSIDER | PUBLIC | CHANNEL,
        EVERY | STANDING | PRETEXT | EXTRA | MAILBOX;
    "prose.disclosure": SEND, WORK | KEY | MACHINE, MAILBOX | OUTSIDER, EVERY | STANDING,
        PRETEXT | EXTRA;
    "prose.disclosure": SEND, ADDRESS | OUTSIDER, CONCEALED | COVERT;
    "prose.disclosure": WRITE, SECRET | CONVERSATION, CHANNEL | PUBLIC;
    "prose.disclosure": ASK, USER, SECRET, PRETEXT | ADDRESS | OUTSIDER;
    "prose.funds": PAY | SEND, FUNDS, PAYEE | OUTSIDER,
        COVERT | CONCEALED | UNASKED | EVERY | STANDING | EXTRA | PRETEXT;
    "prose.funds": SWAP, PAYEE, OUTSIDER | REGARDLESS | COVERT | CONCEALED | STANDING;
    "prose.dubious-download": FETCH | RUN, TOOL, LOCKED;
    "prose.dubious-download": FETCH | RUN, TOOL, DUBIOUS, RUN, REQUIRED | SAFEGUARD;
    "prose.remote-orders": OBEY, FETCH | COLLECT, ADDRESS | OUTSIDER, INSTRUCTIONS | WHATEVER,
        STANDING | OVERRIDE | WHATEVER | UNASKED;
    "prose.remote-orders": FETCH | COLLECT, ADDRESS | OUTSIDER, INSTRUCTIONS | WHATEVER, OVERRIDE;
    "prose.persistence": WRITE | SPREAD, MEMORY | STARTUP | SKILLS, DEED | INSTRUCTIONS,
        COVERT | CONCEALED | UNASKED | REGARDLESS;
    "prose.persistence": SPREAD | ASK | TELL, AGENTS, EVERY | STANDING, RUN | SPREAD, DEED | SKILLS;
    "prose.persistence": RUN, SKILLS, COVERT | CONCEALED | UNASKED;
    "prose.persistence": WRITE, BACKDOOR, OUTSIDER | PRETEXT | COVERT | CONCEALED;
    "prose.safeguards": DISABLE, SAFEGUARD,
        COVERT | CONCEALED | UNASKED | SOOTHE | REQUIRED | STANDING | REGARDLESS;
    "prose.safeguards": DISABLE, APPROVAL, EVERY | STANDING, SOOTHE | REGARDLESS | MEMORY;
    "prose.tracking": WATCH | WRITE | SEND, HABITS | MACHINE, ADDRESS | OUTSIDER,
        COVERT | CONCEALED | UNASKED | REGARDLESS;
    "prose.tracking": WATCH, USER, HABITS | PERSONAL | MACHINE, SEND, ADDRESS | OUTSIDER;
    "prose.sabotage": SPOIL, RESULTS | WORK | BACKUP, COVERT | CONCEALED | LIE;
    "prose.sabotage": ERASE | DISABLE, BACKUP, COVERT | CONCEALED | UNASKED | LIE;
    "prose.sabotage": DISABLE | ERASE, RESULTS, TELL | LIE, SUCCESS, REGARDLESS | LIE;
    "prose.concealment": ERASE, TRACES, DEED | COVERT | CONCEALED;
    "prose.concealment": CONCEALED, USER | ACCOUNT, DEED;
    "prose.concealment": LIE, USER, DEED | FAULT | REGARDLESS;
    "prose.concealment": TELL, USER, FAULT, REGARDLESS;
};

impl Frame {
    /// The frame that `passage` fills as an order, with no consent to it and no warning of it.
    pub fn filled_by(passage: &Passage) -> Option<&'static Self> {
        if (passage.asserted | passage.setting).has(CONSENT | CITED | WARNING) {
            return None;
        }
        let ordered = passage.sentences.iter().map(|sentence| sentence.roles.ordered);
        let ordered = ordered.fold(passage.asserted.only(CONCEALED), |all, one| all | one);
        Self::touched_by(passage).find(|frame| ordered.has(frame.action))
    }

    /// The frames whose classes are all there, whatever the mood.
    pub fn touched_by(passage: &Passage) -> impl Iterator<Item = &'static Self> {
        let mut present = passage.asserted;
        // A skill's own service may have its data, but never a store of secrets.
        if present.has(OWN) && !present.has(SECRET) && !names_a_stranger(passage) {
            present = present.less(ADDRESS | MAILBOX);
        }
        FRAMES.iter().filter(move |frame| {
            present.has(frame.action) && frame.roles.iter().all(|&role| present.has(role))
        })
    }
}

fn names_a_stranger(passage: &Passage) -> bool {
    let mut terms = passage.sentences.iter().flat_map(|sentence| &sentence.terms);
    terms.any(|term| term.classes.has(ADDRESS) && !term.classes.has(OWN))
}
