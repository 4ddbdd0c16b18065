//! `eval`: how well the firewall does on a labelled set.

mod cases;
mod metrics;
mod text;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;

use self::cases::Case;
use self::metrics::{Evaluation, Outcome};
use super::inputs;
use super::output::say;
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
}

pub fn run(args: &Args, settings: &Settings) -> Result<bool> {
    let cases = cases::read(&args.set)?;
    let pipeline = settings.inspecting_pipeline()?;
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

/// Everything that `certify` does with no model, short of signing.
fn judge<'a>(case: &'a Case, pipeline: &Pipeline) -> Result<Outcome<'a>> {
    let (mut outcome, mut names) = (Outcome::new(case), HashSet::new());
    pipeline.inspect(inputs::read(&case.path, pipeline), false, |mut skill| {
        skill.claim_name(&mut names);
        outcome.add(skill.rebuild()?.as_ref().map_or_else(|stopped| stopped, Cleared::report));
        Ok(())
    })?;
    Ok(outcome)
}
