//! `eval`: how well the firewall does on a labelled set.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{GlobalArgs, ReviewArgs};
use crate::report::{self, say};
use crate::scanner::evaluation::metrics::Evaluation;
use crate::scanner::evaluation::{cases, judge_all};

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

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.review])?;
    let cases = cases::read(&args.set)?;
    let scanner = config.scanner_for_reporting(args.review.review)?;
    let outcomes = judge_all(&cases, &scanner)?;
    let evaluation = Evaluation::of(&outcomes);
    say(if args.json {
        serde_json::to_string(&evaluation)?
    } else {
        report::evaluation::render(&evaluation)
    })?;
    Ok(evaluation.ok)
}
