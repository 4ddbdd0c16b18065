//! The rebuild through `cdr`: what it says, and what comes out.

#[path = "../common/mod.rs"]
mod common;
mod shown;
mod working;
