//! The order of the stages, as types.
//!
//! ```text
//! Scanner::scan    -> Inspection                      a report, and nothing more
//! Scanner::inspect -> Inspected -> Reviewed -> Cleared   which alone can be signed
//! ```
//!
//! The fields are private and each type is made only from the one before, so no caller can skip a
//! stage, sign what was only scanned, or sign other bytes than those that were checked.

mod inspected;
mod inspection;
mod judging;
mod parts;
mod publisher;
mod rebuilding;
mod reviewing;
mod second_inspection;

pub use self::inspected::{Inspected, Traits};
pub use self::inspection::Inspection;
pub use self::judging::{DropOrigin, RecordedOrigin};
pub(super) use self::parts::Part;
pub use self::rebuilding::{ClearanceRecord, Cleared, Judged, Reviewed};
pub use self::second_inspection::Published;
