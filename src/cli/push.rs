//! `push`: what is in service, to a registry.

use anyhow::{Result, ensure};
use serde_json::json;

use super::flags::{GlobalArgs, ListArgs, VaultArgs, skill_name};
use super::{period, print_error};
use crate::firewall::vault::{DaemonState, Destination, Push, PushSummary, Vault};
use crate::list::List;
use crate::oci::Reference;
use crate::report::{say, text};
use crate::skill::{Interval, SkillName};

#[derive(clap::Args)]
pub struct Args {
    /// Where to push to. The login is the one that docker, oras or podman has saved
    #[arg(value_name = "oci://HOST/REPO[:TAG]")]
    reference: Reference,
    /// Push only this group of the list
    #[arg(long, value_name = "NAME", value_parser = skill_name)]
    group: Option<SkillName>,
    #[command(flatten)]
    list: ListArgs,
    /// How long hosts accept what is pushed
    #[arg(long, value_name = "TIME", default_value = "7d", value_parser = period::not_zero)]
    expires: Interval,
    /// Do not have the daemon push there again, after each change and before the expiry
    #[arg(long)]
    once: bool,
    /// Push nothing, and have the daemon stop pushing there
    #[arg(long, conflicts_with_all = ["group", "expires", "once", "json"])]
    stop: bool,
    #[command(flatten)]
    vault: VaultArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.vault])?;
    let reference = &args.reference;
    let group = args.group.as_ref().map(|name| List::read(&args.list.list)?.group(name));
    let destination = Destination {
        reference: reference.clone(),
        group: group.transpose()?,
        lifetime: args.expires,
    };
    let vault = Vault::open_existing(config.layout()?)?;
    if args.stop {
        ensure!(vault.forget_destination(reference)?, "the daemon does not push to {reference}");
        return say(format!("stopped    pushing to {reference}")).map(|()| true);
    }

    let push =
        Push { destination: &destination, limits: config.limits, timeout: config.fetch_timeout() };
    let pushed = match vault.push(&push, !args.once) {
        Ok(pushed) => pushed,
        Err(error) => {
            print_error(&error.context(format!("cannot push to {reference}")));
            return Ok(false);
        }
    };
    if args.json {
        return say(json!({"version": 1, "pushed": pushed, "ok": true})).map(|()| true);
    }
    let PushSummary { serial, expires, skills, changed, lacking, .. } = pushed;
    let count = skills.len();
    say(format!(
        "pushed     {reference}  serial {serial}; skills: {count}, of which new there: {changed}"
    ))?;
    if !lacking.is_empty() {
        say(format!("  in the group, and not in service: {}", text::list(&lacking)))?;
    }
    let is_renewed = !args.once && DaemonState::of(vault.layout())? != DaemonState::Absent;
    let renewal = if is_renewed {
        "the daemon pushes each change, and renews it"
    } else {
        "push again before then, and after each change"
    };
    say(format!("  valid until {expires:.0}; {renewal}")).map(|()| true)
}
