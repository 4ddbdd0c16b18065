//! `scan`: offline inspection.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::inputs;
use super::output::{JsonList, Sarif, Tally, text};
use super::settings::Settings;
use crate::pipeline::Inspected;
use crate::policy::{Report, Verdict};
use crate::skill::Severity;

#[derive(clap::Args)]
pub struct Args {
    /// A skill folder, a SKILL.md, an archive, or a folder with skills below it
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also fail on what the firewall would hold for an operator
    #[arg(long)]
    strict: bool,
    /// How to print the results
    #[arg(long, group = "output", default_value = "default")]
    format: Format,
    /// Short for --format json
    #[arg(long, group = "output")]
    json: bool,
    /// Short for --format sarif
    #[arg(long, group = "output")]
    sarif: bool,
    /// Short for --format summary
    #[arg(long, group = "output")]
    summary: bool,
    /// This is your own work: honour its .scanignore and scan:ignore markers
    #[arg(long)]
    own: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Default,
    Summary,
    Json,
    Sarif,
}

pub fn run(args: &Args, settings: &Settings) -> Result<bool> {
    let short =
        [(args.json, Format::Json), (args.sarif, Format::Sarif), (args.summary, Format::Summary)];
    let format =
        short.into_iter().find(|&(given, _)| given).map_or(args.format, |(_, format)| format);
    let pipeline = settings.inspecting_pipeline()?;

    let (mut json, mut sarif, mut tally) =
        (JsonList::new("skills"), Sarif::default(), Tally::default());
    let mut ok = true;
    let summarise = |path: &Path, skill: Inspected| (path.to_owned(), skill.report());
    inputs::inspect_all(&args.paths, &pipeline, args.own, summarise, |(path, report)| {
        ok &= !fails(&report, args.strict);
        tally.add(report.verdict);
        match format {
            Format::Default => {
                text::report(&report, Severity::Note)?;
                text::capabilities(&report.capabilities)?;
                text::triage(&report.triage)?;
            }
            Format::Summary => text::summary(&report)?,
            Format::Json => json.push(&report)?,
            Format::Sarif => sarif.add(&path, &report),
        }
        Ok(())
    })?;
    match format {
        Format::Default | Format::Summary => tally.say_if_several()?,
        Format::Json => json.finish(ok)?,
        Format::Sarif => sarif.finish()?,
    }
    Ok(ok)
}

fn fails(report: &Report, strict: bool) -> bool {
    let unchecked = report.findings.iter().any(|evidence| evidence.unfinished);
    report.verdict == Verdict::Blocked || unchecked || (strict && report.verdict == Verdict::Held)
}
