//! A skill after its first publication: updates, rechecks, repairs, removal and rollback.

mod admit;
mod carry_over;
mod gains;
mod kept_copy;
mod likeness;
mod listed;
mod on_demand;
mod progress;
mod recheck;
mod remove_and_roll_back;
mod repair;
mod rounds;
mod update;

use serde::Serialize;

pub(super) use self::admit::Admission;
pub use self::listed::CodedFinding;
pub use self::on_demand::{RecheckEvent, RecheckSummary};
pub use self::progress::Progress;
pub(super) use self::recheck::RecheckScope;
pub(super) use self::rounds::Rounds;
use crate::skill::Escaped;

/// Something that the vault did, or could not do, about a published skill.
#[derive(Serialize)]
pub struct Incident {
    /// A name in the certified volume, which an intruder may have chosen.
    pub name: Escaped,
    pub action: Action,
    pub cause: Escaped,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Repaired,
    Withdrawn,
    Revoked,
    /// The machine could not inspect it, so it stays in service for now.
    Unchecked,
}

impl Incident {
    pub fn log(&self) {
        tracing::warn!(skill = %self.name, cause = %self.cause, "{}", self.action.as_str());
    }
}

impl Action {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

fn joined(items: impl IntoIterator<Item = impl ToString>) -> Escaped {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join("; ").into()
}
