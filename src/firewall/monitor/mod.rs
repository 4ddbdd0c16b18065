//! Telling the operator how the vault is: its status, metrics and a webhook. It decides nothing.

mod bulletin;
mod courier;
pub mod metrics;
mod server;
mod status;
mod webhook;

use std::net::SocketAddr;

use anyhow::Result;

pub use self::bulletin::{Board, PolicyInForce};
pub use self::status::Status;
pub use self::webhook::Webhook;
use crate::firewall::vault::{Claim, Layout};
use crate::skill::Escaped;

/// Each part is off unless the operator has set it.
pub struct Monitor {
    pub metrics: Option<SocketAddr>,
    pub webhook: Option<Webhook>,
}

impl Monitor {
    /// Its threads run until the process ends. The claim shows that no other daemon has them.
    pub fn start(self, layout: &Layout, _: &Claim) -> Result<Board> {
        let board = Board::new(layout, self.webhook.is_some());
        self.metrics.map(|address| server::start(address, layout)).transpose()?;
        self.webhook.map(|webhook| courier::start(webhook, layout)).transpose()?;
        Ok(board)
    }
}

/// An error can quote a file name from a drop.
fn shown(error: &anyhow::Error) -> Escaped {
    format!("{error:#}").into()
}
