//! What a rebuild changes about a unit's files before any of them is inspected, so that what is
//! inspected is what will be delivered. Each change is listed in the report.

mod additions;
mod alias;
mod header;
mod leftovers;
mod names;

pub use self::additions::Additions;
use super::Contents;
use crate::skill::{Entry, Finding, Removal};

#[derive(Debug, Default)]
pub struct Mended {
    pub changes: Vec<Removal>,
    /// For files that the unit names and will lack.
    pub faults: Vec<Finding>,
}

/// The one step that a unit cannot be opened without. Gives what it left out.
pub fn leave_out_leftovers(contents: &mut Contents) -> Vec<Removal> {
    let mut mended = Mended::default();
    if let Contents::Skill(folder) | Contents::Other(folder) = contents {
        leftovers::leave_out(&mut folder.entries, &mut mended);
    }
    mended.changes
}

pub fn mend(entries: &mut Vec<Entry>) -> Mended {
    let mut mended = Mended::default();
    let alias = additions::apply(entries, &mut mended);
    leftovers::leave_out(entries, &mut mended);
    names::compose(entries, &mut mended);
    header::move_to_the_top(entries, &mut mended);
    alias.iter().for_each(|alias| alias::rename(entries, alias, &mut mended));
    mended
}
