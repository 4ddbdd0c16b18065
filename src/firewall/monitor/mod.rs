//! Telling the operator how the vault is: its status, metrics and a webhook. It decides nothing.

mod health;
pub mod metrics;
mod server;
mod status;
mod status_file;
mod webhook;
mod webhook_sender;

use std::net::SocketAddr;

use anyhow::Result;

pub use self::health::Health;
pub use self::status::Status;
pub use self::status_file::{PolicyInForce, StatusFile};
pub use self::webhook::Webhook;
use super::shown;
use crate::firewall::vault::{DaemonLock, Layout};

/// Each part is off unless the operator has set it.
pub struct Monitor {
    pub metrics: Option<SocketAddr>,
    pub webhook: Option<Webhook>,
}

impl Monitor {
    /// Its threads run until the process ends. The lock shows that no other daemon has them.
    pub fn start(self, layout: &Layout, _: &DaemonLock) -> Result<StatusFile> {
        let status_file = StatusFile::new(layout, self.webhook.is_some());
        self.metrics.map(|address| server::start(address, layout)).transpose()?;
        self.webhook.map(|webhook| webhook_sender::start(webhook, layout)).transpose()?;
        Ok(status_file)
    }
}
