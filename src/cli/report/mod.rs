//! `report`: one self-contained page about a vault or a scan.

mod of_scan;
mod of_vault;
mod page;
mod row;
mod source;
mod timeline;

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::output::say;
use super::settings::{Settings, VaultArgs};
use crate::skill::Scope;

#[derive(clap::Args)]
pub struct Args {
    /// Skills to scan, as `scan` takes them. With none, the report is about the vault
    #[arg(value_name = "PATH", conflicts_with = "vault")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    vault: VaultArgs,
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
pub fn run(args: &Args, settings: &Settings) -> Result<bool> {
    ensure!(
        args.out.is_some() || !io::stdout().is_terminal(),
        "say where the page goes, with --out FILE or a redirection"
    );
    let pipeline = settings.pipeline()?;
    let page = match args.paths.as_slice() {
        [] => of_vault::page(&settings.layout(&args.vault)?, &pipeline, args.sources)?,
        paths => {
            let scanner = settings.pipeline()?.scanning(Scope::Skills);
            of_scan::page(paths, &scanner, &pipeline, args.sources)?
        }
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
