//! Model review through the real binary, against scripted servers.
#![cfg(test)]

#[path = "../common/mod.rs"]
mod common;
#[path = "../model/server.rs"]
#[allow(dead_code, reason = "each test binary uses its own part")]
mod server;

mod clearing;
mod commands;
mod court;
mod fast_path;
mod faults;
mod hostile;
mod protocol;
mod real;
