//! The command line, one file a command. It parses arguments and prints, and decides nothing.

mod ask;
mod audit;
mod backup;
#[cfg(feature = "feishu")]
mod bot;
mod cdr;
mod certify;
mod doctor;
mod eval;
mod examples;
mod fetch;
mod flags;
mod gate;
mod guard;
mod health;
mod keys;
mod list;
mod logging;
mod manual;
mod period;
mod policy;
mod prune;
mod pull;
mod push;
mod quarantine;
mod report;
mod rules;
mod scan;
mod setup;
mod skills;
mod status;
mod train;
mod verify;
mod watch;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::flags::{GlobalArgs, VaultArgs};
use self::logging::print_error;

#[derive(Parser)]
#[command(name = "vault-skills", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Inspect all that your agents would load, or what is below a path or in a download
    Scan(scan::Args),
    /// Protect your agents on this machine: certify what is installed, and add their hooks
    Setup(setup::Args),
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
    /// Fetch and certify a source's skills, and record them in skills.toml and skills.lock
    Add(list::AddArgs),
    /// Make the vault match skills.toml, and take the updates that have waited
    Sync(list::SyncArgs),
    /// Show which skills of the list have changed or gone at their source
    Outdated(list::Common),
    /// Publish the certified skills to an OCI registry
    Push(push::Args),
    /// Make a folder what a vault has pushed. The public key is enough
    Pull(pull::Args),
    /// Answer an agent's hook: whether to install or load something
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
    /// Write the vault's state and quarantine to one file, also beside a running daemon
    Backup(backup::BackupArgs),
    /// Read a backup into a vault. It undoes no removal or revocation that the vault can still see
    Restore(backup::RestoreArgs),
    /// Bring a vault whose state is old, empty or damaged up to its signed volume
    Recover(backup::RecoverArgs),
    /// Delete old versions and originals, by age or count. What is in service or undecided stays
    Prune(prune::Args),
    /// Check what an agent would load, and then start it. In its container, the public key is enough
    Guard(guard::Args),
    /// Try a small skill; check the kernel, volumes, key, ledger, rules, policy and models, and say how to mend each
    Doctor(doctor::Args),
    /// Write one HTML page about a vault or a scan
    Report(report::Args),
    /// Show the daemon, the queue, the quarantine, the ledger, the key, the policy and model use
    Status(status::Args),
    /// Pass while a daemon is watching the vault and can do its job
    Health(VaultArgs),
    /// Print the completion script for a shell
    Completions(manual::CompletionsArgs),
    /// Print the manual page, or write one for each command
    Man(manual::ManArgs),
}

pub fn main() -> ExitCode {
    crate::sandbox::use_built_in_name_services();
    let cli = Cli::from_arg_matches(&command().get_matches()).unwrap_or_else(|error| error.exit());
    match run(cli) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            print_error(&error);
            ExitCode::from(2)
        }
    }
}

fn command() -> clap::Command {
    examples::add_to(Cli::command())
}

/// Whether everything passed.
fn run(Cli { command, global }: Cli) -> Result<bool> {
    match command {
        Command::Scan(args) => scan::run(&args, &global),
        Command::Setup(args) => setup::run(&args, &global),
        Command::Verify(args) => verify::run(&args, &global),
        Command::Cdr(args) => cdr::run(&args, &global),
        Command::Certify(args) => certify::run(&args, &global),
        Command::Watch(args) => watch::run(&args, &global),
        Command::Fetch(args) => fetch::run(&args, &global),
        Command::Add(args) => list::add(&args, &global),
        Command::Sync(args) => list::sync(&args, &global),
        Command::Outdated(args) => list::outdated(&args, &global),
        Command::Push(args) => push::run(&args, &global),
        Command::Pull(args) => pull::run(&args, &global),
        Command::Gate(command) => gate::run(&command, &global),
        #[cfg(feature = "feishu")]
        Command::Bot(args) => bot::run(&args, &global),
        Command::Eval(args) => eval::run(&args, &global),
        Command::Train(args) => train::run(&args, &global),
        Command::Quarantine(command) => quarantine::run(&command, &global),
        Command::Policy(command) => policy::run(&command, &global),
        Command::Skills(command) => skills::run(&command, &global),
        Command::Rules(command) => rules::run(&command, &global),
        Command::Audit(command) => audit::run(&command, &global),
        Command::Keys(command) => keys::run(&command, &global),
        Command::Backup(args) => backup::back_up(&args, &global),
        Command::Restore(args) => backup::restore(&args, &global),
        Command::Recover(args) => backup::recover(&args, &global),
        Command::Prune(args) => prune::run(&args, &global),
        Command::Guard(args) => guard::run(&args, &global),
        Command::Doctor(args) => doctor::run(&args, &global),
        Command::Report(args) => report::run(&args, &global),
        Command::Status(args) => status::run(&args, &global),
        Command::Health(args) => health::run(&args, &global),
        Command::Completions(args) => manual::completions(&args),
        Command::Man(args) => manual::man(&args),
    }
}
