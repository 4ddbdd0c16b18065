//! `watch`: the daemon.

use std::num::{NonZeroU16, NonZeroU32};
use std::time::Duration;

use anyhow::Result;

use super::settings::{RebuildArgs, Settings, VaultArgs, choose};
use crate::daemon::{self, Pace};
use crate::vault::Vault;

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
    let pipeline = settings.rebuilding_pipeline(&args.rebuild, Some(&layout))?;
    daemon::run(pipeline, Vault::open(layout)?, pace)?;
    Ok(true)
}
