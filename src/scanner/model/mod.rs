//! The one way to a model, for the rebuild and the review alike: Ollama's native API, Anthropic's,
//! or an OpenAI-compatible endpoint.
//!
//! It trusts neither side: a worker writes the prompt, and the server may answer anything.

mod budget;
mod cache;
mod client;
mod database;
mod dialect;
mod endpoint;
mod failure;
mod models;
mod reply;
mod request;
mod schema;
mod secrets;
mod spending;
mod transport;

pub use self::budget::{Budget, Budgets, Prices};
pub use self::client::{ApiFormat, Client, Settings};
pub use self::endpoint::is_hosted;
pub use self::models::{Allowance, Models, Refusal};
use crate::skill::Escaped;

pub const DEFAULT_MODEL: &str = "qwen2.5-coder:1.5b";
pub const DEFAULT_ENDPOINT: &str = "http://localhost:11434";

/// The model cannot be used just now, so the skill waits.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(pub Escaped);

/// What these locks guard stays whole if a thread panics.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
