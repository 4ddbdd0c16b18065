//! Protecting the agents of one user on one machine, and taking that away again.
//!
//! `plan.rs` says what would change, and `apply.rs` changes it. From then on `protect.rs` deals with
//! what is added later, when an agent starts or a hook asks (`session.rs`). Every change is an `Edit`
//! to a file of settings or a `Move` of a skill. Each is written in the `Journal` before it is made,
//! so `undo.rs` can take it back, and a run that was cut off can be finished.

mod apply;
mod edit;
mod edit_json;
mod edit_toml;
mod journal;
mod moves;
mod plan;
mod protect;
mod session;
mod undo;
mod verdicts;
mod written_since;

use anyhow::Result;

pub use self::apply::Step;
pub(super) use self::edit::{Edit, read_settings};
pub use self::plan::Plan;
pub(super) use self::protect::open_cases;
pub use self::protect::{Fate, Stopped, before_start};
pub(super) use self::session::Session;
pub use self::undo::{Undoing, Undone};

/// How long an agent waits for a hook, and then goes on without it.
pub(super) const HOOK_SECONDS: u32 = 150;
/// How long the hook takes at most, and then blocks.
const GATE_SECONDS: u32 = 120;

/// Only exit code 2 blocks, so the last part covers a binary that is missing or was killed.
pub(super) fn hook_command(gate: &[String]) -> Result<String> {
    Ok(format!("{} || exit 2", shlex::try_join(gate.iter().map(String::as_str))?))
}

pub fn has_been_run(judge: &super::Judge) -> bool {
    judge.vault.as_ref().is_some_and(journal::Journal::exists)
}
