//! `gate`: a verdict for an agent that is about to install or load something.
//!
//! Each agent that has a gate is a subcommand, with the flags that the agent's own file declares.

use std::sync::Arc;

use anyhow::{Context, Result};
use clap::{ArgMatches, FromArgMatches, Subcommand};

use super::flags::GlobalArgs;
use crate::agents::{AGENTS, Agent};
use crate::scanner::policy::PolicySource;

/// The agent's name, and its flags.
pub struct Command(String, ArgMatches);

impl Subcommand for Command {
    fn augment_subcommands(command: clap::Command) -> clap::Command {
        command.subcommands(
            AGENTS.iter().filter_map(|agent| {
                Some((agent.gate.as_ref()?.flags)(clap::Command::new(agent.name)))
            }),
        )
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
    gate.start(flags)?;
    let config = global.load(&[])?;
    let rules = config.rules()?;
    gate.reply(flags, &|| {
        let policy = PolicySource::open(config.settings.policy.as_deref(), Arc::clone(&rules))?;
        config.scanner_under(policy)
    })
}
