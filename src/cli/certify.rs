//! `certify`: what the daemon does with a drop, once.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{GlobalArgs, ModelArgs, VaultArgs};
use crate::firewall::{Firewall, Progress};
use crate::report::{JsonList, Tally, say, text};
use crate::scanner::require_paths;
use crate::skill::Severity;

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

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.vault, &args.model])?;
    require_paths(&args.paths)?;
    let layout = config.layout()?;
    let firewall = Firewall::open(config.scanner_for_certifying(&layout)?, layout)?;
    config.save_unless_a_daemon_runs(firewall.vault())?;
    let mut json = JsonList::new("skills");
    let mut tally = Tally::default();
    for path in &args.paths {
        let drop = firewall.scanner().read(path);
        firewall.certify(drop, &mut Progress::default(), |report| {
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
