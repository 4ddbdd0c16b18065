//! `audit`: the auditor's desk.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::output::{JsonList, say, text};
use super::settings::{Settings, VaultArgs};
use crate::pipeline::{self, Audited};
use crate::vault::{self, Ledger};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check every skill in a certified volume against its certificate
    Verify {
        /// The certified volume, or one skill in it
        #[arg(value_name = "DIR")]
        path: PathBuf,
        /// The vault's public key
        #[arg(long, value_name = "FILE")]
        key: PathBuf,
        /// Print JSON, with each certificate
        #[arg(long)]
        json: bool,
    },
    /// Print every decision, oldest first
    Log {
        #[command(flatten)]
        vault: VaultArgs,
        /// Print JSON Lines
        #[arg(long)]
        json: bool,
    },
}

pub fn run(command: &Command, settings: &Settings) -> Result<bool> {
    match command {
        Command::Verify { path, key, json } => verify(path, key, *json, settings),
        Command::Log { vault, json } => {
            log(&settings.layout(vault)?.ledger()?, *json).map(|()| true)
        }
    }
}

fn verify(path: &Path, key: &Path, json: bool, settings: &Settings) -> Result<bool> {
    let skills = pipeline::audit(path, &vault::read_public_key(key)?, &settings.limits)?;
    if skills.is_empty() {
        tracing::warn!(
            "there is no skill here; check that this is the certified volume, and is mounted"
        );
    }
    let failed = skills.iter().filter(|skill| skill.outcome.is_err()).count();
    if json {
        let mut list = JsonList::new("skills");
        for Audited { name, outcome } in &skills {
            let problems: Vec<String> =
                outcome.as_ref().err().into_iter().flatten().map(ToString::to_string).collect();
            let certificate = outcome.as_ref().ok();
            list.push(&json!({"name": name, "ok": outcome.is_ok(), "problems": problems, "certificate": certificate}))?;
        }
        list.finish(failed == 0)?;
        return Ok(failed == 0);
    }
    for Audited { name, outcome } in &skills {
        match outcome {
            Ok(certificate) => {
                let unconfined = if certificate.provenance.sandboxed { "" } else { ", no sandbox" };
                let (level, issued) = (&certificate.provenance.rebuild.level, certificate.issued);
                say(format!("ok      {name}  ({level}{unconfined}, {issued})"))?;
            }
            Err(problems) => {
                problems.iter().try_for_each(|problem| say(format!("FAILED  {name}: {problem}")))?
            }
        }
    }
    say(format!("{} verified, {failed} failed", skills.len() - failed))?;
    Ok(failed == 0)
}

fn log(ledger: &Ledger, json: bool) -> Result<()> {
    for (sequence, decision) in ledger.decisions()? {
        if json {
            let mut entry = serde_json::to_value(&decision)?;
            entry["sequence"] = sequence.into();
            say(entry)?;
        } else {
            let name = decision.name.as_ref().map_or("-", |name| name.as_str());
            let (verdict, reasons) = (decision.verdict.as_str(), text::list(&decision.reasons));
            say(format!(
                "{sequence}  {:.0}  {verdict:<9}  {name}  ({})  {reasons}",
                decision.time, decision.source
            )
            .trim_end())?;
        }
    }
    Ok(())
}
