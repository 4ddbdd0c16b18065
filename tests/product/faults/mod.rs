//! The daemon under crashes, floods and failing volumes.
//!
//! The ignored tests are the same at full size: `make soak` runs them.

mod drops;
mod flood;
mod kills;
mod mid_read;
mod reader;
mod rounds;
mod shim;
mod stalls;
mod steps;
mod transactions;
mod volumes;
