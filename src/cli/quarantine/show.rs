//! `quarantine show`: all that an operator needs in order to decide.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use serde_json::json;

use super::{Which, snippet};
use crate::cli::output::{say, text};
use crate::cli::settings::Settings;
use crate::policy::{Approval, Evidence, Ruling, Verdict};
use crate::skill::{Escaped, FileView, MAX_FINDINGS_OF_A_RULE_IN_A_FILE, Severity};
use crate::vault::{Case, CaseState, Layout};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: Which,
    /// Also print every file of the skill, with credentials starred out
    #[arg(long, conflicts_with = "json")]
    files: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, settings: &Settings) -> Result<()> {
    let (layout, case) = args.which.find(settings)?;
    let ruling = case.report.digest.map(|it| layout.rulings().on(it)).transpose()?.flatten();
    let obstacle = Approval::obstacle(&case.report);
    if args.json {
        let mut shown = serde_json::to_value(&case)?;
        shown["shown"] = json!(case.shown()?);
        shown["approvable"] = json!(obstacle.is_none());
        shown["ruling"] = json!(ruling);
        return say(serde_json::to_string_pretty(&shown)?);
    }

    // The report has its own excerpts, so it is still of use where the files cannot be had.
    let files = files(&layout, &case, settings).unwrap_or_else(|error| {
        tracing::warn!("the files cannot be shown: {}", Escaped::from(format!("{error:#}")));
        Vec::new()
    });
    text::report_in_place(&case.report, Severity::Note, &|it| snippet::around(it, &files))?;
    warn_of_unlisted(&case.report.findings)?;
    text::removals(&case.report.removals)?;
    if !case.report.capabilities.is_empty() {
        say(format!("  reaches: {}", text::list(&case.report.capabilities)))?;
    }
    files.iter().filter(|_| args.files).try_for_each(print_whole)?;
    print_record(&layout, &case, ruling.as_ref())?;
    let force = if case.report.verdict == Verdict::Blocked { " --force" } else { "" };
    match obstacle {
        _ if !case.is_undecided() => Ok(()),
        Some(obstacle) => say(format!("  it cannot be approved: {obstacle}")),
        None => say(format!(
            "  to approve: vault-skills quarantine approve {} --shown {}{force} --reason TEXT",
            case.id,
            case.shown()?
        )),
    }
}

fn files(layout: &Layout, case: &Case, settings: &Settings) -> Result<Vec<FileView>> {
    if case.report.name.is_none() {
        return Ok(Vec::new());
    }
    let pipeline = settings.inspecting_pipeline()?;
    let original = pipeline.restore(&layout.packed(case)?)?;
    pipeline.text(&original.snapshot)?.map_err(|refusal| anyhow!(refusal.detail))
}

/// An approval is of the bytes, so it also lets pass what a full report had no room for.
fn warn_of_unlisted(findings: &[Evidence]) -> Result<()> {
    let mut counts = BTreeMap::new();
    for Evidence { rule, file, .. } in
        findings.iter().filter(|it| it.stops() && !it.file.is_empty())
    {
        *counts.entry((file, rule)).or_insert(0) += 1;
    }
    counts.retain(|_, count| *count >= MAX_FINDINGS_OF_A_RULE_IN_A_FILE);
    counts.keys().try_for_each(|(file, rule)| {
        say(format!("  {file} may have more of {rule} than are listed; read it with --files"))
    })
}

fn print_whole(file: &FileView) -> Result<()> {
    say(format!("  file {}{}", file.path, if file.binary { " (not text)" } else { "" }))?;
    for (number, line) in (1..).zip(file.lines()) {
        say(format!("  {number:>5} | {}", line.text))?;
    }
    if file.cut { say("    not all of it is shown; export the original") } else { Ok(()) }
}

fn print_record(layout: &Layout, case: &Case, ruling: Option<&Ruling>) -> Result<()> {
    say(format!("  id: {}, stopped at {:.0}", case.id, case.time))?;
    if let Some(origin) = &case.report.origin {
        say(format!("  origin: {}", origin.address()))?;
    }
    match (case.report.digest, layout.quarantine().original(case)) {
        (Some(digest), Some(path)) => {
            say(format!("  digest: {digest}\n  original: {}", Escaped::path(&path)))?;
        }
        _ => say("  original: not copied; it was left where it is")?,
    }
    match ruling {
        Some(Ruling::Approved(Approval { id, decided, .. })) => {
            say(format!("  approval {} at {:.0}: {}", id.short(), decided.time, decided.reason))?;
        }
        Some(Ruling::Rejected(decided)) => {
            say(format!("  rejected at {:.0}: {}", decided.time, decided.reason))?;
        }
        None => {}
    }
    match case.state {
        CaseState::Pending => Ok(()),
        state => say(format!("  state: {}", state.as_str())),
    }
}
