//! `watch`: the daemon.

use std::num::{NonZeroU16, NonZeroU32};
use std::time::Duration;

use anyhow::Result;

use super::monitoring::MonitorArgs;
use super::settings::{RebuildArgs, Settings, VaultArgs, choose};
use crate::daemon::{self, Pace};
use crate::vault::{Claim, Vault};

const DEFAULT_JOBS: u16 = 2;
const DEFAULT_SETTLE_MS: u32 = 1000;
const DEFAULT_RESCAN_SECONDS: u32 = 30;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    vault: VaultArgs,
    /// How many drops to work on at once [default: 2]
    #[arg(long, value_name = "COUNT")]
    jobs: Option<NonZeroU16>,
    /// How long a copied drop must lie unchanged before it is taken [default: 1000]
    #[arg(long, value_name = "MILLISECONDS")]
    settle_ms: Option<u32>,
    /// How often to look for drops that no event announced [default: 30]
    #[arg(long, value_name = "SECONDS")]
    rescan_seconds: Option<NonZeroU32>,
    #[command(flatten)]
    rebuild: RebuildArgs,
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
    let pipeline = settings.rebuilding_pipeline(&args.rebuild, Some(&layout))?;
    let vault = Vault::open(layout)?;
    let claim = Claim::take(vault.layout())?;
    let mut board = monitor.start(vault.layout(), &claim)?;
    let observe = |pipeline: &_, load| board.post(pipeline, load);
    daemon::run(pipeline, vault, pace, &claim, observe)?;
    Ok(true)
}
