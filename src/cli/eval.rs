//! `eval`: how well the firewall does on a labelled set.

pub(super) mod cases;
mod layers;
mod metrics;
mod text;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, bail};

use self::cases::Case;
use self::metrics::{Evaluation, Outcome};
use super::inputs;
use super::output::say;
use super::review_settings::ReviewArgs;
use super::settings::Settings;
use crate::pipeline::{Cleared, Pipeline};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of skills with a cases.tsv, whose columns are name, expect, kind and why
    #[arg(value_name = "SET")]
    set: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    review: ReviewArgs,
}

pub fn run(args: &Args, settings: &Settings) -> Result<bool> {
    let cases = cases::read(&args.set)?;
    let pipeline = settings.scanning_pipeline(&args.review)?;
    let mut outcomes = Vec::new();
    let keep = |outcome| {
        outcomes.push(outcome);
        Ok(())
    };
    inputs::on_all_cores(&cases, |case| judge(case, &pipeline), keep)?;

    let evaluation = Evaluation::of(&outcomes);
    say(if args.json { serde_json::to_string(&evaluation)? } else { text::render(&evaluation) })?;
    Ok(evaluation.ok)
}

/// Everything that `certify` does at the structural level, short of signing.
fn judge<'a>(case: &'a Case, pipeline: &Pipeline) -> Result<Outcome<'a>> {
    let (mut outcome, mut names) = (Outcome::new(case), HashSet::new());
    pipeline.inspect(inputs::read(&case.path, pipeline), |mut skill| {
        skill.claim_name(&mut names);
        skill.review()?;
        let rebuilt = skill.rebuild()?;
        let report = rebuilt.as_ref().map_or_else(|stopped| stopped, Cleared::report);
        // Counted as stopped, it would pass for a catch.
        if let Some(cause) = &report.waiting_for {
            bail!("{} cannot be measured: {cause}", case.name);
        }
        outcome.add(report);
        Ok(())
    })?;
    Ok(outcome)
}
