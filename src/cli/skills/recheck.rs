//! `skills recheck`: what the daemon does by itself, on demand.

use std::ffi::OsStr;

use anyhow::{Result, bail};

use super::{Common, open, skill_name};
use crate::cli::complain;
use crate::cli::flags::GlobalArgs;
use crate::config::Config;
use crate::firewall::vault::{Entry, Event};
use crate::firewall::{Action, Incident, Which};
use crate::report::{JsonList, say};
use crate::skill::SkillName;

#[derive(clap::Args)]
pub struct Args {
    /// Only these skills
    #[arg(value_parser = skill_name, value_name = "NAME")]
    names: Vec<SkillName>,
    #[command(flatten)]
    common: Common,
}

/// Passes if there was nothing to do.
pub fn run(Args { names, common }: &Args, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&common.vault])?;
    let layout = config.existing_layout()?;
    let (mut list, mut ok) = (JsonList::new("incidents"), true);
    let mut tell = |incident: Incident| {
        ok = false;
        let Incident { name, action, cause } = &incident;
        let line = format!("{:<9}  {name}  {cause}", action.as_str());
        if common.json { list.push(&incident) } else { say(line) }
    };

    // Opening a vault mends its index, and only the ledger tells of that.
    let before = layout.ledger()?.last_sequence()?;
    let firewall = open(&config, Config::scanner)?;
    let vault = firewall.vault();
    let since = vault.lock()?.ledger().entries_after(before, u32::MAX)?;
    since.into_iter().filter_map(|(_, entry)| mending(entry)).try_for_each(&mut tell)?;

    let mut folders = vault.lock()?.folders()?;
    if let Some(name) = names.iter().find(|name| !folders.contains(OsStr::new(name.as_str()))) {
        bail!("no skill called {name} is in service");
    }
    folders.retain(|folder| names.is_empty() || names.iter().any(|name| folder == name.as_str()));
    // One folder that cannot be repaired must not shield the others.
    let mut failed = false;
    for folder in &folders {
        match firewall.repair(folder) {
            Ok(incident) => incident.map_or(Ok(()), &mut tell)?,
            Err(error) => {
                complain(&error.context(format!("cannot check or repair {}", folder.display())));
                failed = true;
            }
        }
    }

    let which = if names.is_empty() { Which::All } else { Which::Named(names) };
    let inspected = firewall.recheck(which, &mut tell)?;
    ok &= !failed;
    if common.json {
        list.finish(ok)?;
    } else {
        let serving = vault.lock()?.ledger().in_service()?.len();
        say(format!("{inspected} inspected again, {serving} in service"))?;
    }
    Ok(ok)
}

fn mending(entry: Entry) -> Option<Incident> {
    matches!(entry.event, Event::Tampered | Event::Repaired).then(|| Incident {
        name: entry.name.map_or(entry.source, |name| name.as_str().into()),
        action: Action::Repaired,
        cause: entry.detail.unwrap_or_default(),
    })
}
