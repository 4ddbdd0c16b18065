//! The daemon's settings for metrics and the webhook.

use std::net::SocketAddr;

use anyhow::Result;

use super::settings::{Settings, choose};
use crate::monitor::{Monitor, Webhook};

#[derive(clap::Args)]
#[command(next_help_heading = "Monitoring")]
pub struct MonitorArgs {
    /// Serve Prometheus metrics at this address, such as 127.0.0.1:9464 [default: off]
    #[arg(long, value_name = "IP:PORT")]
    metrics_listen: Option<SocketAddr>,
    /// Post a notice here for each skill that is stopped [default: off]. Other users can read a
    /// command line, so give a URL with a token in it as VAULT_SKILLS_WEBHOOK_URL
    #[arg(long, value_name = "URL")]
    webhook_url: Option<String>,
}

impl MonitorArgs {
    pub fn choose(&self, settings: &Settings) -> Result<Monitor> {
        let file = &settings.file;
        let url = choose(self.webhook_url.clone(), "WEBHOOK_URL", file.webhook_url.clone())?;
        let secret = choose(None, "WEBHOOK_SECRET", file.webhook_secret.clone())?;
        Ok(Monitor {
            metrics: choose(self.metrics_listen, "METRICS_LISTEN", file.metrics_listen)?,
            webhook: url.map(|url| Webhook::new(&url, secret.as_deref())).transpose()?,
        })
    }
}
