//! `scan`: inspection, with nothing rebuilt or signed.

mod installed;
mod printer;
mod targets;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use self::printer::Printer;
use super::flags::{GlobalArgs, ReviewArgs, VaultArgs};
use crate::report::{Baseline, PlacedReport, Places};
use crate::scanner::policy::{Evidence, FailOn};
use crate::scanner::{Inspection, ScanOptions};
use crate::skill::{Scope, git};

#[derive(clap::Args)]
pub struct Args {
    /// The least verdict that fails
    #[arg(long, value_name = "VERDICT", default_value = "held")]
    fail_on: FailOn,
    /// A high finding fails, even with --fail-on blocked
    #[arg(long)]
    strict: bool,
    /// This is your own work: honour its .scanignore and scan:ignore markers, and pass over
    /// installed dependencies
    #[arg(long, requires = "paths")]
    own: bool,
    /// Fail only on findings that are not in this file
    #[arg(long, value_name = "FILE", requires = "paths")]
    baseline: Option<PathBuf>,
    /// Accept every present finding, and write them to this file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline", requires = "paths")]
    write_baseline: Option<PathBuf>,
    #[command(flatten)]
    output: printer::Args,
    #[command(flatten)]
    targets: targets::Args,
    #[command(flatten)]
    review: ReviewArgs,
    #[command(flatten)]
    vault: VaultArgs,
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    if args.targets.paths.is_empty() {
        return installed::run(args, global);
    }
    ensure!(!args.vault.is_given(), "--vault is for a scan with no PATH");
    let config = global.load(&[&args.review, &args.targets.registries])?;
    let scanner = config.scanner_for_reporting(args.review.review)?.for_one_run();
    let options = ScanOptions { scope: Scope::Packages, own: args.own };
    let mut baseline = args.baseline.as_deref().map(Baseline::read).transpose()?;
    baseline = baseline.or(args.write_baseline.as_ref().map(|_| Baseline::default()));
    let mut printer = Printer::new(&args.output, scanner.policy().rules);
    let places = Places::here();

    let summarise = |path: Option<&Path>, mut package: Inspection| {
        package.review()?;
        let report = package.report();
        Ok(PlacedReport { places: places.of(path, &report, package.original()), report })
    };
    let fail_on = args.fail_on.unless_strict(args.strict);
    let mut ok = true;
    let mut stopped_in_git = false;
    let all_read = args.targets.scan(&config, &scanner, options, summarise, |scanned| {
        if let Some(baseline) = baseline.as_mut().filter(|_| args.write_baseline.is_some()) {
            baseline.accept(&scanned);
        }
        let known = baseline.as_ref().map(|baseline| baseline.known(&scanned));
        ok &= fail_on.passes(&scanned.report, known.as_deref().unwrap_or_default());
        let is_in_git = |it: &Evidence| it.stops() && git::is_inside(it.file.as_str());
        stopped_in_git |= scanned.report.findings.iter().any(is_in_git);
        printer.add(scanned, known.as_deref())
    })?;
    if stopped_in_git {
        tracing::info!(
            "something in .git was stopped; if that is your own work, --own leaves it out"
        );
    }
    if let Some((baseline, file)) = baseline.zip(args.write_baseline.as_ref()) {
        baseline.write(file)?;
    }
    printer.finish(ok && all_read)?;
    Ok(ok && all_read)
}
