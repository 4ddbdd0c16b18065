//! `quarantine prune`.

use anyhow::Result;
use bytesize::ByteSize;
use jiff::Timestamp;
use serde_json::json;

use super::list::row;
use crate::cli::flags::{GlobalArgs, VaultArgs};
use crate::cli::{period, print_error};
use crate::firewall::vault::{Pruning, Vault};
use crate::report::say;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("bound").required(true).multiple(true))]
pub struct Args {
    #[command(flatten)]
    vault: VaultArgs,
    /// Delete what was decided longer ago than this, such as 30d, or before this date
    #[arg(long, group = "bound", value_name = "AGE", value_parser = period::time)]
    older_than: Option<Timestamp>,
    /// Delete the oldest decided cases until the quarantine fits in this, such as 500MiB
    #[arg(long, group = "bound", value_name = "SIZE")]
    max_size: Option<ByteSize>,
    /// Only say what would be deleted
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let layout = global.load(&[&args.vault])?.existing_layout()?;
    let before = args.older_than;
    let max_bytes = args.max_size.map(|size| size.as_u64());
    let mut pruning = layout.quarantine().plan_pruning(before, max_bytes)?;
    if !args.dry_run && !pruning.cases.is_empty() {
        pruning = Vault::open(layout)?.prune(before, max_bytes)?;
    }
    let Pruning { cases, freed_bytes, left_bytes, undecided, errors } = pruning;
    errors.iter().for_each(print_error);
    let ok = errors.is_empty();
    if args.json {
        let ids: Vec<_> = cases.iter().map(|case| &case.id).collect();
        say(json!({
            "version": 1, "dry_run": args.dry_run, "pruned": ids, "freed_bytes": freed_bytes,
            "left_bytes": left_bytes, "undecided": undecided, "ok": ok,
        }))?;
        return Ok(ok);
    }
    cases.iter().try_for_each(|case| say(row(case)))?;
    let done = if args.dry_run { "would delete" } else { "deleted" };
    let count = cases.len();
    let freed = ByteSize(freed_bytes);
    let left = ByteSize(left_bytes);
    say(format!("{done} {count} ({freed}); that leaves {left}, with {undecided} undecided"))?;
    if max_bytes.is_some_and(|max| left_bytes > max) {
        say("it is still over the size: decide on more cases, and prune again")?;
    }
    Ok(ok)
}
