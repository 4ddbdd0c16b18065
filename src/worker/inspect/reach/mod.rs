//! What an update may not gain unasked, each with its first place. No verdict follows from it here:
//! the vault compares it with the version in service.
//!
//! The code analysis and the acts add what they find. `addresses.rs` and `secrets.rs` add what only
//! the text shows, so that code in any language, settings and sentences count too.

mod addresses;
mod secrets;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use self::addresses::{destination, in_code, in_sentence};
pub use self::secrets::{Samples, first_use, is_a_secret};
use crate::skill::{ActKind, Finding, Party};
use crate::worker::document::Document;
use crate::worker::formats::Format;

pub enum Reach {
    /// Data goes there for certain.
    Upload(String),
    /// Code or settings name it, and it has no standing.
    Address(String),
    Software(String),
    Secret(String),
    SelfRunning(String),
    /// Any other act, in words.
    Act(String),
    /// There is more than can be compared.
    TooMuch,
}

impl Reach {
    pub fn of_an_act(kind: ActKind, party: Option<&Party>, data: &str) -> Option<Self> {
        let address = party.map(|it| it.address.to_string());
        let name: &str = kind.into();
        match kind {
            // The request or the sentence that sends it has been listed.
            ActKind::SendsData => None,
            ActKind::ObtainsSoftware => Some(Self::Software(address.unwrap_or(UNKNOWN.into()))),
            ActKind::TakesOrders => {
                Some(Self::Act(format!("{name} from {}", address.unwrap_or(UNKNOWN.into()))))
            }
            ActKind::ExtendsAgent if !data.is_empty() => {
                Some(Self::Act(format!("{name} with {data}")))
            }
            _ => Some(Self::Act(name.into())),
        }
    }

    /// The finding that it is for an update which gains it.
    pub fn finding(&self) -> Finding {
        let (rule, gain) = match self {
            Self::Upload(to) => (rule!("update.new-upload"), format!("upload to {to}")),
            Self::Address(to) => (rule!("update.new-address"), format!("address {to}")),
            Self::Software(from) => (rule!("update.new-software"), format!("software from {from}")),
            Self::Secret(name) => (rule!("update.new-secret"), name.clone()),
            Self::SelfRunning(part) => (rule!("update.new-self-running"), part.clone()),
            Self::Act(act) => (rule!("update.new-act"), format!("act {act}")),
            Self::TooMuch => return Finding::new(rule!("update.too-much-to-compare")),
        };
        Finding::new(rule).because(format!("+ {gain}"))
    }
}

pub const UNKNOWN: &str = "an address that is known only when it runs";

/// Whether a program reads this place, or a reader would type it. A word in backticks is only a name.
fn is_code(document: &Document, range: &Range<usize>) -> bool {
    match document.text() {
        Some((Format::Markdown, _)) if range.start < document.body_start() => true,
        Some((Format::Markdown, _)) => {
            let code = document.markdown().code_at(range.start);
            code.is_some_and(|it| {
                it.tag.is_some() || it.content.text.trim().contains([' ', '=', '\n'])
            })
        }
        Some((Format::Plain, _)) => document.can_run(),
        Some((Format::Csv, _)) | None => false,
        Some(_) => true,
    }
}
