//! `skills hosts`: an allowlist for the agent's egress proxy, from verified certificates.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::audit::{PublicKey, audit_volume};
use crate::cli::flags::{GlobalArgs, VaultArgs};
use crate::report::{JsonList, say};

#[derive(clap::Args)]
pub struct Args {
    /// A certified volume, or a copy of one [default: the vault's]
    #[arg(value_name = "DIR", requires = "key")]
    volume: Option<PathBuf>,
    /// The public key [default: the vault's]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    #[command(flatten)]
    vault: VaultArgs,
    #[arg(long, default_value = "list")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One host a line
    List,
    /// Each host with the skills that use it
    Json,
    /// Lines for squid.conf that define the ACL certified_skills
    Squid,
}

/// Fails if any skill does not verify. The hosts of the others are still printed.
pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.vault])?;
    let layout = || config.existing_layout();
    let volume = args.volume.clone().map_or_else(|| layout().map(|it| it.certified()), Ok)?;
    let key = args.key.clone().map_or_else(|| layout().map(|it| it.public_key()), Ok)?;
    let audit = audit_volume(&volume, &PublicKey::read(&key)?, &config.limits)?;
    let ok = audit.failed() == 0;
    let hosts = audit.public_hosts();

    match if args.json { Format::Json } else { args.format } {
        Format::List => hosts.keys().try_for_each(say)?,
        Format::Json => {
            let mut list = JsonList::new("hosts");
            for (host, skills) in &hosts {
                list.push(&json!({"host": host, "skills": skills}))?;
            }
            list.finish(ok)?;
        }
        Format::Squid => {
            // Squid will not start if a rule names an ACL that no line defines.
            let none = hosts.is_empty().then_some("none.invalid");
            for host in hosts.keys().map(String::as_str).chain(none) {
                say(format!("acl certified_skills dstdomain -n {host}"))?;
            }
        }
    }
    Ok(ok)
}
