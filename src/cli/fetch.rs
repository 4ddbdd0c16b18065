//! `fetch`: from a registry into `inbound/`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use super::flags::{GlobalArgs, RegistryArgs, VaultArgs};
use crate::config::Config;
use crate::firewall::vault::InboundWriter;
use crate::report::say;
use crate::skill::{Escaped, Origin, Scope};
use crate::sources::{Download, Failure, Unpacker, relay};

#[derive(clap::Args)]
pub struct Args {
    /// On ClawHub, @owner/slug[@version], a bare slug or its URL. On GitHub, owner/repo[/path][@ref] or its URL
    #[arg(required_unless_present = "serve")]
    source: Option<String>,
    /// Download what `add`, `sync` and `outdated` ask for at this socket, until stopped
    #[arg(long, value_name = "SOCKET", conflicts_with_all = ["source", "json"])]
    serve: Option<PathBuf>,
    #[command(flatten)]
    vault: VaultArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    registries: RegistryArgs,
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.vault, &args.registries])?;
    let scanner = config.scanner_for_unpacking()?;
    if let Some(socket) = &args.serve {
        relay::serve(socket, || config.sources(), &scanner.unpacker(Scope::Packages))?;
        return Ok(true);
    }
    let layout = config.layout()?;
    let Some(Download { listing, folder, .. }) = download(
        args.source.as_deref().unwrap_or_default(),
        &config,
        &scanner.unpacker(Scope::Skills),
    )?
    else {
        return Ok(false);
    };
    let drop = Escaped::path(&InboundWriter::open(layout)?.deliver(folder, &listing)?);
    if listing.suspicious {
        tracing::warn!("the registry marks this skill as suspicious, so it will be held");
    }
    if args.json {
        say(json!({"drop": drop, "origin": Origin::Fetched(Box::new(listing))}))?;
    } else {
        say(format!("fetched    {listing}\n  written to {drop}"))?;
    }
    Ok(true)
}

/// The checked files of `source`, or `None` once the user has been told why there are none.
pub fn download(
    source: &str,
    config: &Config,
    unpacker: &dyn Unpacker,
) -> Result<Option<Download>> {
    let found = config.sources()?.fetch(source, unpacker);
    match found.with_context(|| format!("cannot fetch {source}")) {
        Err(error) if error.is::<Failure>() => {
            super::print_error(&error);
            Ok(None)
        }
        found => found.map(Some),
    }
}
