//! `skills diff`: a held update beside the version before it, or two versions.

use anyhow::{Context, Result};

use super::{Common, skill_name};
use crate::cli::flags::GlobalArgs;
use crate::firewall::{Comparison, Sides};
use crate::report::{JsonList, say};
use crate::skill::SkillName;

const CONTEXT_LINES: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = skill_name)]
    name: SkillName,
    /// The old side, by its number in `skills history`
    #[arg(long, value_name = "NUMBER")]
    from: Option<u32>,
    /// The new side [default: the newest undecided case of this name, or else the version in service]
    #[arg(long, value_name = "NUMBER")]
    to: Option<u32>,
    /// Take the new side from this case in the quarantine
    #[arg(long, value_name = "ID", conflicts_with = "to")]
    case: Option<String>,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<()> {
    let config = global.load(&[&args.common.vault])?;
    let reader = config.reader()?;
    let scanner = config.scanner_for_showing()?;
    let sides = Sides { from: args.from, to: args.to, case: args.case.as_deref() };
    let Comparison { heading, before, after } = reader.compare(&args.name, &sides, &scanner)?;
    let files = scanner.diff(&before, &after, CONTEXT_LINES).context("cannot compare them")?;
    if args.common.json {
        let mut list = JsonList::new("files");
        files.iter().try_for_each(|file| list.push(file))?;
        return list.finish(true);
    }
    say(format!("{}: {heading}", args.name))?;
    if files.is_empty() {
        say("No file differs.")?;
    }
    files.iter().try_for_each(|file| say(file.unified()))
}
