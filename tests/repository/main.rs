//! Checks of the source tree itself: its layout and its manual.

#[expect(dead_code, reason = "only tests/product uses every helper")]
#[path = "../common/mod.rs"]
mod common;

mod architecture;
mod docs;
