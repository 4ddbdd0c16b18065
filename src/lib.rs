//! A perimeter firewall for AI-agent skills.
//!
//! The command line and the stored formats are the stable interface. The library exposes only
//! the program's entry point.

#![warn(clippy::unwrap_used)]

mod attest;
mod cli;
mod daemon;
mod http;
mod model;
mod monitor;
mod pipeline;
mod policy;
mod review;
mod sandbox;
mod skill;
mod sources;
mod vault;
mod worker;

use std::env;
use std::process::ExitCode;

/// Runs `vault-skills` with this process's arguments.
///
/// Workers are this same executable started again, so call it first thing in `main`.
pub fn main() -> ExitCode {
    let mut arguments = env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == sandbox::WORKER_COMMAND) {
        return worker::main(arguments.all(|flag| flag != sandbox::UNCONFINED_FLAG));
    }
    cli::main()
}
