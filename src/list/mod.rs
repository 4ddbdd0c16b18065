//! The operator's list of skills, `skills.toml`, its lock, and making a vault match them.
//!
//! `upstream.rs` asks a source what it has today, or had at the lock. `sync.rs` decides what to do
//! with that, `approvals.rs` applies the list's approvals, and `firewall/` does the signing.

mod add;
mod approvals;
mod file;
mod import;
mod lock;
mod outcome;
mod outdated;
mod sync;
mod upstream;

pub use self::add::Addition;
pub use self::file::{LIST_FILE, List};
pub use self::import::read_installers_lock;
pub use self::outcome::{Outcome, State};
pub use self::outdated::outdated;
pub use self::sync::{Syncer, Updates};
pub use self::upstream::{Downloader, Upstream};
