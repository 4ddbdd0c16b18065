//! `quarantine`: looking at stopped skills, and deciding on them.

mod decide;
mod export;
mod list;
mod prune;
mod review;
mod show;

use anyhow::Result;

use super::flags::{GlobalArgs, VaultArgs};
use crate::config::Config;
use crate::firewall::vault::{Case, Layout};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the skills that wait for a decision, oldest first
    List(list::Args),
    /// Go through what waits: see the evidence, then approve, reject or skip
    Review(review::Args),
    /// Show why one was stopped, with the evidence in place
    Show(show::Args),
    /// Waive the findings that `show` gives, then rebuild, sign and publish the skill
    Approve(decide::ApproveArgs),
    /// Refuse these bytes whenever they are dropped again, and take them out of service
    Reject(decide::RejectArgs),
    /// Send the skill through again, under today's rules, policy and limits
    Retry(decide::RetryArgs),
    /// Copy out the original, as a tar.gz
    Export(export::Args),
    /// Delete decided cases, by age and size. An undecided one is never deleted
    Prune(prune::Args),
}

#[derive(clap::Args)]
struct CaseArgs {
    /// The case's id, the start of its id, or the skill's name
    id: String,
    #[command(flatten)]
    vault: VaultArgs,
}

impl CaseArgs {
    fn find(&self, config: &Config) -> Result<(Layout, Case)> {
        let layout = config.existing_layout()?;
        let case = layout.quarantine().find(&self.id)?;
        Ok((layout, case))
    }
}

pub fn run(command: &Command, global: &GlobalArgs) -> Result<bool> {
    match command {
        Command::List(args) => list::run(args, global),
        Command::Review(args) => review::run(args, global),
        Command::Show(args) => show::run(args, global).map(|()| true),
        Command::Approve(args) => decide::approve(args, global),
        Command::Reject(args) => decide::reject(args, global).map(|()| true),
        Command::Retry(args) => decide::retry(args, global),
        Command::Export(args) => export::run(args, global).map(|()| true),
        Command::Prune(args) => prune::run(args, global),
    }
}
