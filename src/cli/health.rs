//! `health`: a container's health check, which needs no shell and no port.

use anyhow::Result;

use super::flags::{GlobalArgs, VaultArgs};
use crate::firewall::vault::DaemonState;
use crate::report::say;

pub fn run(args: &VaultArgs, global: &GlobalArgs) -> Result<bool> {
    let state = DaemonState::of(&global.load(&[args])?.layout()?)?;
    say(state.describe())?;
    Ok(state == DaemonState::Watching)
}
