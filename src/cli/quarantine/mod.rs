//! `quarantine`: the operator's desk.

mod decide;
mod export;
mod list;
mod prune;
mod show;
mod snippet;

use anyhow::Result;

use super::settings::{Settings, VaultArgs};
use crate::vault::{Case, Layout};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the skills that wait for a decision, oldest first
    List(list::Args),
    /// Show why one was stopped, with the evidence in place
    Show(show::Args),
    /// Waive the findings that `show` gives, then rebuild, sign and publish the skill
    Approve(decide::ApproveArgs),
    /// Refuse these bytes, now and whenever they are dropped again
    Reject(decide::RejectArgs),
    /// Send the skill through again, under today's rules, policy and limits
    Retry(decide::RetryArgs),
    /// Copy out the original, as a tar.gz
    Export(export::Args),
    /// Delete decided cases, by age and size. An undecided one is never deleted
    Prune(prune::Args),
}

#[derive(clap::Args)]
struct Which {
    /// The case's id, the start of its id, or the skill's name
    id: String,
    #[command(flatten)]
    vault: VaultArgs,
}

impl Which {
    fn find(&self, settings: &Settings) -> Result<(Layout, Case)> {
        let layout = settings.existing_layout(&self.vault)?;
        let case = layout.quarantine().find(&self.id)?;
        Ok((layout, case))
    }
}

pub fn run(command: &Command, settings: &Settings) -> Result<bool> {
    match command {
        Command::List(args) => list::run(args, settings),
        Command::Show(args) => show::run(args, settings).map(|()| true),
        Command::Approve(args) => decide::approve(args, settings),
        Command::Reject(args) => decide::reject(args, settings).map(|()| true),
        Command::Retry(args) => decide::retry(args, settings),
        Command::Export(args) => export::run(args, settings).map(|()| true),
        Command::Prune(args) => prune::run(args, settings),
    }
}
