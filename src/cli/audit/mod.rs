//! `audit`: signatures and the ledger.

mod log;
mod verify;
mod verify_log;

use anyhow::{Context, Result};

pub(super) use self::log::time;
pub use self::verify::FreshnessArgs;
use super::flags::{GlobalArgs, VaultArgs};
use crate::report::say;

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

pub fn run(command: &Command, global: &GlobalArgs) -> Result<bool> {
    match command {
        Command::Verify(args) => verify::run(args, global),
        Command::Log(args) => log::run(args, global).map(|()| true),
        Command::VerifyLog(args) => global.load(&[]).and_then(|_| verify_log::run(args)),
        Command::Checkpoint(vault) => {
            let checkpoint = global.load(&[vault])?.reader()?.ledger()?.checkpoint()?;
            let checkpoint = checkpoint.context("the ledger has no signed entry yet")?;
            say(String::from_utf8_lossy(&checkpoint)).map(|()| true)
        }
    }
}
