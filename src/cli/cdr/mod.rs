//! `cdr`: the rebuild on its own, with nothing signed.

mod account;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Serialize;
use serde_json::Value;

use super::fetch::{self, RegistryArgs};
use super::inputs;
use super::model_settings::ModelArgs;
use super::output::{JsonList, Tally, say, text};
use super::settings::Settings;
use crate::pipeline::{Arrival, Cleared, Pipeline};
use crate::policy::Report;
use crate::skill::{Escaped, FileView, Finding, Limits, Origin, Severity, Snapshot};
use crate::sources::Download;
use crate::vault::{self, durable};

const DIFF_CONTEXT: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// A skill folder, a SKILL.md, an archive, or a collection
    #[arg(required_unless_present = "download", conflicts_with = "download")]
    path: Option<PathBuf>,
    /// Take the skill from a registry instead, named as for `fetch`
    #[arg(long, value_name = "NAME")]
    download: Option<String>,
    /// Write each rebuilt skill to DIR/NAME. Without this, only list what would be removed
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace a DIR/NAME that holds something else
    #[arg(long, requires = "out")]
    force: bool,
    /// Also show a unified diff of the original and the rebuild
    #[arg(long)]
    diff: bool,
    /// Print JSON, with the typed intent that each rebuild is rendered from
    #[arg(long)]
    intent: bool,
    /// Print JSON
    #[arg(long, default_value_if("intent", "true", "true"))]
    json: bool,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    registries: RegistryArgs,
}

pub fn run(args: &Args, settings: &Settings) -> Result<bool> {
    inputs::require(args.path.as_slice())?;
    let pipeline = settings.rebuilding_pipeline(&args.model, None)?;
    let (mut json, mut tally, mut names) =
        (JsonList::new("skills"), Tally::default(), HashSet::new());
    let Some((origin, drop)) = arrival(args, settings, &pipeline)? else {
        args.json.then(|| json.finish(false)).transpose()?;
        return Ok(false);
    };
    pipeline.inspect_from(origin, drop, |mut skill| {
        skill.claim_name(&mut names);
        let outcome = skill.rebuild()?;
        let written = match (&outcome, &args.out) {
            (Ok(cleared), Some(out)) => Some(write(cleared, out, args.force, pipeline.limits())?),
            _ => None,
        };
        let report = outcome.as_ref().map_or_else(|stopped| stopped, Cleared::report);
        tally.add(report.verdict);
        match outcome.as_ref().ok().zip(skill.original()) {
            Some((cleared, original)) => {
                let detailed = Detailed::of(cleared, original, args, &pipeline)?;
                if args.json {
                    return json.push(&detailed);
                }
                print(cleared, detailed.diff.as_deref(), written.as_deref())
            }
            None if args.json => json.push(report),
            None => text::report(report, Severity::High),
        }
    })?;
    tally.conclude(args.json.then_some(json))
}

/// `None` if the download failed.
fn arrival(
    args: &Args,
    settings: &Settings,
    pipeline: &Pipeline,
) -> Result<Option<(Origin, Arrival)>> {
    let Some(source) = &args.download else {
        return Ok(args.path.as_ref().map(|path| (Origin::Local, inputs::read(path, pipeline))));
    };
    let found = fetch::download(source, &args.registries, settings, pipeline)?;
    Ok(found.map(|Download { listing, folder, .. }| {
        let drop = Arrival { source: listing.to_string().into(), snapshot: Ok(folder) };
        (Origin::Fetched(Box::new(listing)), drop)
    }))
}

fn write(skill: &Cleared, out: &Path, force: bool, limits: &Limits) -> Result<PathBuf> {
    let target = out.join(skill.name().as_str());
    // It may be the original, or anything else of the user's.
    if !force && target.symlink_metadata().is_ok() {
        let there = vault::snapshot(&target, &limits.for_published());
        let same = there.is_ok_and(|there| there.digest() == skill.tree().digest());
        ensure!(same, "{} already holds something else; --force replaces it", target.display());
        return Ok(target);
    }
    let written =
        fs::create_dir_all(out).and_then(|()| durable::Swap::new(&target, skill.tree()).map(drop));
    written.with_context(|| format!("cannot write {}", target.display()))?;
    Ok(target)
}

/// A report, with what `--diff` and `--intent` add to it.
#[derive(Serialize)]
struct Detailed<'a> {
    #[serde(flatten)]
    report: &'a Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<Vec<FileView>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    intent: Option<Value>,
}

impl<'a> Detailed<'a> {
    fn of(skill: &'a Cleared, from: &Snapshot, args: &Args, pipeline: &Pipeline) -> Result<Self> {
        let cannot = |cause: Finding| anyhow!("cannot show {}: {}", skill.name(), cause.detail);
        let rebuilt = || skill.tree().to_snapshot(skill.name().as_str());
        let diff =
            args.diff.then(|| pipeline.diff(from, &rebuilt(), DIFF_CONTEXT)?.map_err(cannot));
        let intent = args.intent.then(|| pipeline.intent(from)?.map_err(cannot));
        Ok(Self { report: skill.report(), diff: diff.transpose()?, intent: intent.transpose()? })
    }
}

fn print(skill: &Cleared, diff: Option<&[FileView]>, written: Option<&Path>) -> Result<()> {
    account::print(skill)?;
    match written {
        Some(folder) => say(format!("  written to {}", Escaped::path(folder)))?,
        None => say("  not written; give --out DIR to keep it")?,
    }
    match diff {
        Some([]) => say("  no line differs from the original"),
        _ => diff.unwrap_or_default().iter().try_for_each(|file| say(file.unified())),
    }
}
