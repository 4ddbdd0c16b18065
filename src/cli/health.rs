//! `health`: a container's health check, which needs no shell and no port.

use anyhow::Result;

use super::output::say;
use super::settings::{Settings, VaultArgs};
use crate::vault::DaemonState;

pub fn run(args: &VaultArgs, settings: &Settings) -> Result<bool> {
    let state = DaemonState::of(&settings.layout(args)?)?;
    say(state.describe())?;
    Ok(state == DaemonState::Watching)
}
