//! `quarantine approve`, `reject` and `retry`.

use anyhow::{Result, anyhow, ensure};
use serde_json::json;

use super::Which;
use crate::cli::complain;
use crate::cli::flags::GlobalArgs;
use crate::cli::flags::ModelArgs;
use crate::firewall::vault::{Case, CaseState, Event};
use crate::firewall::{Firewall, Restored};
use crate::report::{JsonList, Tally, say, text};
use crate::scanner::policy::{Approval, Decided, Evidence, Verdict};
use crate::skill::Severity;

#[derive(clap::Args)]
pub struct ApproveArgs {
    #[command(flatten)]
    which: Which,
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
    which: Which,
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
    which: Which,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn approve(args: &ApproveArgs, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.which.vault, &args.model])?;
    let (layout, case) = args.which.find(&config)?;
    if let Err(refusal) = check_approvable(args, &case) {
        return refuse(&case, &refusal, args.json);
    }
    let scanner = config.scanner_for_certifying(&layout)?;
    let original = layout.packed(&case)?.restore(&scanner)?;
    let firewall = Firewall::open(scanner, layout)?;
    let approval = firewall.vault().approve(&case, &args.reason, args.force)?;
    if !args.json {
        let rules = text::list(&approval.rules());
        say(format!("approval {} of {} covers: {rules}", approval.id.short(), case.id))?;
    }
    send_through(&firewall, original, &case, args.json)
}

fn check_approvable(args: &ApproveArgs, case: &Case) -> Result<()> {
    check_open(case)?;
    Approval::obstacle(&case.report)
        .map_or(Ok(()), |it| Err(anyhow!("it cannot be approved: {it}")))?;
    ensure!(
        args.force || case.state != CaseState::Rejected,
        "it was rejected; --force overrules that"
    );
    ensure!(
        args.force || case.report.verdict != Verdict::Blocked,
        "it is blocked; --force approves it all the same"
    );
    if let Some((file, rule)) = Evidence::at_the_cap(&case.report.findings).first() {
        ensure!(
            args.force,
            "{file} may have more of {rule} than are listed; --force covers those too"
        );
    }
    if let Some(code) = &args.shown {
        ensure!(*code == case.shown()?, "it has changed since it was shown; look at it again");
    }
    Ok(())
}

/// An old case must not be a way to put an old version back by mistake.
fn check_open(case: &Case) -> Result<()> {
    let is_closed = matches!(case.state, CaseState::Approved | CaseState::Released);
    ensure!(!is_closed, "it has been {} already", case.state.as_str());
    Ok(())
}

fn refuse(case: &Case, refusal: &anyhow::Error, json: bool) -> Result<bool> {
    complain(&anyhow!("{} ({}): {refusal:#}", case.report.label(), case.id));
    json.then(|| JsonList::new("skills").finish(false)).transpose()?;
    Ok(false)
}

pub fn reject(args: &RejectArgs, global: &GlobalArgs) -> Result<()> {
    let config = global.load(&[&args.which.vault])?;
    let (layout, case) = args.which.find(&config)?;
    let firewall = Firewall::open(config.scanner_for_unpacking()?, layout)?;
    let vault = firewall.vault();
    // What cannot be opened is rejected all the same, by the digest of its wrapping alone.
    let restored =
        vault.layout().packed(&case).and_then(|packed| packed.restore(firewall.scanner()));
    let skill = restored.and_then(|restored| firewall.inspect_restored(restored));
    let content = skill.ok().and_then(|skill| Some(skill.identity()?.content_digest));
    vault.reject(&case, content, args.reason.as_deref().unwrap_or_default())?;

    if matches!(case.state, CaseState::Approved | CaseState::Released) {
        tracing::warn!("if it is in service, `vault-skills skills recheck` revokes it");
    }
    if args.json {
        return say(json!({"version": 1, "id": case.id, "state": CaseState::Rejected, "ok": true}));
    }
    say(text::headline("rejected", &case.report))
}

pub fn retry(args: &RetryArgs, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.which.vault, &args.model])?;
    let (layout, case) = args.which.find(&config)?;
    if let Err(refusal) = check_open(&case) {
        return refuse(&case, &refusal, args.json);
    }
    let scanner = config.scanner_for_certifying(&layout)?;
    let original = layout.packed(&case)?.restore(&scanner)?;
    let firewall = Firewall::open(scanner, layout)?;
    firewall.vault().lock()?.record(case.entry(Event::Retried, ""))?;
    send_through(&firewall, original, &case, args.json)
}

fn send_through(firewall: &Firewall, original: Restored, case: &Case, json: bool) -> Result<bool> {
    let (mut list, mut tally) = (JsonList::new("skills"), Tally::default());
    let mut was_split = true;
    firewall.certify_restored(original, |report| {
        was_split &= report.digest != case.report.digest && report.verdict != Verdict::Deferred;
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
    // It proved to be a collection, and each member now has an outcome of its own.
    if was_split {
        firewall.vault().release_case(&case.report)?;
    }
    tally.conclude(json.then_some(list))
}
