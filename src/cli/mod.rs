//! Arguments and output, one file a command.

mod audit;
#[cfg(feature = "feishu")]
mod bot;
mod cdr;
mod certify;
mod doctor;
mod eval;
mod examples;
mod fail_on;
mod fetch;
mod gate;
mod guard;
mod health;
pub mod inputs;
mod keys;
mod logging;
mod manual;
mod model_settings;
mod monitoring;
mod needs;
mod output;
mod policy;
mod progress;
mod quarantine;
mod report;
mod review_settings;
mod rules;
mod scan;
mod settings;
mod skills;
mod status;
mod train;
mod vault_settings;
mod verify;
mod watch;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::logging::complain;
use self::settings::Settings;

#[derive(Parser)]
#[command(name = "vault-skills", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: settings::GlobalArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Inspect the skills, plugins and repositories below a path, or in a download
    Scan(scan::Args),
    /// Give every line of every file a class, and fail on a line that has none
    Verify(verify::Args),
    /// Rebuild a skill without its hidden carriers, and list what was removed
    Cdr(cdr::Args),
    /// Inspect, rebuild, sign and publish, once
    Certify(certify::Args),
    /// Certify whatever is dropped in the vault's inbound folder, until stopped
    Watch(watch::Args),
    /// Download a skill from ClawHub or GitHub into the vault's inbound folder
    Fetch(fetch::Args),
    /// Tell OpenClaw or Claude Code whether to install or load something
    #[command(subcommand)]
    Gate(gate::Command),
    /// Scan what users send in Feishu or Lark, until stopped
    #[cfg(feature = "feishu")]
    Bot(bot::Args),
    /// Measure precision, recall and false alarms on a labelled set of skills
    Eval(eval::Args),
    /// Fit model review's fast path to a labelled set, and measure it
    Train(train::Args),
    /// Look at held and blocked skills, and decide on them
    #[command(subcommand)]
    Quarantine(quarantine::Command),
    /// Check the policy file
    #[command(subcommand)]
    Policy(policy::Command),
    /// List, compare, remove, roll back and recheck the certified skills
    #[command(subcommand)]
    Skills(skills::Command),
    /// List, explain and test the rules
    #[command(subcommand)]
    Rules(rules::Command),
    /// Check signatures and read the ledger
    #[command(subcommand)]
    Audit(audit::Command),
    /// Make, show, rotate and revoke the signing key
    #[command(subcommand)]
    Keys(keys::Command),
    /// In the agent's container: refuse tampered and side-loaded skills, with the public key alone
    Guard(guard::Args),
    /// Try a small skill; check the kernel, volumes, key, ledger, rules, policy and models, and say how to mend each
    Doctor(doctor::Args),
    /// Write one HTML page about a vault or a scan
    Report(report::Args),
    /// Show the daemon, the queue, the quarantine, the ledger, the key, the policy and model use
    Status(status::Args),
    /// Pass while a daemon is watching the vault
    Health(settings::VaultArgs),
    /// Print the completion script for a shell
    Completions(manual::CompletionsArgs),
    /// Print the manual page, or write one for each command
    Man(manual::ManArgs),
}

pub fn main() -> ExitCode {
    let cli = Cli::from_arg_matches(&command().get_matches()).unwrap_or_else(|error| error.exit());
    match run(cli) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            complain(&error);
            ExitCode::from(2)
        }
    }
}

fn command() -> clap::Command {
    examples::add_to(Cli::command())
}

/// Whether everything passed.
fn run(cli: Cli) -> Result<bool> {
    if let Command::Gate(command) = &cli.command {
        gate::arm(command);
    }
    let settings = Settings::load(&cli.global);
    logging::start(
        cli.global.log_format,
        settings.as_ref().ok().and_then(|it| it.file.log_format),
    )?;
    let mut settings = settings?;
    cli.command.load_what_it_needs(&mut settings)?;
    match cli.command {
        Command::Scan(args) => scan::run(&args, &settings),
        Command::Verify(args) => verify::run(&args, &settings),
        Command::Cdr(args) => cdr::run(&args, &settings),
        Command::Certify(args) => certify::run(&args, &settings),
        Command::Watch(args) => watch::run(&args, &settings),
        Command::Fetch(args) => fetch::run(&args, &settings),
        Command::Gate(command) => gate::run(&command, &settings),
        #[cfg(feature = "feishu")]
        Command::Bot(args) => bot::run(&args, settings),
        Command::Eval(args) => eval::run(&args, &settings),
        Command::Train(args) => train::run(&args, &settings),
        Command::Quarantine(command) => quarantine::run(&command, &settings),
        Command::Policy(command) => policy::run(&command, &settings),
        Command::Skills(command) => skills::run(&command, &settings),
        Command::Rules(command) => rules::run(&command, &settings),
        Command::Audit(command) => audit::run(&command, &settings),
        Command::Keys(command) => keys::run(&command, &settings),
        Command::Guard(args) => guard::run(&args, &settings),
        Command::Doctor(args) => doctor::run(&args, &settings),
        Command::Report(args) => report::run(&args, &settings),
        Command::Status(args) => status::run(&args, &settings),
        Command::Health(args) => health::run(&args, &settings),
        Command::Completions(args) => manual::completions(&args),
        Command::Man(args) => manual::man(&args),
    }
}
