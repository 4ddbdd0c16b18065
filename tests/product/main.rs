//! Tests of the built program that need nothing else: no network, model, Docker or outside tool.
//!
//! They run as threads of one process, so none may change its environment or working directory.

#[path = "../common/mod.rs"]
mod common;

mod agents;
mod auditing;
#[cfg(feature = "feishu")]
mod bot;
mod ci;
mod daemon;
mod delivery;
mod faults;
mod fetch;
mod intake;
mod library;
mod lifecycle;
mod list;
mod monitoring;
mod operation;
mod packages;
mod quarantine;
mod rebuild;
mod report;
mod review;
mod rewording;
mod scanning;
mod vault;
