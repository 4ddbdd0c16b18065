//! `backup`, `restore` and `recover`.

use std::fs::File;
use std::io::{self, BufReader, IsTerminal, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::flags::{GlobalArgs, VaultArgs};
use crate::firewall::vault::Layout;
use crate::firewall::{Firewall, Incident, Recovery};
use crate::report::{say, text};
use crate::skill::Escaped;

#[derive(clap::Args)]
pub struct BackupArgs {
    /// Where to write it, or - for standard output
    file: PathBuf,
    #[command(flatten)]
    vault: VaultArgs,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// What `backup` wrote, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    vault: VaultArgs,
}

#[derive(clap::Args)]
pub struct RecoverArgs {
    #[command(flatten)]
    vault: VaultArgs,
}

pub fn back_up(BackupArgs { file, vault }: &BackupArgs, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[vault])?;
    let firewall = Firewall::open_existing(config.scanner_for_unpacking()?, config.layout()?)?;
    if file.as_os_str() == "-" {
        ensure!(
            !io::stdout().is_terminal(),
            "a backup is not for a terminal; redirect it (with docker compose exec, add -T)"
        );
        return firewall.back_up_through(io::stdout().lock()).map(|()| true);
    }
    firewall.back_up_to(file)?;
    let key = match config.settings.key_file {
        Some(_) => "the key that you supply is not in it",
        None => "it holds the private key, so keep it as safe as that",
    };
    say(format!("written to {}; {key}", Escaped::path(file))).map(|()| true)
}

pub fn restore(RestoreArgs { file, vault }: &RestoreArgs, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[vault])?;
    let backup: Box<dyn Read> = if file.as_os_str() == "-" {
        Box::new(io::stdin().lock())
    } else {
        let cannot = || format!("cannot read {}", file.display());
        Box::new(BufReader::new(File::open(file).with_context(cannot)?))
    };
    let layout = config.layout()?;
    let scanner = config.scanner_for_unpacking()?;
    print(&Firewall::open_and_restore(scanner, layout.clone(), backup)?, &layout)
}

pub fn recover(RecoverArgs { vault }: &RecoverArgs, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[vault])?;
    let layout = config.layout()?;
    // `state/` may be what was lost.
    layout
        .require()
        .or_else(|error| if layout.certified().is_dir() { Ok(()) } else { Err(error) })?;
    let scanner = config.scanner_for_certifying(&layout)?;
    print(&Firewall::open_and_recover(scanner, layout.clone())?, &layout)
}

/// Passes unless a skill that was on the volume is now stopped.
fn print(
    Recovery { caught_up, reports, incidents, in_service }: &Recovery,
    layout: &Layout,
) -> Result<bool> {
    if !caught_up.changed {
        say("The ledger was not behind the volume.")?;
    }
    for path in &caught_up.set_aside {
        say(format!("set aside  {}", Escaped::path(path)))?;
    }
    for name in &caught_up.taken_over {
        say(format!("kept       {name}  as the volume has it"))?;
    }
    for name in &caught_up.taken_out {
        say(format!("stays out  {name}  the volume no longer had it"))?;
    }
    reports.iter().try_for_each(text::summary)?;
    for Incident { name, action, cause } in incidents {
        say(format!("{:<9}  {name}  {cause}", action.as_str()))?;
    }
    if caught_up.has_new_key {
        let key = layout.public_key();
        say(format!("The vault has a new key. Give {} to every verifier.", key.display()))?;
    }
    say(format!("{in_service} in service"))?;
    Ok(reports.iter().all(|report| report.verdict.is_success()))
}
