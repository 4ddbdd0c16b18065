//! `audit`: the auditor's desk.

mod log;
mod verify;
mod verify_log;

use anyhow::{Context, Result};

pub(super) use self::log::time;
pub use self::verify::Freshness;
use super::output::say;
use super::settings::{Settings, VaultArgs};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check every skill in a certified volume against its certificate and the signed index
    Verify(verify::Args),
    /// Print the ledger, oldest first
    Log(log::Args),
    /// Check an export from `audit log --json`, with the public key alone
    VerifyLog(verify_log::Args),
    /// Print the ledger's latest signed checkpoint, to keep for `verify-log --earlier`
    Checkpoint(VaultArgs),
}

pub fn run(command: &Command, settings: &Settings) -> Result<bool> {
    match command {
        Command::Verify(args) => verify::run(args, settings),
        Command::Log(args) => log::run(args, settings).map(|()| true),
        Command::VerifyLog(args) => verify_log::run(args),
        Command::Checkpoint(vault) => {
            let checkpoint = settings.existing_layout(vault)?.ledger()?.checkpoint()?;
            let checkpoint = checkpoint.context("the ledger has no signed entry yet")?;
            say(String::from_utf8_lossy(&checkpoint)).map(|()| true)
        }
    }
}
