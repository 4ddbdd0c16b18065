//! `quarantine approve`, `reject` and `retry`.

use anyhow::{Result, anyhow};
use serde_json::json;

use super::CaseArgs;
use crate::cli::flags::{GlobalArgs, ModelArgs};
use crate::cli::print_error;
use crate::firewall::Firewall;
use crate::firewall::vault::{ApprovalRequest, Case, CaseState};
use crate::report::{JsonList, Tally, say, text};
use crate::scanner::policy::{Decided, Report, Verdict};
use crate::skill::Severity;

#[derive(clap::Args)]
pub struct ApproveArgs {
    #[command(flatten)]
    case: CaseArgs,
    /// Why it may pass. It goes in the ledger
    #[arg(long, value_name = "TEXT", value_parser = Decided::reason)]
    reason: String,
    /// Approve it though it is blocked, was rejected, or may have findings that are not listed
    #[arg(long)]
    force: bool,
    /// Refuse unless the case is still as `show` gave it, with this code
    #[arg(long, value_name = "CODE")]
    shown: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(clap::Args)]
pub struct RejectArgs {
    #[command(flatten)]
    case: CaseArgs,
    /// Why it is refused. It goes in the ledger
    #[arg(long, value_name = "TEXT", value_parser = Decided::reason)]
    reason: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct RetryArgs {
    #[command(flatten)]
    case: CaseArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn approve(args: &ApproveArgs, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.case.vault, &args.model])?;
    let (layout, case) = args.case.find(&config)?;
    let request =
        ApprovalRequest { reason: &args.reason, force: args.force, shown: args.shown.as_deref() };
    if let Err(refusal) = case.check_approvable(&request) {
        return refuse(&case, &refusal, args.json);
    }
    let firewall = Firewall::open(config.scanner_for_certifying(&layout)?, layout)?;
    let original = firewall.restore(&case)?;
    let approval = firewall.vault().approve(&case, &request)?;
    if !args.json {
        let rules = text::list(&approval.rules());
        say(format!("approval {} of {} covers: {rules}", approval.id.short(), case.id))?;
    }
    print_reports(args.json, |print| firewall.certify_case(&case, original, print))
}

fn refuse(case: &Case, refusal: &anyhow::Error, json: bool) -> Result<bool> {
    print_error(&anyhow!("{} ({}): {refusal:#}", case.report.label(), case.id));
    json.then(|| JsonList::new("skills").finish(false)).transpose()?;
    Ok(false)
}

pub fn reject(args: &RejectArgs, global: &GlobalArgs) -> Result<()> {
    let config = global.load(&[&args.case.vault])?;
    let (layout, case) = args.case.find(&config)?;
    let firewall = Firewall::open(config.scanner_for_unpacking()?, layout)?;
    let was_in_service = firewall.reject(&case, args.reason.as_deref().unwrap_or_default())?;
    if args.json {
        return say(json!({
            "version": 1, "id": case.id, "state": CaseState::Rejected, "withdrawn": was_in_service,
            "ok": true,
        }));
    }
    say(text::headline("rejected", &case.report))?;
    if was_in_service { say("  taken out of service") } else { Ok(()) }
}

pub fn retry(args: &RetryArgs, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.case.vault, &args.model])?;
    let (layout, case) = args.case.find(&config)?;
    if let Err(refusal) = case.check_open() {
        return refuse(&case, &refusal, args.json);
    }
    let firewall = Firewall::open(config.scanner_for_certifying(&layout)?, layout)?;
    print_reports(args.json, |print| firewall.retry(&case, print))
}

/// Prints each report that `certify` hands over, and says whether all were certified.
fn print_reports(
    json: bool,
    certify: impl FnOnce(&mut dyn FnMut(Report) -> Result<()>) -> Result<()>,
) -> Result<bool> {
    let mut list = JsonList::new("skills");
    let mut tally = Tally::default();
    certify(&mut |report| {
        tally.add(report.verdict);
        if json {
            return list.push(&report);
        }
        text::report(&report, Severity::High)?;
        text::removals(&report.removals)?;
        match report.verdict {
            Verdict::Deferred => say("  it stays in quarantine; retry it later"),
            Verdict::Held | Verdict::Blocked => {
                say("  it stays in quarantine, for what is not waived")
            }
            Verdict::Passed | Verdict::Certified => Ok(()),
        }
    })?;
    tally.conclude(json.then_some(list))
}
