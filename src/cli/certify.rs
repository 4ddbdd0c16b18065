//! `certify`: the daemon's pipeline, once.

use std::path::PathBuf;

use anyhow::Result;

use super::inputs;
use super::model_settings::ModelArgs;
use super::output::{JsonList, Tally, say, text};
use super::settings::{Settings, VaultArgs};
use super::vault_settings::Use;
use crate::pipeline::Progress;
use crate::skill::Severity;
use crate::vault::Vault;

#[derive(clap::Args)]
pub struct Args {
    /// A skill folder, a SKILL.md, an archive, or a collection. It is left untouched
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    vault: VaultArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args, settings: &Settings) -> Result<bool> {
    inputs::require(&args.paths)?;
    let layout = settings.layout(&args.vault)?;
    let pipeline = settings.rebuilding_pipeline(&args.model, Some(&layout))?;
    let vault = Vault::open(layout)?;
    settings.square_with(vault.layout(), &pipeline, Use::Intake)?;
    let (mut json, mut tally) = (JsonList::new("skills"), Tally::default());
    for path in &args.paths {
        let drop = inputs::read(path, &pipeline);
        pipeline.certify(drop, &vault, &mut Progress::default(), |report| {
            tally.add(report.verdict);
            if args.json {
                return json.push(&report);
            }
            text::report(&report, Severity::High)?;
            match report.removals.len() {
                0 => Ok(()),
                count => say(format!("  removals: {count} (--json lists them)")),
            }
        })?;
    }
    tally.conclude(args.json.then_some(json))
}
