//! `fetch`: from a registry into `inbound/`.

use anyhow::{Context, Result};
use serde_json::json;

use super::flags::{GlobalArgs, RegistryArgs, VaultArgs};
use crate::config::Config;
use crate::firewall::vault::InboundWriter;
use crate::report::say;
use crate::skill::{Escaped, Origin, Scope};
use crate::sources::{Download, Failure, Unpacker};

#[derive(clap::Args)]
pub struct Args {
    /// On ClawHub, @owner/slug[@version], a bare slug or its URL. On GitHub, owner/repo[/path][@ref] or its URL
    source: String,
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
    let layout = config.layout()?;
    let scanner = config.scanner_for_unpacking()?;
    let Some(Download { listing, folder, .. }) =
        download(&args.source, &config, &scanner.unpacker(Scope::Skills))?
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
