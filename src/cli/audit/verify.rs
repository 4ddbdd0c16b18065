//! `audit verify`: a certified volume, with the public key alone.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::audit::{Audit, Audited, Freshness, Index, PublicKey, audit_volume};
use crate::cli::flags::GlobalArgs;
use crate::report::say;

#[derive(clap::Args)]
pub struct Args {
    /// The certified volume, or one skill in it
    #[arg(value_name = "DIR")]
    path: PathBuf,
    /// The vault's public key
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    #[command(flatten)]
    freshness: FreshnessArgs,
    /// Print JSON, with each certificate
    #[arg(long)]
    json: bool,
}

/// What the verifier knows from before. Without it, a whole earlier volume passes.
#[derive(clap::Args)]
pub struct FreshnessArgs {
    /// A copy of the volume's .index.json from an earlier day. Fail if the volume is older
    #[arg(long, value_name = "FILE")]
    earlier: Option<PathBuf>,
    /// Fail unless the volume has an index with at least this serial
    #[arg(long, value_name = "N")]
    min_serial: Option<u64>,
}

impl FreshnessArgs {
    pub fn read(&self) -> Result<Freshness> {
        let read = |path: &PathBuf| {
            let open = || -> Result<Index> { Ok(Index::open(fs::read(path)?.trim_ascii_end())?) };
            open().with_context(|| format!("cannot read the earlier index {}", path.display()))
        };
        let earlier = self.earlier.as_ref().map(read).transpose()?;
        Ok(Freshness { earlier, min_serial: self.min_serial.unwrap_or(0) })
    }
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let limits = global.load(&[])?.limits;
    let key = PublicKey::read(&args.key)?;
    let mut audit = audit_volume(&args.path, &key, &limits)?;
    args.freshness.read()?.check(&mut audit);
    let failed = audit.failed();
    let current = audit.index.as_ref().map(|index| index.checkpoint.keys.current());
    if let Some(current) = current.filter(|&current| *current != key) {
        let id = current.id().short();
        tracing::warn!("the key given has handed over to {id}; get that one from the operator");
    }
    if args.json {
        say(as_json(&audit, failed == 0))?;
    } else {
        print(&audit, failed)?;
    }
    Ok(failed == 0)
}

fn as_json(audit: &Audit, ok: bool) -> Value {
    let skill = |Audited { name, outcome }: &Audited| {
        let problems: Vec<String> =
            outcome.as_ref().err().into_iter().flatten().map(ToString::to_string).collect();
        let certificate = outcome.as_ref().ok();
        json!({"name": name, "ok": outcome.is_ok(), "problems": problems, "certificate": certificate})
    };
    let index = audit.index.as_ref().map(|Index { serial, checkpoint, pushed, .. }| {
        json!({
            "serial": serial, "issued": checkpoint.issued, "ledger": checkpoint.ledger,
            "key": checkpoint.keys.current().id(), "expires": pushed.as_ref().map(|it| it.expires),
        })
    });
    let skills: Vec<Value> = audit.skills.iter().map(skill).collect();
    json!({"version": 1, "skills": skills, "index": index, "ok": ok})
}

fn print(audit: &Audit, failed: usize) -> Result<()> {
    for Audited { name, outcome } in &audit.skills {
        match outcome {
            Ok(certificate) => {
                let unconfined = if certificate.provenance.sandboxed { "" } else { ", no sandbox" };
                let level = &certificate.provenance.rebuild.level;
                let issued = certificate.issued;
                say(format!("ok      {name}  ({level}{unconfined}, {issued:.0})"))?;
            }
            Err(problems) => {
                problems.iter().try_for_each(|problem| say(format!("FAILED  {name}: {problem}")))?
            }
        }
    }
    if let Some(Index { serial, checkpoint, .. }) = &audit.index {
        let entry = checkpoint.ledger.sequence;
        let key = checkpoint.keys.current().id().short();
        say(format!(
            "index   serial {serial}, ledger entry {entry}, key {key}, {}",
            checkpoint.issued
        ))?;
    }
    say(format!("{} verified, {failed} failed", audit.skills.len() - failed))
}
