//! `audit verify-log`: an export of the ledger, with the public key alone.

use std::fs;
use std::io::{self, BufReader};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use crate::audit::chain::{self, Verified, VerifyError};
use crate::audit::{Checkpoint, PublicKey};
use crate::report::say;

#[derive(clap::Args)]
pub struct Args {
    /// All that `audit log --json` or `audit export` printed, or - for standard input
    #[arg(value_name = "EXPORT")]
    export: PathBuf,
    /// The vault's public key
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// An earlier checkpoint, `audit log --json` or .index.json. Fail unless the ledger has only grown since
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

    let steps_back = outcome.as_ref().map_or(&[][..], |it| &it.steps_back);
    let wrong_clock = steps_back.iter().find(|step| !step.is_slight()).map(ToString::to_string);
    let problem = outcome.as_ref().err().map(ToString::to_string).or(wrong_clock);
    if args.json {
        let verified = outcome.as_ref().ok();
        let period = verified.and_then(|it| it.excerpt.as_ref());
        say(json!({
            "version": 1, "checkpoint": verified.map(|it| &it.checkpoint),
            "period": period.map(|it| json!({"since": it.since, "until": it.until, "after": it.after})),
            "steps_back": steps_back, "problem": problem, "ok": problem.is_none(),
        }))?;
    } else {
        match &outcome {
            Ok(verified) => say(format!("ok      {}", describe(verified))),
            Err(fault) => say(format!("FAILED  {fault}")),
        }?;
        for step in steps_back {
            say(format!("{:<7} {step}", if step.is_slight() { "note" } else { "FAILED" }))?;
        }
    }
    Ok(problem.is_none())
}

fn describe(Verified { checkpoint, excerpt, .. }: &Verified) -> String {
    let Checkpoint { ledger, issued, keys } = checkpoint;
    let first = excerpt.as_ref().map_or(0, |it| it.after.sequence) + 1;
    let entries = match first > ledger.sequence {
        true => "no entries".to_owned(),
        false => format!("entries {first} to {}", ledger.sequence),
    };
    let period = excerpt.as_ref().map_or(String::new(), |it| {
        let since = it.since.map_or("the beginning".into(), |since| format!("{since:.0}"));
        format!(", which is all from {since} until {:.0}", it.until)
    });
    format!("{entries}{period}, signed by key {} at {issued}", keys.current().id().short())
}
