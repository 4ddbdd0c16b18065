//! `setup`: protect the agents of this user on this machine, or take that away again.

use std::collections::HashSet;
use std::path::{self, PathBuf};

use anyhow::{Result, ensure};

use super::flags::{GlobalArgs, VaultArgs, agent_by_name};
use super::{ask, print_error};
use crate::agents::setup::{Fate, Plan, Step, Undoing, Undone};
use crate::agents::{AGENTS, Agent, Judge, Surroundings};
use crate::firewall::Firewall;
use crate::firewall::vault::Layout;
use crate::report::listing::{self, Listing};
use crate::report::{Tally, agents, colour, say, text};

const WHAT_IT_PROTECTS: &str = "\
This stops a harmful skill before your agent loads it. It does not contain an agent that has been
turned against you: the agent runs as you, so it could change these hooks and read the vault's key.
For that, run the agent in the container stack, which docs/containers.md describes.";

#[derive(clap::Args)]
pub struct Args {
    /// Only this agent. May be given more than once [default: each that you have]
    #[arg(long, value_parser = agent_by_name(), conflicts_with = "undo")]
    agent: Vec<&'static Agent>,
    /// Show the plan, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before going on
    #[arg(long, short)]
    yes: bool,
    /// Put back every skill and every setting as it was
    #[arg(long)]
    undo: bool,
    #[command(flatten)]
    vault: VaultArgs,
}

/// Passes once every agent is protected, whatever was stopped on the way.
pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.vault])?;
    let here = Surroundings::of_this_process()?;
    // Links and hooks lead to it from anywhere.
    let vault =
        config.layout().and_then(|it| Ok(it.clone().moved_to(&path::absolute(it.root())?)))?;
    if args.undo {
        return undo(args, &vault, &here);
    }
    let present = || AGENTS.iter().copied().filter(|agent| agent.is_present(&here)).collect();
    let chosen: Vec<&Agent> = if args.agent.is_empty() { present() } else { args.agent.clone() };
    ensure!(!chosen.is_empty(), "no agent was found for this user; name one with --agent");
    // Before any question, since without a sandbox there is nothing to offer.
    let scanner = config.scanner_for_certifying(&vault)?;
    let make_scanner = || config.scanner();
    let judge = || Judge::of_vault(Some(vault.clone()), config.limits, &make_scanner);
    let plan = Plan::new(&chosen, &here, &vault, &judge())?;
    print_plan(&plan, &vault, &here)?;
    if !may_go_on(args)? {
        return Ok(args.dry_run && plan.agents.iter().all(|it| it.hook_files.is_ok()));
    }

    let open = || {
        let firewall = Firewall::open(scanner, vault.clone())?;
        config.save_unless_a_daemon_runs(firewall.vault()).map(|()| firewall)
    };
    let (mut listing, mut tally) = (Listing::default(), Tally::default());
    let mut failures = Vec::new();
    let mut is_any_in_reach = false;
    let mut counted = HashSet::new();
    plan.apply(&here, &vault, open, judge, |step| {
        match step {
            Step::Replaced(item, report) => {
                tally.add(report.verdict);
                let line = agents::headline(report.verdict, item, &here);
                if report.verdict.is_success() {
                    listing.add_passed(&format!(
                        "{line}  {}",
                        colour::dim(text::outcome_in_brief(&report))
                    ))?;
                } else {
                    listing.add_stopped(format!("{line}  moved to quarantine"), vec![*report]);
                }
            }
            Step::LeftInPlace(item, why) => {
                listing.add_passed(&format!(
                    "in place   {}  {}",
                    agents::path(&item.path, &here),
                    colour::dim(why)
                ))?;
            }
            Step::Stopped(agent, stopped) => {
                // Several agents may read one folder.
                if counted.insert(stopped.item.path.clone()) {
                    tally.add(stopped.verdict);
                }
                is_any_in_reach |= matches!(stopped.fate, Fate::StillThere);
                let line = agents::describe_stopped(&stopped, &here);
                listing.add_stopped(format!("{line}  (for {agent})"), Vec::new());
            }
            Step::Failed(error) => failures.push(error),
        }
        Ok(())
    })?;
    let has_stopped = listing.finish()?;
    failures.iter().for_each(print_error);
    tally.say_if_several("checked")?;
    let undo = args.vault.in_command("setup --undo");
    match failures.is_empty() {
        true => say(format!(
            "Set up. Start your agents again, from a new shell. `{undo}` puts everything back."
        )),
        false => say("Not all of it is set up. Mend what is named above, and run this again."),
    }?;
    if is_any_in_reach {
        say("A stopped skill is still in an agent's reach. Remove it, or approve it.")?;
    }
    if has_stopped {
        listing::next(
            &args.vault.in_command("quarantine review"),
            "to see the evidence, and decide",
        )?;
    }
    Ok(failures.is_empty() && !is_any_in_reach)
}

fn print_plan(plan: &Plan, vault: &Layout, here: &Surroundings) -> Result<()> {
    let paths = |files: &[PathBuf]| {
        text::list(&Vec::from_iter(files.iter().map(|it| agents::path(it, here))))
    };
    say(format!("{} {}", colour::bold("The vault:"), agents::path(vault.root(), here)))?;
    if !plan.to_certify.is_empty() {
        say(colour::bold(
            "Certify, and give the agents the certified copy. What is stopped goes to quarantine:",
        ))?;
        plan.to_certify
            .iter()
            .try_for_each(|(_, item)| say(format!("  {}", agents::path(&item.path, here))))?;
    }
    if !plan.to_scan.is_empty() {
        say(colour::bold(
            "Scan where they lie. What is stopped is moved to quarantine, or switched off:",
        ))?;
        plan.to_scan
            .iter()
            .try_for_each(|item| say(format!("  {}", agents::path(&item.path, here))))?;
    }
    if plan.already_certified > 0 {
        say(format!("{} {}", colour::bold("Certified already:"), plan.already_certified))?;
    }
    say(colour::bold("Check whatever is added later:"))?;
    for it in &plan.agents {
        let (name, program) = (it.agent.name, it.agent.program);
        let hooks = match &it.hook_files {
            Ok(files) => {
                (!files.is_empty()).then(|| format!("add and switch on hooks in {}", paths(files)))
            }
            Err(error) => {
                Some(format!("NO HOOKS: {}", crate::skill::Escaped::from(format!("{error:#}"))))
            }
        };
        let alias = match it.shell_files.as_slice() {
            [] => it
                .lacks_a_guard
                .then(|| format!("start it with `vault-skills guard --agent {name} -- {program}`")),
            files => Some(format!(
                "add an alias that checks before `{program}` starts to {}",
                paths(files)
            )),
        };
        let steps: Vec<String> = hooks.into_iter().chain(alias).collect();
        say(format!(
            "  {name}: {}",
            if steps.is_empty() { "set up already".into() } else { steps.join("; ") }
        ))?;
    }
    say(format!("\n{WHAT_IT_PROTECTS}\n"))
}

fn may_go_on(args: &Args) -> Result<bool> {
    let goes_on = !args.dry_run && (args.yes || ask::yes_or_no("Go on?")?);
    if !goes_on {
        say(if args.dry_run {
            "Nothing was changed."
        } else {
            "Nothing was changed. --yes goes on without asking."
        })?;
    }
    Ok(goes_on)
}

fn undo(args: &Args, vault: &Layout, here: &Surroundings) -> Result<bool> {
    let Some(undoing) = Undoing::plan(vault)? else {
        return say("There is nothing to undo.").map(|()| true);
    };
    for (heading, paths) in [
        ("Put back as they came, also those that were stopped:", undoing.places()),
        ("Take the hooks, aliases and switches out of:", undoing.files()),
    ] {
        if !paths.is_empty() {
            say(colour::bold(heading))?;
            paths.iter().try_for_each(|path| say(format!("  {}", agents::path(path, here))))?;
        }
    }
    let place = agents::path(vault.root(), here);
    if undoing.deletes_the_vault()? {
        say(format!(
            "{} {place}",
            colour::bold("Delete the vault, with its key and your approvals:")
        ))?;
    }
    if !may_go_on(args)? {
        return Ok(args.dry_run);
    }
    let Undone { failures, replaced, kept_the_vault } = undoing.apply()?;
    for old in &replaced {
        say(format!(
            "A newer version stays in place of the one that is now at {}",
            agents::path(old, here)
        ))?;
    }
    failures.iter().for_each(print_error);
    say(match (failures.is_empty(), kept_the_vault) {
        (false, _) => "All else is back. Mend what is named above, and run this again.".into(),
        (true, true) => {
            format!("Everything is back. The vault at {place} has other uses, and stays.")
        }
        (true, false) => "Everything is back.".into(),
    })?;
    Ok(failures.is_empty())
}
