//! `watch`: the daemon.

use std::num::{NonZeroU16, NonZeroU32};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;
use std::{env, io};

use anyhow::{Context, Result};

use super::model_settings::ModelArgs;
use super::monitoring::MonitorArgs;
use super::settings::{Settings, VaultArgs, choose};
use super::vault_settings::Use;
use crate::daemon::{self, End, Pace};
use crate::vault::{Claim, Vault};

const DEFAULT_JOBS: u16 = 2;
const DEFAULT_SETTLE_MS: u32 = 1000;
const DEFAULT_RESCAN_SECONDS: u32 = 30;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    vault: VaultArgs,
    /// How many drops to work on at once. With a model, one more that needs none [default: 2]
    #[arg(long, value_name = "COUNT")]
    jobs: Option<NonZeroU16>,
    /// How long a copied drop must lie unchanged before it is taken [default: 1000]
    #[arg(long, value_name = "MILLISECONDS")]
    settle_ms: Option<u32>,
    /// How often to look for drops that no event announced, and for new rules or policy [default: 30]
    #[arg(long, value_name = "SECONDS")]
    rescan_seconds: Option<NonZeroU32>,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    monitor: MonitorArgs,
}

pub fn run(args: &Args, settings: &Settings) -> Result<bool> {
    let file = &settings.file;
    let jobs = choose(args.jobs, "JOBS", file.jobs)?.map_or(DEFAULT_JOBS, u16::from);
    let settle = choose(args.settle_ms, "SETTLE_MS", file.settle_ms)?.unwrap_or(DEFAULT_SETTLE_MS);
    let rescan = choose(args.rescan_seconds, "RESCAN_SECONDS", file.rescan_seconds)?;
    let pace = Pace {
        jobs: jobs.into(),
        settle: Duration::from_millis(settle.into()),
        rescan: Duration::from_secs(rescan.map_or(DEFAULT_RESCAN_SECONDS, u32::from).into()),
    };
    let layout = settings.layout(&args.vault)?;
    let monitor = args.monitor.choose(settings)?;
    let pipeline = settings.rebuilding_pipeline(&args.model, Some(&layout))?;
    let vault = Vault::open(layout)?;
    let claim = Claim::take(vault.layout())?;
    settings.square_with(vault.layout(), &pipeline, Use::Daemon)?;
    let mut board = monitor.start(vault.layout(), &claim)?;
    let observe = |pipeline: &_, load| board.post(pipeline, load);
    match daemon::run(pipeline, vault, pace, settings.rule_folders.clone(), &claim, observe)? {
        End::Stopped => Ok(true),
        End::RulesChanged => Err(start_again()).context("cannot start again with the new rules"),
    }
}

/// In place, so that the process keeps its id and whatever supervises it sees no exit.
fn start_again() -> io::Error {
    tracing::info!("the rules have changed; starting again");
    let mut arguments = env::args_os();
    let called = arguments.next().unwrap_or_default();
    // After an upgrade, the file that is running has no name.
    let program = env::current_exe().ok().filter(|path| path.exists());
    Command::new(program.unwrap_or_else(|| called.into())).args(arguments).exec()
}
