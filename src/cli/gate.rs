//! `gate`: a verdict for an agent that is about to install or load something.
//!
//! Each agent that has a gate is a subcommand, with the flags that the agent's own file declares.

use anyhow::{Context, Result};
use clap::{ArgMatches, Args, FromArgMatches, Subcommand};

use super::flags::{GlobalArgs, VaultArgs};
use crate::agents::gate::{self, Options};
use crate::agents::{AGENTS, Agent, Judge};

/// The agent's name, and its flags.
pub struct Command(String, ArgMatches);

impl Subcommand for Command {
    fn augment_subcommands(command: clap::Command) -> clap::Command {
        command.subcommands(AGENTS.iter().filter_map(|agent| {
            Some((agent.gate.as_ref()?.flags)(VaultArgs::augment_args(clap::Command::new(
                agent.name,
            ))))
        }))
    }

    fn augment_subcommands_for_update(command: clap::Command) -> clap::Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        Agent::named(name).is_some_and(|agent| agent.gate.is_some())
    }
}

impl FromArgMatches for Command {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let missing = || clap::Error::new(clap::error::ErrorKind::MissingSubcommand);
        let (name, flags) = matches.subcommand().ok_or_else(missing)?;
        Ok(Self(name.into(), flags.clone()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

/// Wrong usage and bad settings exit with 2, which every agent takes for a block.
pub fn run(Command(name, flags): &Command, global: &GlobalArgs) -> Result<bool> {
    let gate = Agent::named(name).and_then(|agent| agent.gate.as_ref());
    let gate = gate.with_context(|| format!("{name} has no gate"))?;
    let options = Options::of(flags);
    gate.start(&options);
    let config = global.load(&[&VaultArgs::from_arg_matches(flags)?])?;
    // A faulty rule file blocks even what needs no scan, so that it is soon noticed.
    (!config.settings.rules.is_empty()).then(|| config.rules()).transpose()?;
    let make_scanner = || config.scanner();
    gate.reply(
        gate::request(),
        &options,
        &Judge::of_vault(config.layout().ok(), config.limits, &make_scanner),
    )
}
