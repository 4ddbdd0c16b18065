//! `quarantine review`: each case that waits, with its evidence and a question.

use anyhow::Result;

use super::{decide, show};
use crate::cli::flags::{GlobalArgs, ModelArgs, VaultArgs};
use crate::cli::{ask, print_error};
use crate::config::Config;
use crate::firewall::Firewall;
use crate::firewall::vault::{ApprovalRequest, Case};
use crate::report::{colour, say, text};
use crate::scanner::policy::{Approval, Decided};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    vault: VaultArgs,
    #[command(flatten)]
    model: ModelArgs,
}

enum Answer {
    Approve,
    Reject,
    Skip,
    Quit,
}

/// Passes unless a case could not be read, or a decision failed.
pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.vault, &args.model])?;
    let layout = config.existing_layout()?;
    let (mut cases, errors) = layout.quarantine().cases()?;
    errors.iter().for_each(print_error);
    cases.retain(Case::is_undecided);
    if cases.is_empty() {
        return say("Nothing waits in quarantine.").map(|()| errors.is_empty());
    }
    let firewall = Firewall::open(config.scanner_for_certifying(&layout)?, layout)?;
    let mut ok = errors.is_empty();
    for (number, case) in (1..).zip(&cases) {
        say(colour::dim(format!("\n{number} of {}", cases.len())))?;
        let decided = match answer_on(case, &firewall, &config)? {
            Answer::Approve => approve(case, &firewall),
            Answer::Reject => reject(case, &firewall),
            Answer::Skip => Ok(()),
            Answer::Quit => break,
        };
        ok &= decided.inspect_err(print_error).is_ok();
    }
    let (cases, _) = firewall.vault().layout().quarantine().cases()?;
    say(format!("\nStill waiting: {}", cases.iter().filter(|case| case.is_undecided()).count()))?;
    Ok(ok)
}

fn answer_on(case: &Case, firewall: &Firewall, config: &Config) -> Result<Answer> {
    let layout = firewall.vault().layout();
    show::print(case, layout, config, false)?;
    let obstacle = Approval::obstacle(&case.report);
    obstacle.iter().try_for_each(|it| say(format!("  it cannot be approved: {it}")))?;
    let approve = if obstacle.is_none() { "[a]pprove, " } else { "" };
    loop {
        let answer =
            ask::line(&format!("{approve}[r]eject, [s]kip, show all [f]iles, or [q]uit?"))?;
        match answer.map(|it| it.to_lowercase()).as_deref() {
            Some("a" | "approve") if obstacle.is_none() => return Ok(Answer::Approve),
            Some("r" | "reject") => return Ok(Answer::Reject),
            Some("s" | "skip" | "") => return Ok(Answer::Skip),
            Some("q" | "quit") | None => return Ok(Answer::Quit),
            Some("f" | "files") => show::print(case, layout, config, true)?,
            Some(_) => {}
        }
    }
}

fn approve(case: &Case, firewall: &Firewall) -> Result<()> {
    let needs_force = case.why_force_is_needed();
    let doubt = needs_force.as_ref().and_then(|cause| cause.split(';').next());
    if doubt
        .map(|it| ask::yes_or_no(&format!("Take care: {it}. Approve it all the same?")))
        .transpose()?
        == Some(false)
    {
        return say("Skipped.");
    }
    let Some(reason) = ask::line("Why may it pass?")?.and_then(|it| Decided::reason(&it).ok())
    else {
        return say("Skipped, since an approval needs a reason.");
    };
    let request = ApprovalRequest {
        reason: &reason,
        force: needs_force.is_some(),
        shown: Some(&case.shown()?),
    };
    decide::approve_cases(firewall, std::slice::from_ref(case), &request, false).map(drop)
}

fn reject(case: &Case, firewall: &Firewall) -> Result<()> {
    firewall.reject(case, &ask::line("Why? (This may stay empty.)")?.unwrap_or_default())?;
    say(text::headline("rejected", &case.report))
}
