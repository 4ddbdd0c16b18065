//! `skills diff`: a held update beside the version before it, or two versions.

use anyhow::{Context, Result};

use super::{Common, skill_name};
use crate::cli::flags::GlobalArgs;
use crate::firewall::{Comparison, Sides};
use crate::report::{JsonList, say};
use crate::scanner::policy::Evidence;
use crate::skill::{FileView, Line, SkillName};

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
    let Comparison { heading, before, after, stopping } =
        reader.compare(&args.name, &sides, &scanner)?;
    let mut files = scanner.diff(&before, &after, CONTEXT_LINES).context("cannot compare them")?;
    if args.common.json {
        let mut list = JsonList::new("files");
        files.iter().try_for_each(|file| list.push(file))?;
        return list.finish(true);
    }
    say(format!("{}: {heading}", args.name))?;
    for Evidence { rule, file, span, detail, .. } in
        stopping.iter().filter(|it| !it.file.is_empty())
    {
        let line = span.map(|it| format!(":{}", it.line)).unwrap_or_default();
        say(format!("stopped at {file}{line}  {rule}  {detail}").trim_end())?;
    }
    open_at(&stopping, &mut files);
    if files.is_empty() {
        say("No file differs.")?;
    }
    files.iter().try_for_each(|file| say(file.unified()))
}

/// Puts first the files, and in each the hunks, that have a finding.
fn open_at(findings: &[Evidence], files: &mut [FileView]) {
    files.sort_by_key(|file| {
        findings.iter().position(|it| it.file == file.path).unwrap_or(usize::MAX)
    });
    for FileView { path, hunks, .. } in files {
        let is_found = |line: &Line| {
            findings.iter().any(|it| {
                it.file == *path && line.new.is_some() && it.span.map(|it| it.line) == line.new
            })
        };
        hunks.sort_by_key(|hunk| !hunk.iter().any(is_found));
    }
}
