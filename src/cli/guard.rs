//! `guard`: the agent's side. Run before the agent starts, or as a hook before a skill loads.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::audit::FreshnessArgs;
use super::flags::GlobalArgs;
use crate::agents::{AGENTS, Agent, guard};
use crate::audit::{Audited, PublicKey};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of skills. Everything in it must be certified, unchanged and in service. The first
    /// is the certified volume: it must have a signed index, which --earlier and --min-serial check
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The vault's public key
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    #[command(flatten)]
    freshness: FreshnessArgs,
    /// Also check the other folders that this agent loads skills from
    #[arg(long, value_parser = agent_by_name())]
    agent: Option<&'static Agent>,
    /// Act as a hook: refuse with exit code 2, in words that quote nothing from a skill
    #[arg(long, conflicts_with = "command")]
    hook: bool,
    /// What to run in this process's place if all is well
    #[arg(last = true)]
    command: Vec<OsString>,
}

fn agent_by_name() -> impl TypedValueParser<Value = &'static Agent> {
    let names = PossibleValuesParser::new(AGENTS.iter().map(|agent| agent.name));
    names.try_map(|name| Agent::named(&name).ok_or("there is no such agent"))
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let limits = global.load(&[])?.limits;
    let key = PublicKey::read(&args.key)?;
    let refused =
        guard::refusals(&args.folders, args.agent, &key, &args.freshness.read()?, &limits)?;
    if args.hook {
        // The agent reads this, and whoever planted a folder chose its name.
        let count = refused.len();
        ensure!(count == 0, "skills are blocked: {count} failed verification. Tell the operator.");
    }
    for (folder, Audited { name, outcome }) in &refused {
        for problem in outcome.as_ref().err().into_iter().flatten() {
            super::print_error(&anyhow!("refused {name} in {}: {problem}", folder.display()));
        }
    }
    match args.command.split_first() {
        Some((program, arguments)) if refused.is_empty() => {
            let failure: io::Error = Command::new(program).args(arguments).exec();
            Err(failure).with_context(|| format!("cannot run {}", program.display()))
        }
        _ => Ok(refused.is_empty()),
    }
}
