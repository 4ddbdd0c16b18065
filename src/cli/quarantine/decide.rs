//! `quarantine approve`, `reject` and `retry`.

use anyhow::{Result, anyhow, ensure};
use serde_json::json;

use super::Which;
use crate::cli::complain;
use crate::cli::model_settings::ModelArgs;
use crate::cli::output::{JsonList, Tally, say, text};
use crate::cli::settings::Settings;
use crate::cli::vault_settings::Use;
use crate::pipeline::{Pipeline, Restored};
use crate::policy::{Approval, Decided, Evidence, Verdict};
use crate::skill::Severity;
use crate::vault::{Case, CaseState, Event, Vault};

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

pub fn approve(args: &ApproveArgs, settings: &Settings) -> Result<bool> {
    let (layout, case) = args.which.find(settings)?;
    if let Err(refusal) = check_approvable(args, &case) {
        return refuse(&case, &refusal, args.json);
    }
    let pipeline = settings.rebuilding_pipeline(&args.model, Some(&layout))?;
    settings.square_with(&layout, &pipeline, Use::Desk)?;
    let original = pipeline.restore(&layout.packed(&case)?)?;
    let vault = Vault::open(layout)?;
    let approval = vault.approve(&case, &args.reason, args.force)?;
    if !args.json {
        let rules = text::list(&approval.rules());
        say(format!("approval {} of {} covers: {rules}", approval.id.short(), case.id))?;
    }
    send_through(&pipeline, original, &case, &vault, args.json)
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

pub fn reject(args: &RejectArgs, settings: &Settings) -> Result<()> {
    let (layout, case) = args.which.find(settings)?;
    let (pipeline, vault) = (settings.pipeline()?, Vault::open(layout)?);
    // What cannot be opened is rejected all the same, by the digest of its wrapping alone.
    let restored = vault.layout().packed(&case).and_then(|packed| pipeline.restore(&packed));
    let skill = restored.and_then(|restored| pipeline.inspect_restored(restored, &vault));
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

pub fn retry(args: &RetryArgs, settings: &Settings) -> Result<bool> {
    let (layout, case) = args.which.find(settings)?;
    if let Err(refusal) = check_open(&case) {
        return refuse(&case, &refusal, args.json);
    }
    let pipeline = settings.rebuilding_pipeline(&args.model, Some(&layout))?;
    settings.square_with(&layout, &pipeline, Use::Desk)?;
    let original = pipeline.restore(&layout.packed(&case)?)?;
    let vault = Vault::open(layout)?;
    vault.lock()?.record(case.entry(Event::Retried, ""))?;
    send_through(&pipeline, original, &case, &vault, args.json)
}

fn send_through(
    pipeline: &Pipeline,
    original: Restored,
    case: &Case,
    vault: &Vault,
    json: bool,
) -> Result<bool> {
    let (mut list, mut tally) = (JsonList::new("skills"), Tally::default());
    let mut was_split = true;
    pipeline.certify_restored(original, vault, |report| {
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
        vault.release_case(&case.report)?;
    }
    tally.conclude(json.then_some(list))
}
