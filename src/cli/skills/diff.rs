//! `skills diff`: a held update beside the version before it, or two versions.

use anyhow::{Context, Result};

use super::{Common, open, skill_name};
use crate::cli::flags::GlobalArgs;
use crate::config::Config;
use crate::firewall::Standing;
use crate::firewall::vault::{Case, Kept, Packed, Vault};
use crate::report::{JsonList, say};
use crate::scanner::Scanner;
use crate::skill::{SkillName, Snapshot};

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

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let firewall = open(&global.load(&[&args.common.vault])?, Config::scanner_for_showing)?;
    let vault = firewall.vault();
    let history = firewall.history(&args.name)?;
    let numbered = |number: u32| {
        let found = history.iter().find(|it| it.kept.number == number).map(|it| &it.kept);
        found.with_context(|| format!("there is no version {number}; `skills history` lists them"))
    };
    let latest = history.iter().find(|it| it.in_service).or(history.last());
    let latest = &latest.context("there is no version")?.kept;

    let (heading, before, after) = match case(args, vault, &history)? {
        Some(case) => {
            let old = args.from.map_or(Ok(latest), numbered)?;
            let heading = format!("version {} and the case {}, as dropped", old.number, case.id);
            let restore = |packed: Packed| anyhow::Ok(packed.restore(firewall.scanner())?.snapshot);
            let before = restore(vault.layout().original_of(&old.certificate)?)?;
            (heading, before, restore(vault.layout().packed(&case)?)?)
        }
        None => {
            let new = args.to.map_or(Ok(latest), numbered)?;
            let earlier = history.iter().rfind(|it| it.kept.number < new.number).map(|it| &it.kept);
            let earlier = earlier.context("there is no earlier version and no held update");
            let old = args.from.map_or(earlier, numbered)?;
            let heading = format!("versions {} and {}, as published", old.number, new.number);
            (heading, published(vault, old)?, published(vault, new)?)
        }
    };
    print(args, firewall.scanner(), &heading, &before, &after).map(|()| true)
}

fn case(args: &Args, vault: &Vault, history: &[Standing]) -> Result<Option<Case>> {
    let quarantine = vault.layout().quarantine();
    if args.case.is_some() || args.to.is_some() {
        return args.case.as_ref().map(|id| quarantine.find(id)).transpose();
    }
    // A revoked version is a case too, and no update.
    let is_last = |case: &Case| {
        history.last().map(|it| it.kept.certificate.provenance.original) == case.report.digest
    };
    Ok(quarantine.cases()?.0.into_iter().rfind(|case| {
        case.is_undecided() && case.report.name.as_ref() == Some(&args.name) && !is_last(case)
    }))
}

fn published(vault: &Vault, kept: &Kept) -> Result<Snapshot> {
    let folder = vault.layout().versions().folder(kept)?;
    let folder =
        folder.with_context(|| format!("the copy of version {} is damaged", kept.number))?;
    Ok(folder.without_certificate())
}

fn print(
    args: &Args,
    scanner: &Scanner,
    heading: &str,
    before: &Snapshot,
    after: &Snapshot,
) -> Result<()> {
    let files = scanner.diff(before, after, CONTEXT_LINES).context("cannot compare them")?;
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
