//! `prune`: old versions and their originals.

use anyhow::Result;
use bytesize::ByteSize;
use jiff::Timestamp;
use serde_json::json;

use super::flags::{GlobalArgs, VaultArgs};
use super::period;
use crate::firewall::Firewall;
use crate::firewall::vault::{Retention, StorePruning};
use crate::report::say;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("bound").required(true).multiple(true))]
pub struct Args {
    #[command(flatten)]
    vault: VaultArgs,
    /// Delete only what left service longer ago than this, such as 90d, or before this date
    #[arg(long, group = "bound", value_name = "AGE", value_parser = period::time)]
    older_than: Option<Timestamp>,
    /// Keep so many of each skill's newest versions, besides the one in service
    #[arg(long, group = "bound", value_name = "COUNT")]
    keep: Option<usize>,
    /// Only say what would be deleted
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.vault])?;
    let firewall = Firewall::open_existing(config.scanner_for_unpacking()?, config.layout()?)?;
    let retention = Retention { since: args.older_than, newest: args.keep };
    let StorePruning { versions, originals, freed_bytes } =
        firewall.vault().prune_store(retention, args.dry_run)?;
    if args.json {
        let versions =
            versions.iter().map(|it| json!({"name": it.certificate.name, "number": it.number}));
        say(json!({
            "version": 1, "dry_run": args.dry_run, "versions": Vec::from_iter(versions),
            "originals": originals, "freed_bytes": freed_bytes, "ok": true,
        }))?;
        return Ok(true);
    }
    for of_one in versions.chunk_by(|one, next| one.certificate.name == next.certificate.name) {
        let numbers: Vec<String> = of_one.iter().map(|kept| kept.number.to_string()).collect();
        say(format!("{}  {}", of_one[0].certificate.name, numbers.join(" ")))?;
    }
    let done = if args.dry_run { "would delete" } else { "deleted" };
    let freed = ByteSize(freed_bytes);
    say(format!("{done} versions: {}, originals: {originals} ({freed})", versions.len()))?;
    Ok(true)
}
