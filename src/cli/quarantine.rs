//! `quarantine`: the operator's desk.

use anyhow::Result;

use super::output::{JsonList, say, text};
use super::settings::{Settings, VaultArgs};
use crate::skill::{Escaped, Severity};
use crate::vault::{Case, Quarantine};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the held and blocked skills, oldest first
    List(Common),
    /// Show why one was stopped
    Show {
        /// Its id, the start of its id, or the skill's name
        id: String,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(clap::Args)]
pub struct Common {
    #[command(flatten)]
    vault: VaultArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(command: &Command, settings: &Settings) -> Result<bool> {
    let (Command::List(common) | Command::Show { common, .. }) = command;
    let quarantine = settings.layout(&common.vault)?.quarantine();
    match command {
        Command::List(_) => list(&quarantine, common.json),
        Command::Show { id, .. } => {
            show(&quarantine, &quarantine.find(id)?, common.json).map(|()| true)
        }
    }
}

/// One damaged report does not hide the others.
fn list(quarantine: &Quarantine, json: bool) -> Result<bool> {
    let (cases, errors) = quarantine.cases()?;
    errors.iter().for_each(super::complain);
    if json {
        let mut list = JsonList::new("cases");
        cases.iter().try_for_each(|case| list.push(case))?;
        list.finish(errors.is_empty())?;
    } else if cases.is_empty() {
        say("The quarantine is empty.")?;
    } else {
        for Case { id, time, report, .. } in &cases {
            let (verdict, reasons) = (report.verdict.as_str(), text::list(&report.reasons()));
            say(format!("{id}  {time:.0}  {verdict:<7}  {}  {reasons}", report.label()))?;
        }
    }
    Ok(errors.is_empty())
}

fn show(quarantine: &Quarantine, case: &Case, json: bool) -> Result<()> {
    if json {
        return say(serde_json::to_string_pretty(case)?);
    }
    text::report(&case.report, Severity::Note)?;
    text::removals(&case.report.removals)?;
    if !case.report.capabilities.is_empty() {
        say(format!("  reaches: {}", text::list(&case.report.capabilities)))?;
    }
    say(format!("  id: {}, stopped at {:.0}", case.id, case.time))?;
    match quarantine.original(case) {
        Some(path) => say(format!("  original: {}", Escaped::path(&path))),
        None => say("  original: not copied; it was left where it is"),
    }
}
