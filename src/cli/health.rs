//! `health`: a container's health check, which needs no shell and no port.

use anyhow::Result;

use super::flags::{GlobalArgs, SetsFlags, VaultArgs};
use crate::config::Flags;
use crate::firewall::monitor::Health;
use crate::firewall::vault::DaemonState;
use crate::report::say;

/// A slip in the vault's config file does not stop a daemon that is running.
struct WithoutVaultConfig;

impl SetsFlags for WithoutVaultConfig {
    fn set(&self, flags: &mut Flags) {
        flags.works_on_a_vault = false;
    }
}

pub fn run(args: &VaultArgs, global: &GlobalArgs) -> Result<bool> {
    let health = Health::of(&global.load(&[args, &WithoutVaultConfig])?.layout()?)?;
    let mut causes: Vec<&str> =
        health.troubles.iter().filter(|it| it.stops_work).map(|it| it.cause.as_str()).collect();
    if causes.is_empty() || health.state == DaemonState::Absent {
        causes.insert(0, health.state.describe());
    }
    causes.iter().try_for_each(say)?;
    Ok(health.is_working())
}
