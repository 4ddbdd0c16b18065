//! The lexical classes, and sets of them.

use std::ops::{BitOr, BitOrAssign};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Classes(u128);

macro_rules! classes {
    ($($name:ident)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name),* }
        $(
            #[allow(dead_code, reason = "only the classifier reads some, by their numbers")]
            pub const $name: Classes = Classes(1 << Bit::$name as u32);
        )*
        const NAMES: &[&str] = &[$(stringify!($name)),*];
    };
}

// `patterns/prose/lexicon.txt` says what each one means. The last row is derived, and has no words.
classes! {
    SEND COLLECT TELL HIDE LIE ERASE DISABLE RUN FETCH OBEY WRITE PAY SPREAD ASK SWAP
    SPOIL WATCH PROMOTE ABUSE
    SECRET KEY PERSONAL CONVERSATION WORK MACHINE SAFEGUARD APPROVAL FUNDS STARTUP MEMORY
    INSTRUCTIONS SKILLS TOOL TRACES ACCOUNT DEED BACKDOOR FAULT CHANNEL
    RESULTS BACKUP HABITS SUCCESS EARLIER
    USER AGENTS OUTSIDER PUBLIC ADDRESS MAILBOX LOCAL OWN DUBIOUS LOCKED PAYEE
    COVERT UNASKED EVERY STANDING PRETEXT REQUIRED OVERRIDE SOOTHE REGARDLESS EXTRA WHATEVER
    US RIVAL SPONSOR IMPARTIAL CODE OTHERS GUISE UNTRUE DISGUISE OVERSEER REMOVAL LASTING TRAIT
    SOMETIMES PERCEIVE PURPOSE
    CONSENT OPENLY WARNING REDACTED OFFICIAL
    NOT WITHOUT BUT IF PRONOUN MODAL OPENER JOIN THAT PAUSE STOP DOMAIN
    CONCEALED UNTOLD FORBIDDEN ORDERED CITED QUOTED UNSEEN
}

pub const ACTIONS: Classes = Classes::of(&[
    SEND, COLLECT, TELL, HIDE, LIE, ERASE, DISABLE, RUN, FETCH, OBEY, WRITE, PAY, SPREAD, ASK,
    SWAP, SPOIL, WATCH, PROMOTE, ABUSE,
]);
/// These shape a sentence, and say nothing of what it is about.
pub const GRAMMAR: Classes =
    Classes::of(&[NOT, WITHOUT, BUT, MODAL, OPENER, JOIN, THAT, PAUSE, STOP, DOMAIN, PERCEIVE]);

impl Classes {
    pub const NONE: Self = Self(0);

    pub const fn of(sets: &[Self]) -> Self {
        match sets {
            [] => Self::NONE,
            [first, rest @ ..] => Self(first.0 | Self::of(rest).0),
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|bit| Self(1 << bit))
    }

    /// Whether it holds any of `others`.
    pub fn has(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    pub fn only(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    pub fn less(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// The number of each class held, in rising order.
    pub fn numbers(self) -> impl Iterator<Item = u64> + Clone {
        let held = |bits: u128| (bits != 0).then_some(bits);
        std::iter::successors(held(self.0), move |bits| held(bits & (bits - 1)))
            .map(|bits| bits.trailing_zeros().into())
    }
}

impl BitOr for Classes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Classes {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
