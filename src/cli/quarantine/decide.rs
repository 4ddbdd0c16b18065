//! `quarantine approve`, `reject` and `retry`.

use anyhow::{Result, anyhow, ensure};
use serde_json::json;

use super::CaseArgs;
use crate::cli::flags::{GlobalArgs, ModelArgs, VaultArgs};
use crate::cli::print_error;
use crate::firewall::Firewall;
use crate::firewall::vault::{ApprovalRequest, Case, CaseState};
use crate::report::{JsonList, Tally, say, text};
use crate::scanner::policy::{Decided, Report, Verdict};
use crate::skill::Severity;

#[derive(clap::Args)]
pub struct ApproveArgs {
    /// Each case's id, the start of its id, or the skill's name
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    #[command(flatten)]
    vault: VaultArgs,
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

/// Nothing is approved unless every case can be.
pub fn approve(args: &ApproveArgs, global: &GlobalArgs) -> Result<bool> {
    ensure!(args.shown.is_none() || args.ids.len() == 1, "--shown is for one case");
    let config = global.load(&[&args.vault, &args.model])?;
    let layout = config.existing_layout()?;
    let request =
        ApprovalRequest { reason: &args.reason, force: args.force, shown: args.shown.as_deref() };
    let mut cases: Vec<Case> = Vec::new();
    for id in &args.ids {
        let case = layout.quarantine().find(id)?;
        if let Err(refusal) = case.check_approvable(&request) {
            return refuse(&case, &refusal, args.json);
        }
        if cases.iter().all(|known| known.id != case.id) {
            cases.push(case);
        }
    }
    // The oldest first, so that of two versions the newer ends up in service.
    cases.sort_by_key(|case| case.time);
    let firewall = Firewall::open(config.scanner_for_certifying(&layout)?, layout)?;
    approve_cases(&firewall, &cases, &request, args.json)
}

pub(super) fn approve_cases(
    firewall: &Firewall,
    cases: &[Case],
    request: &ApprovalRequest,
    json: bool,
) -> Result<bool> {
    print_reports(json, |print| {
        for case in cases {
            let original = firewall.restore(case)?;
            let approval = firewall.vault().approve(case, request)?;
            if !json {
                let rules = text::list(&approval.rules());
                say(format!("approval {} of {} covers: {rules}", approval.id.short(), case.id))?;
            }
            if case.in_place {
                print(Report {
                    verdict: Verdict::Passed,
                    findings: Vec::new(),
                    ..case.report.clone()
                })?;
            } else {
                firewall.certify_case(case, original, &mut *print)?;
            }
        }
        Ok(())
    })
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
