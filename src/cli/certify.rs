//! `certify`: what the daemon does with a drop, once.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{GlobalArgs, ModelArgs, VaultArgs};
use crate::firewall::{Firewall, Progress};
use crate::report::listing::{self, Listing};
use crate::report::{JsonList, Tally, text};
use crate::scanner::require_paths;
use crate::skill::Severity;

/// Two inspections, and the rebuild between them.
const WORKERS_FOR_A_SKILL: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// A skill, a plugin, a SKILL.md, an archive, or a folder of them. It is left untouched
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    vault: VaultArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print every finding, and all that the rebuild changed
    #[arg(long, short, conflicts_with = "json")]
    verbose: bool,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.vault, &args.model])?;
    require_paths(&args.paths)?;
    let layout = config.layout()?;
    let firewall = Firewall::open(config.scanner_for_certifying(&layout)?.for_one_run(), layout)?;
    firewall.scanner().expect(WORKERS_FOR_A_SKILL * args.paths.len());
    config.save_unless_a_daemon_runs(firewall.vault())?;
    let mut json = JsonList::new("skills");
    let mut listing = Listing::default();
    let mut tally = Tally::default();
    for (drop, left_out) in args.paths.iter().flat_map(|it| firewall.scanner().read_drops(it)) {
        let mut progress = Progress::default();
        firewall.certify(drop, &mut progress, |report| {
            tally.add(report.verdict);
            if args.json {
                return json.push(&report);
            }
            if args.verbose {
                return text::report(&report, Severity::Note)
                    .and_then(|()| text::removals(&report.removals));
            }
            let note = text::outcome_in_brief(&report);
            listing.add(report, &note)
        })?;
        tally.leave_out(&[left_out, progress.left_out].concat());
    }
    let has_stopped = listing.finish()?;
    let ok = tally.conclude(args.json.then_some(json))?;
    if has_stopped {
        listing::next(
            &args.vault.in_command("quarantine review"),
            "to see the evidence, and decide",
        )?;
    }
    Ok(ok)
}
