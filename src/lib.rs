//! A perimeter firewall for AI-agent skills.
//!
//! The library scans skills and verifies a certified volume. All else is reached through the
//! `vault-skills` command.
//!
//! ```no_run
//! use vault_skills::{Scanner, Verdict};
//!
//! let scanner = Scanner::start()?; // first thing in `main`
//! for report in scanner.scan("downloads/some-skill")? {
//!     if report.verdict != Verdict::Passed {
//!         println!("{}: {:?}", report.source, report.findings.first());
//!     }
//! }
//!
//! let checked = vault_skills::verify("/skills", "/keys/public.pem")?;
//! assert!(checked.iter().all(|skill| skill.problems.is_empty()));
//! # Ok::<(), vault_skills::Error>(())
//! ```

#![warn(clippy::unwrap_used, missing_docs)]
// A fuzz build leaves out the entry points, and with them the code that no target reaches.
#![cfg_attr(fuzzing, allow(unused))]

// First, since the others use its `rule!`.
#[macro_use]
mod skill;

mod agents;
#[cfg(not(fuzzing))]
mod api;
mod audit;
#[cfg(feature = "feishu")]
mod bot;
mod cli;
mod config;
mod durable;
mod firewall;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod http;
mod list;
mod oci;
mod report;
mod sandbox;
mod scanner;
mod sources;
mod worker;

use std::env;
use std::process::ExitCode;

#[cfg(not(fuzzing))]
pub use self::api::{Error, Finding, Report, Scanner, Verdict, Verification, verify};
#[doc(hidden)]
pub use self::sandbox::Allocator;
// Like the worker's own entry point, these are reached only from here.
#[cfg(any(test, fuzzing))]
use self::worker::fuzzing as fuzzing_of_content;

/// Runs `vault-skills` with this process's arguments.
///
/// Workers are this same executable started again, so call it first thing in `main`.
#[cfg(not(fuzzing))]
pub fn main() -> ExitCode {
    serve_as_worker().unwrap_or_else(cli::main)
}

/// `None` unless this process was started as a worker.
fn serve_as_worker() -> Option<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    let is_worker = arguments.next()? == sandbox::WORKER_COMMAND;
    is_worker.then(|| worker::main(&arguments.collect::<Vec<_>>()))
}
