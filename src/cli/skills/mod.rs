//! `skills`: what is in service, and what came before it.

mod diff;
mod hosts;
mod recheck;
mod show;

use anyhow::{Context, Result};

use super::flags::{GlobalArgs, VaultArgs};
use crate::config::Config;
use crate::firewall::Firewall;
use crate::firewall::vault::{Layout, Vault};
use crate::report::{say, text};
use crate::scanner::{Judged, Scanner};
use crate::skill::{Severity, SkillName};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the skills in service
    List(Common),
    /// List every version of a skill, and what became of each
    History {
        #[arg(value_parser = skill_name)]
        name: SkillName,
        #[command(flatten)]
        common: Common,
    },
    /// Show what a held update would change, or what changed between two versions
    Diff(diff::Args),
    /// Take a skill out of service, and free its name
    Remove(Change),
    /// Put an earlier version back in service, if it passes today's rules and policy
    Rollback {
        #[command(flatten)]
        change: Change,
        /// Its number in `skills history` [default: the one before]
        #[arg(long, value_name = "NUMBER")]
        to: Option<u32>,
    },
    /// Repair the certified volume, inspect its skills again, and revoke those that now fail
    Recheck(recheck::Args),
    /// Print the hosts that the certified skills use, as an allowlist for an egress proxy
    Hosts(hosts::Args),
}

#[derive(clap::Args)]
pub struct Common {
    #[command(flatten)]
    vault: VaultArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Change {
    #[arg(value_parser = skill_name)]
    name: SkillName,
    /// Why, for the ledger
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    reason: String,
    #[command(flatten)]
    vault: VaultArgs,
}

pub fn run(command: &Command, global: &GlobalArgs) -> Result<bool> {
    match command {
        Command::List(common) => {
            show::list(&Vault::open(with_a_ledger(&global.load(&[&common.vault])?)?)?, common.json)
        }
        Command::History { name, common } => {
            let firewall = open(&global.load(&[&common.vault])?, Config::scanner_for_unpacking)?;
            show::history(&firewall.history(name)?, common.json)
        }
        Command::Diff(args) => diff::run(args, global),
        Command::Remove(Change { name, reason, vault }) => {
            open(&global.load(&[vault])?, Config::scanner_for_unpacking)?.remove(name, reason)?;
            say(format!("removed    {name}")).map(|()| true)
        }
        Command::Rollback { change: Change { name, reason, vault }, to } => {
            match open(&global.load(&[vault])?, Config::scanner)?.roll_back(name, *to, reason)? {
                Judged::Passed(number) => {
                    say(format!("version {number} of {name} is in service")).map(|()| true)
                }
                Judged::Stopped(report) => {
                    text::report(&report, Severity::High)?;
                    say("That version does not pass today. Nothing was changed.").map(|()| false)
                }
            }
        }
        Command::Recheck(args) => recheck::run(args, global),
        Command::Hosts(args) => hosts::run(args, global),
    }
}

/// Only intake may start a ledger.
fn with_a_ledger(config: &Config) -> Result<Layout> {
    let layout = config.existing_layout()?;
    layout.ledger().map(|_| layout)
}

fn open(config: &Config, scanner: fn(&Config) -> Result<Scanner>) -> Result<Firewall> {
    let layout = with_a_ledger(config)?;
    Firewall::open(scanner(config)?, layout)
}

fn skill_name(text: &str) -> Result<SkillName> {
    SkillName::slug(text).context("a skill's name has a letter or a digit")
}
