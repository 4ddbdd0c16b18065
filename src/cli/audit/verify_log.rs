//! `audit verify-log`: an export of the ledger, with the public key alone.

use std::fs;
use std::io::{self, BufReader};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use crate::audit::chain::{self, VerifyError};
use crate::audit::{Checkpoint, PublicKey};
use crate::report::say;

#[derive(clap::Args)]
pub struct Args {
    /// All that `audit log --json` printed, or - for standard input
    #[arg(value_name = "EXPORT")]
    export: PathBuf,
    /// The vault's public key
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// An earlier checkpoint, export or .index.json. Fail unless the ledger has only grown since
    #[arg(long, value_name = "FILE")]
    earlier: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<bool> {
    let key = PublicKey::read(&args.key)?;
    let read = |path: &PathBuf| {
        let open = || -> Result<Checkpoint> { Ok(chain::checkpoint_in(&fs::read(path)?)?) };
        open().with_context(|| format!("cannot read a checkpoint from {}", path.display()))
    };
    let earlier = args.earlier.as_ref().map(read).transpose()?;
    let outcome = if args.export.as_os_str() == "-" {
        chain::verify(io::stdin().lock(), &key, earlier.as_ref())
    } else {
        fs::File::open(&args.export)
            .map_err(VerifyError::from)
            .and_then(|file| chain::verify(BufReader::new(file), &key, earlier.as_ref()))
    };
    if let Err(VerifyError::Unreadable(error)) = outcome {
        return Err(error).with_context(|| format!("cannot read {}", args.export.display()));
    }

    match &outcome {
        _ if args.json => {
            let problem = outcome.as_ref().err().map(ToString::to_string);
            let checkpoint = outcome.as_ref().ok();
            say(
                json!({"version": 1, "checkpoint": checkpoint, "problem": problem, "ok": outcome.is_ok()}),
            )
        }
        Ok(Checkpoint { ledger, issued, keys }) => say(format!(
            "ok      entries 1 to {}, signed by key {} at {issued}",
            ledger.sequence,
            keys.current().id().short()
        )),
        Err(fault) => say(format!("FAILED  {fault}")),
    }?;
    Ok(outcome.is_ok())
}
