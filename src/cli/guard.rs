//! `guard`: the agent's side. Run before the agent starts, or as a hook before a skill loads.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};

use super::audit::FreshnessArgs;
use super::flags::{GlobalArgs, VaultArgs, agent_by_name};
use super::print_error;
use crate::agents::gate::{self, Options};
use crate::agents::guard::{Guard, Refusal};
use crate::agents::setup::{self, Fate};
use crate::agents::{Agent, Judge, Surroundings};
use crate::audit::PublicKey;
use crate::config::Config;
use crate::firewall::vault::Layout;
use crate::report::agents::describe_stopped;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of skills, or one skill. Each must be certified, unchanged and in service. The first
    /// folder is the certified volume, whose signed index --earlier and --min-serial check
    #[arg(value_name = "DIR", requires = "key")]
    folders: Vec<PathBuf>,
    /// The vault's public key. Without it, a skill may also pass by a scan or an approval
    #[arg(long, value_name = "FILE", requires = "folders", required_unless_present = "agent")]
    key: Option<PathBuf>,
    #[command(flatten)]
    freshness: FreshnessArgs,
    /// Check all that this agent would load here
    #[arg(long, value_parser = agent_by_name())]
    agent: Option<&'static Agent>,
    /// Act as a hook: judge the skill that the event names, and refuse with exit code 2, in words
    /// that quote nothing from a skill
    #[arg(long, conflicts_with = "command", requires = "key")]
    hook: bool,
    #[command(flatten)]
    vault: VaultArgs,
    /// What to run in this process's place if all is well
    #[arg(last = true)]
    command: Vec<OsString>,
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let passed = match (&args.key, args.agent) {
        (Some(key), _) => only_certified(args, key, &global.load(&[])?)?,
        (None, agent) => {
            on_this_machine(agent.context("name an agent")?, &global.load(&[&args.vault])?)?
        }
    };
    match args.command.split_first() {
        Some((program, arguments)) if passed => {
            let failure: io::Error = Command::new(program).args(arguments).exec();
            Err(failure).with_context(|| format!("cannot run {}", program.display()))
        }
        _ => Ok(passed),
    }
}

fn only_certified(args: &Args, key: &Path, config: &Config) -> Result<bool> {
    let around_the_key = key.ancestors().nth(2).map(Layout::new);
    let vaults = around_the_key.into_iter().chain(config.layout().ok());
    let guard = Guard {
        folders: &args.folders,
        key: &PublicKey::read(key)?,
        freshness: &args.freshness.read()?,
        limits: &config.limits,
        own_volumes: vaults.map(|vault| vault.certified()).collect(),
    };
    let make_scanner = || config.scanner();
    let (in_service, fault) =
        guard.in_service().map_or_else(|it| (None, Some(it)), |it| (it, None));
    let has_an_index = in_service.is_some();
    let judge = Judge::of_volume(in_service, config.limits, &make_scanner);
    if args.hook && has_an_index && !io::stdin().is_terminal() {
        answer_event(args, &judge);
    }
    let refused = guard.refusals(args.agent, &judge)?;
    if args.hook {
        // The agent reads this, and whoever planted a folder chose its name.
        let count = refused.len().max(fault.iter().len());
        ensure!(
            count == 0,
            "skills are blocked: {count} failed verification. The operator can run `vault-skills guard` without --hook to see which."
        );
    }
    for Refusal { folder, name, causes } in &refused {
        causes
            .iter()
            .for_each(|it| print_error(&anyhow!("refused {name} in {}: {it}", folder.display())));
    }
    if let Some(fault) = fault.as_ref().filter(|_| refused.is_empty()) {
        print_error(&anyhow!("refused the index: {fault}"));
    }
    Ok(refused.is_empty() && fault.is_none())
}

/// Returns only if standard input has no event that names what is being loaded.
fn answer_event(args: &Args, judge: &Judge) {
    let Ok(event) = gate::request() else { return };
    let name = match event["hook_event_name"].as_str() {
        Some("PreToolUse" | "UserPromptExpansion" | "ConfigChange") => "claude-code",
        Some("BeforeTool") => "gemini-cli",
        _ => return,
    };
    let agent =
        Agent::named(name).filter(|it| args.agent.is_none_or(|given| given.name == it.name));
    if let Some(gate) = agent.and_then(|agent| agent.gate.as_ref()) {
        let options = Options { roots: args.folders.clone(), ..Options::default() };
        gate.start(&options);
        gate.reply(Ok(event), &options, judge);
    }
}

/// Passes if nothing that is stopped is left in the agent's reach.
fn on_this_machine(agent: &Agent, config: &Config) -> Result<bool> {
    let make_scanner = || config.scanner();
    let judge = Judge::of_vault(config.layout().ok(), config.limits, &make_scanner);
    let here = Surroundings::of_this_process()?;
    let stopped = setup::before_start(agent, &here, &judge)?;
    stopped.iter().for_each(|it| eprintln!("{}", describe_stopped(it, &here)));
    if stopped.iter().any(|it| matches!(it.fate, Fate::StillThere)) {
        let next = "`vault-skills scan` shows the evidence. Remove it, or after `vault-skills setup`, approve it with `vault-skills quarantine review`";
        print_error(&anyhow!("{} would load what is stopped. {next}", agent.name));
        return Ok(false);
    }
    if !stopped.is_empty() {
        eprintln!("Next: vault-skills quarantine review");
    }
    Ok(true)
}
