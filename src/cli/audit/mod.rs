//! `audit`: signatures and the ledger.

mod log;
mod verify;
mod verify_log;

use anyhow::{Context, Result};

pub(super) use self::log::warn_of_steps_back;
pub use self::verify::FreshnessArgs;
use super::flags::{GlobalArgs, VaultArgs};
use super::period::PeriodArgs;
use crate::firewall::vault::Vault;
use crate::report::say;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check every skill in a certified volume against its certificate and the signed index
    Verify(verify::Args),
    /// Print the ledger, oldest first
    Log(log::Args),
    /// Print the entries of one period, signed as complete, for `verify-log`
    Export {
        #[command(flatten)]
        period: PeriodArgs,
        #[command(flatten)]
        vault: VaultArgs,
    },
    /// Check what `audit log --json` or `audit export` printed, with the public key alone
    VerifyLog(verify_log::Args),
    /// Print the ledger's latest signed checkpoint, to keep for `verify-log --earlier`
    Checkpoint(VaultArgs),
}

pub fn run(command: &Command, global: &GlobalArgs) -> Result<bool> {
    match command {
        Command::Verify(args) => verify::run(args, global),
        Command::Log(args) => log::run(args, global).map(|()| true),
        Command::Export { period, vault } => {
            let vault = Vault::open_with_its_key(global.load(&[vault])?.layout()?)?;
            vault.export_period(period.period())?.iter().try_for_each(say).map(|()| true)
        }
        Command::VerifyLog(args) => global.load(&[]).and_then(|_| verify_log::run(args)),
        Command::Checkpoint(vault) => {
            let checkpoint = global.load(&[vault])?.reader()?.ledger()?.checkpoint()?;
            let checkpoint = checkpoint.context("the ledger has no signed entry yet")?;
            say(String::from_utf8_lossy(&checkpoint)).map(|()| true)
        }
    }
}
