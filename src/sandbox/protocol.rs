//! What crosses the pipes, whatever the task.
//!
//! The supervisor sends a `Job` with the operator's rules. The worker confines itself and says
//! `Ready`; only then is it sent the task's input, which holds the skill. It streams the task's
//! events, and ends with the task's output or a refusal, and a clean exit.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::tasks::TaskKind;
use crate::skill::{Delivery, Escaped, Finding, Limits, Scope};

/// All that a worker is told before it confines itself. It holds nothing of a skill.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Job {
    pub task: TaskKind,
    pub limits: Limits,
}

/// How a drop is opened.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Mode {
    pub scope: Scope,
    pub delivery: Delivery,
}

impl Mode {
    /// For one skill or plugin that will be rebuilt.
    pub const REBUILD: Self = Self { scope: Scope::OneUnit, delivery: Delivery::Rebuilt };

    /// For a folder that has been divided already.
    pub fn undivided(self) -> Self {
        if self.scope == Scope::Units { Self::REBUILD } else { self }
    }

    /// Whether the files that are in no package must go back, to be inspected on their own.
    pub fn wants_the_rest(self) -> bool {
        self.delivery == Delivery::AsIs && self.scope != Scope::Everything
    }
}

/// One kind of work for a worker. The type that implements it is the input.
pub trait Task: Serialize + DeserializeOwned {
    const KIND: TaskKind;
    /// What the worker says as it works. An event stands even if the worker then dies.
    type Event: Serialize + DeserializeOwned;
    /// What it says last. It counts only if the worker then exits cleanly.
    type Output: Serialize + DeserializeOwned;

    /// The finding in an event, whose rule the supervisor must know.
    fn finding_in(event: &Self::Event) -> Option<&Finding>;
}

/// All that a worker can say.
#[derive(Debug, Serialize, Deserialize)]
pub enum Message<Event, Output> {
    Ready,
    Event(Event),
    Done(Output),
    /// The skill cannot be worked on, for this reason.
    Refused(Finding),
    /// The worker could not confine itself, or met a fault of its own.
    Failed(Escaped),
}

/// A message of this task.
pub type MessageOf<T> = Message<<T as Task>::Event, <T as Task>::Output>;
/// A message that is the same on the wire for every task: `Ready` or `Failed`.
pub type PlainMessage = Message<(), ()>;
