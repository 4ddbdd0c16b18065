//! `scan` with no path: all that any agent would load here.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Args;
use super::printer::Format;
use crate::agents::installed::{self, Installed};
use crate::agents::{AGENTS, Checked, Item, Judge, Surroundings, setup};
use crate::cli::flags::GlobalArgs;
use crate::report::listing::{self, Listing};
use crate::report::{JsonList, Tally, agents, colour, say, text};
use crate::skill::{Digest, Escaped, Origin};

/// With the paths of any copies that have the very same bytes.
struct Row {
    installed: Installed,
    checked: Checked,
    copies: Vec<Item>,
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let format = args.output.format();
    ensure!(format != Format::Sarif && !args.review.review, "SARIF and --review need a PATH");
    let config = global.load(&[&args.vault])?;
    let here = Surroundings::of_this_process()?;
    let make_scanner = || config.scanner();
    let judge = Judge::of_vault(config.layout().ok(), config.limits, &make_scanner).only_looking();
    let rows = check_each_once(installed::everything(AGENTS, &here)?, &judge)?;

    let fail_on = args.fail_on.unless_strict(args.strict);
    let ok = rows.iter().flat_map(|row| row.checked.reports()).all(|it| fail_on.passes(it, &[]));
    if format == Format::Json {
        let mut list = JsonList::new("skills");
        rows.iter().try_for_each(|row| list.push(&as_json(row)))?;
        return list.finish(ok).map(|()| ok);
    }
    if rows.is_empty() {
        return say("No agent would load a skill, command, agent or plugin here.").map(|()| true);
    }
    let (mut listing, mut tally) = (Listing::default(), Tally::default());
    for row @ Row { installed, checked, copies } in &rows {
        tally.add(checked.verdict());
        let also: String = copies
            .iter()
            .map(|it| format!("; also at {}", agents::path(&it.path, &here)))
            .collect();
        let about =
            colour::dim(format!("{}; from {}{also}", installed.agents.join(", "), source(row)));
        let line =
            format!("{}  {about}", agents::headline(checked.verdict(), &installed.item, &here));
        if args.output.verbose {
            listing.add_passed(&line)?;
            checked.reports().try_for_each(text::all_details)?;
        } else if checked.verdict().is_success() || format == Format::Summary {
            listing.add_passed(&line)?;
        } else {
            listing.add_stopped(
                line,
                checked.reports().filter(|it| !it.verdict.is_success()).cloned().collect(),
            );
        }
    }
    let has_stopped = listing.finish()?;
    tally.say_if_several("found")?;
    match (setup::has_been_run(&judge), has_stopped) {
        (false, _) => listing::next(
            &args.vault.in_command("setup"),
            "to certify them, and to check each as it loads",
        ),
        (true, true) => {
            let commands = ["setup", "quarantine review"].map(|it| args.vault.in_command(it));
            listing::next(&commands.join(" && "), "to stop any that is still in reach, and decide")
        }
        (true, false) => Ok(()),
    }?;
    Ok(ok)
}

fn check_each_once(all: Vec<Installed>, judge: &Judge) -> Result<Vec<Row>> {
    let items: Vec<Item> = all.iter().map(|installed| installed.item.clone()).collect();
    let mut all = all.into_iter();
    let mut rows: Vec<Row> = Vec::new();
    let mut places = std::collections::HashMap::new();
    judge.check_all(&items, |_, checked| {
        let Some(installed) = all.next() else { return Ok(()) };
        let digests: Option<Vec<Digest>> = match &checked {
            Checked::Certified(certificate) => Some(vec![certificate.digest]),
            _ => checked.reports().map(|report| report.digest).collect(),
        };
        let key = digests.map(|digests| (installed.item.name.clone(), digests));
        let first = key.map(|key| *places.entry(key).or_insert(rows.len()));
        match first.and_then(|place| rows.get_mut(place)) {
            Some(row) => {
                let more: Vec<_> = installed
                    .agents
                    .into_iter()
                    .filter(|it| !row.installed.agents.contains(it))
                    .collect();
                row.installed.agents.extend(more);
                row.copies.push(installed.item);
            }
            None => rows.push(Row { installed, checked, copies: Vec::new() }),
        }
        Ok(())
    })?;
    Ok(rows)
}

/// What a certificate says comes before what an installer noted.
fn source(row: &Row) -> String {
    match &row.checked {
        Checked::Certified(it) if it.provenance.origin != Origin::Local => {
            it.provenance.origin.to_string()
        }
        _ => row.installed.from.to_string(),
    }
}

fn as_json(row @ Row { installed, checked, copies }: &Row) -> Value {
    let Item { kind, path, name, .. } = &installed.item;
    json!({
        "name": Escaped::new(name), "kind": kind, "source": Escaped::path(path),
        "copies": Vec::from_iter(copies.iter().map(|it| Escaped::path(&it.path))),
        "agents": installed.agents, "from": source(row), "verdict": checked.verdict(),
        "reports": Vec::from_iter(checked.reports()),
    })
}
