//! The daemon under crashes, floods and failing volumes. `docs/reliability.md` has the promises.
//!
//! The ignored tests are the same at full size: `make soak` runs them.

mod drops;
mod flood;
mod kills;
mod mid_read;
mod reader;
mod shim;
mod stalls;
mod steps;
mod volumes;
