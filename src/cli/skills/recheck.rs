//! `skills recheck`: what the daemon does by itself, on demand.

use anyhow::Result;

use super::{Common, skill_name};
use crate::cli::flags::GlobalArgs;
use crate::cli::print_error;
use crate::firewall::{Firewall, Incident, RecheckEvent, RecheckSummary};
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
    let mut list = JsonList::new("incidents");
    let print = |event| match event {
        RecheckEvent::Incident(incident) if common.json => list.push(&incident),
        RecheckEvent::Incident(Incident { name, action, cause }) => {
            say(format!("{:<9}  {name}  {cause}", action.as_str()))
        }
        RecheckEvent::Failure(error) => {
            print_error(&error);
            Ok(())
        }
    };
    let RecheckSummary { inspected, in_service, passed } =
        Firewall::open_and_recheck(config.scanner()?, layout, names, print)?;
    if common.json {
        list.finish(passed)?;
    } else {
        say(format!("{inspected} inspected again, {in_service} in service"))?;
    }
    Ok(passed)
}
