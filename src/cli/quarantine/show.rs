//! `quarantine show`: all that an operator needs in order to decide.

use anyhow::Result;
use serde_json::json;

use super::CaseArgs;
use crate::cli::flags::GlobalArgs;
use crate::config::Config;
use crate::firewall::vault::{Case, Layout};
use crate::report::{self, say};
use crate::scanner::policy::Approval;
use crate::skill::{Escaped, FileView};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    case: CaseArgs,
    /// Also print every file of the skill, with credentials starred out
    #[arg(long, conflicts_with = "json")]
    files: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<()> {
    let config = global.load(&[&args.case.vault])?;
    // A faulty rule file is an error, since a credential could otherwise be shown.
    config.rules()?;
    let (layout, case) = args.case.find(&config)?;
    if args.json {
        let ruling = config.reader()?.ruling_on(&case)?;
        let mut shown = serde_json::to_value(&case)?;
        shown["shown"] = json!(case.shown()?);
        shown["approvable"] = json!(Approval::obstacle(&case.report).is_none());
        shown["ruling"] = json!(ruling);
        return say(serde_json::to_string_pretty(&shown)?);
    }

    print(&case, &layout, &config, args.files)?;
    report::case::print_how_to_approve(&case)
}

pub(super) fn print(
    case: &Case,
    layout: &Layout,
    config: &Config,
    whole_files: bool,
) -> Result<()> {
    // The report has its own excerpts, so it is still of use where the files cannot be had.
    let files = files(layout, case, config).unwrap_or_else(|error| {
        tracing::warn!("the files cannot be shown: {}", Escaped::from(format!("{error:#}")));
        Vec::new()
    });
    let ruling = config.reader()?.ruling_on(case)?;
    report::case::print(case, layout, ruling.as_ref(), &files, whole_files)
}

fn files(layout: &Layout, case: &Case, config: &Config) -> Result<Vec<FileView>> {
    if case.report.name.is_none() {
        return Ok(Vec::new());
    }
    let scanner = config.scanner_for_showing()?;
    let original = layout.packed(case)?.restore(&scanner)?;
    Ok(scanner.text(&original.snapshot)?)
}
