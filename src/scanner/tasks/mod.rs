//! The supervisor's side of each task in `sandbox/tasks.rs`. Whatever a worker says is read as if
//! the skill's author wrote it.

mod conversation;
mod exam;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod inspect;
mod preview;
mod rebuild;
mod relay;
mod review;
mod reword_progress;
mod unpack;
mod view;

pub(super) use self::conversation::Stop;
pub(super) use self::inspect::InspectReply;
pub(super) use self::rebuild::RebuildReply;
pub use self::view::ViewError;
