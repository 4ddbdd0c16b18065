//! `watch`: the daemon.

use std::net::SocketAddr;
use std::num::{NonZeroU16, NonZeroU32};

use anyhow::Result;

use super::flags::{GlobalArgs, ModelArgs, SetsFlags, VaultArgs};
use crate::config::Flags;
use crate::firewall::vault::DaemonLock;
use crate::firewall::{Firewall, daemon};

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

#[derive(clap::Args)]
#[command(next_help_heading = "Monitoring")]
struct MonitorArgs {
    /// Serve Prometheus metrics at this address, such as 127.0.0.1:9464 [default: off]
    #[arg(long, value_name = "IP:PORT")]
    metrics_listen: Option<SocketAddr>,
    /// Post a notice here for each skill that is stopped [default: off]. Other users can read a
    /// command line, so give a URL with a token in it as VAULT_SKILLS_WEBHOOK_URL
    #[arg(long, value_name = "URL")]
    webhook_url: Option<String>,
}

impl SetsFlags for Args {
    fn set(&self, Flags { settings, .. }: &mut Flags) {
        settings.jobs = self.jobs;
        settings.settle_ms = self.settle_ms;
        settings.rescan_seconds = self.rescan_seconds;
        settings.metrics_listen = self.monitor.metrics_listen;
        settings.webhook_url = self.monitor.webhook_url.clone();
    }
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.vault, &args.model, args])?;
    let layout = config.layout()?;
    let monitor = config.monitor()?;
    let firewall = Firewall::open(config.scanner_for_certifying(&layout)?, layout)?;
    let daemon_lock = DaemonLock::take(firewall.vault().layout())?;
    config.save_as_daemon(firewall.vault())?;
    let mut status_file = monitor.start(firewall.vault().layout(), &daemon_lock)?;
    let observe = |scanner: &_, load, troubles| status_file.update(scanner, load, troubles);
    daemon::run(
        firewall,
        config.queue_settings(),
        config.settings.rules.clone(),
        &daemon_lock,
        observe,
    )?;
    Ok(true)
}
