//! `cdr`: the rebuild on its own, with nothing signed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;

use super::fetch;
use super::flags::{GlobalArgs, ModelArgs, RegistryArgs};
use crate::config::Config;
use crate::report::{self, JsonList, Tally, say, text};
use crate::scanner::policy::Report;
use crate::scanner::{Arrival, Cleared, Inspected, Judged, Scanner, require_paths};
use crate::skill::{Escaped, FileView, Origin, Scope, Severity, Snapshot};
use crate::sources::Download;

const DIFF_CONTEXT: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// A skill, a plugin, a SKILL.md, an archive, or a folder of them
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

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.model, &args.registries])?;
    require_paths(args.path.as_slice())?;
    let scanner = config.scanner_for_rebuilding()?;
    let mut json = JsonList::new("skills");
    let mut tally = Tally::default();
    let mut names = HashSet::new();
    let (origin, drops) = match (&args.path, download(args, &config, &scanner)?) {
        (Some(path), _) => (Origin::Local, scanner.read_drops(path).collect()),
        (None, Some((origin, drop))) => (origin, vec![(drop, Vec::new())]),
        (None, None) => {
            args.json.then(|| json.finish(false)).transpose()?;
            return Ok(false);
        }
    };
    let (drops, left_out): (Vec<_>, Vec<_>) = drops.into_iter().unzip();
    tally.leave_out(&left_out.concat());
    let mut rebuild = |mut skill: Inspected| {
        tally.leave_out(skill.left_out());
        skill.claim_name(&mut names);
        let skill = skill.review()?;
        let outcome = skill.rebuild()?;
        let written = match (&outcome, &args.out) {
            (Judged::Passed(cleared), Some(out)) => {
                Some(report::rebuild::write(cleared, out, args.force, scanner.limits())?)
            }
            _ => None,
        };
        let report = outcome.report();
        tally.add(report.verdict);
        match (&outcome, skill.original()) {
            (Judged::Passed(cleared), Some(original)) => {
                let detailed = Detailed::of(cleared, original, args, &scanner)?;
                if args.json {
                    return json.push(&detailed);
                }
                print(cleared, detailed.diff.as_deref(), written.as_deref())
            }
            _ if args.json => json.push(report),
            _ => text::report(report, Severity::High),
        }
    };
    for drop in drops {
        scanner.inspect(drop, origin.clone().into(), &mut rebuild)?;
    }
    tally.conclude(args.json.then_some(json))
}

/// `None` if none was asked for, or it failed.
fn download(args: &Args, config: &Config, scanner: &Scanner) -> Result<Option<(Origin, Arrival)>> {
    let Some(source) = &args.download else { return Ok(None) };
    let found = fetch::download(source, config, &scanner.unpacker(Scope::Skills))?;
    Ok(found.map(|Download { listing, folder, .. }| {
        let drop = Arrival { source: listing.to_string().into(), snapshot: Ok(folder) };
        (Origin::Fetched(Box::new(listing)), drop)
    }))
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
    fn of(skill: &'a Cleared, from: &Snapshot, args: &Args, scanner: &Scanner) -> Result<Self> {
        let cannot = || format!("cannot show {}", skill.name());
        let rebuilt = || skill.tree().to_snapshot(skill.name().as_str());
        let diff =
            args.diff.then(|| scanner.diff(from, &rebuilt(), DIFF_CONTEXT).with_context(cannot));
        let intent = args.intent.then(|| scanner.intent(from).with_context(cannot));
        Ok(Self { report: skill.report(), diff: diff.transpose()?, intent: intent.transpose()? })
    }
}

fn print(skill: &Cleared, diff: Option<&[FileView]>, written: Option<&Path>) -> Result<()> {
    report::rebuild::print(skill)?;
    match written {
        Some(folder) => say(format!("  written to {}", Escaped::path(folder)))?,
        None => say("  not written; give --out DIR to keep it")?,
    }
    match diff {
        Some([]) => say("  nothing differs from the original"),
        _ => diff.unwrap_or_default().iter().try_for_each(|file| say(file.unified())),
    }
}
