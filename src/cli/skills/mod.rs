//! `skills`: what is in service, and what came before it.

mod diff;
mod hosts;
mod recheck;
mod show;

use anyhow::Result;

use super::flags::{GlobalArgs, VaultArgs, skill_name};
use super::period;
use crate::firewall::Firewall;
use crate::firewall::vault::Period;
use crate::report::{say, text};
use crate::scanner::Judged;
use crate::skill::{Severity, SkillName};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the skills in service
    List {
        /// List what was in service at this time, or on this day (UTC), and who let it in
        #[arg(long, value_name = "TIME", value_parser = period::day_or_instant)]
        at: Option<Period>,
        #[command(flatten)]
        common: Common,
    },
    /// List every version of a skill, and what became of each
    History {
        #[arg(value_parser = skill_name)]
        name: SkillName,
        #[command(flatten)]
        common: Common,
    },
    /// Show what a held update would change, or what changed between two versions
    Diff(diff::Args),
    /// Take a skill out of service. Its name stays out until an approval or a rollback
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
    /// The skill, as `skills list` names it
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
        Command::List { at, common } => {
            let vault = global.load(&[&common.vault])?.reader()?;
            match at {
                Some(period) => show::spells(&vault, *period, common.json),
                None => show::list(&vault, common.json),
            }
        }
        Command::History { name, common } => {
            show::history(&global.load(&[&common.vault])?.reader()?.history(name)?, common.json)
        }
        Command::Diff(args) => diff::run(args, global).map(|()| true),
        Command::Remove(Change { name, reason, vault }) => {
            let config = global.load(&[vault])?;
            let scanner = config.scanner_for_unpacking()?;
            Firewall::open_existing(scanner, config.layout()?)?.remove(name, reason)?;
            say(format!("removed    {name}")).map(|()| true)
        }
        Command::Rollback { change: Change { name, reason, vault }, to } => {
            let config = global.load(&[vault])?;
            let firewall = Firewall::open_existing(config.scanner()?, config.layout()?)?;
            match firewall.roll_back(name, *to, reason)? {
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
