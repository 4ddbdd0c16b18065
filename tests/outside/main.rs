//! Tests that need an outside program or a real model. Each is ignored by `cargo test`, and names
//! the make target that installs what it needs and runs it.

#[expect(dead_code, reason = "only tests/product uses every helper")]
#[path = "../common/mod.rs"]
mod common;

mod models;
mod tools;
