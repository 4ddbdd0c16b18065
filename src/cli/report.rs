//! `report`: one self-contained page about a vault or a scan.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::flags::{GlobalArgs, VaultArgs};
use super::period::PeriodArgs;
use crate::report::html::{of_scan, of_vault};
use crate::report::say;

#[derive(clap::Args)]
pub struct Args {
    /// Skills to scan, as `scan` takes them. With none, the report is about the vault
    #[arg(value_name = "PATH", conflicts_with_all = ["vault", "since", "until"])]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    vault: VaultArgs,
    #[command(flatten)]
    period: PeriodArgs,
    /// Write HTML, which is the only format
    #[arg(long)]
    html: bool,
    /// Where to write the page [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// How many skills to show with their source and their rebuild, the worst first
    #[arg(long, value_name = "COUNT", default_value_t = 200)]
    sources: usize,
}

/// Passes once the page is written, whatever the verdicts in it.
pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    ensure!(
        args.out.is_some() || !io::stdout().is_terminal(),
        "say where the page goes, with --out FILE or a redirection"
    );
    let page = if args.paths.is_empty() {
        let config = global.load(&[&args.vault])?;
        of_vault::page(&config.layout()?, &config.scanner()?, args.sources, args.period.period())?
    } else {
        of_scan::page(&args.paths, &global.load(&[])?.scanner()?, args.sources)?
    };
    let html = page.render()?;
    match &args.out {
        None => say(html)?,
        // It quotes the quarantine, so it is no more open than the quarantine is.
        Some(path) => (File::options().write(true).create(true).truncate(true).mode(0o600))
            .open(path)
            .and_then(|mut file| writeln!(file, "{html}"))
            .with_context(|| format!("cannot write {}", path.display()))?,
    }
    Ok(true)
}
