//! `skills hosts`: an allowlist for the agent's egress proxy, from verified certificates.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use url::Host;

use crate::audit::{PublicKey, audit_volume};
use crate::cli::flags::{GlobalArgs, VaultArgs};
use crate::report::{JsonList, say, text};
use crate::skill::{CapabilityKind, Escaped, SkillName};
use crate::sources::is_public;

/// Names that lead to the proxy's own machine or network.
const LOCAL_DOMAINS: &[&str] = &["localhost", "local", "localdomain", "internal", "lan", "arpa"];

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
    let mut hosts: BTreeMap<String, BTreeSet<SkillName>> = BTreeMap::new();
    let mut ok = true;
    for audited in audit_volume(&volume, &PublicKey::read(&key)?, &config.limits)?.skills {
        let certificate = match audited.outcome {
            Ok(certificate) => certificate,
            Err(problems) => {
                tracing::error!("left out {}: {}", audited.name, text::list(&problems));
                ok = false;
                continue;
            }
        };
        let capabilities = certificate.provenance.capabilities.iter();
        for host in capabilities.filter(|it| it.kind == CapabilityKind::Host) {
            hosts.entry(host.value().into()).or_default().insert(certificate.name.clone());
        }
    }
    hosts.retain(|host, skills| {
        let fit = is_fit(host);
        if !fit {
            let (host, skills) = (Escaped::new(host), text::list(&Vec::from_iter(skills.iter())));
            tracing::warn!("left out {host}, of {skills}: it is not a public host");
        }
        fit
    });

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

/// A skill chooses these words, so none may be a wildcard, an option or a way into the proxy's
/// own network.
fn is_fit(host: &str) -> bool {
    let is_label = |label: &str| {
        label.starts_with(|c: char| c.is_ascii_alphanumeric())
            && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    let has_public_name =
        || host.rsplit_once('.').is_some_and(|(_, last)| !LOCAL_DOMAINS.contains(&last));
    match Host::parse(host) {
        Ok(Host::Domain(name)) => {
            name == host && host.split('.').all(is_label) && has_public_name()
        }
        Ok(Host::Ipv4(address)) => address.to_string() == host && is_public(address.into()),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::is_fit;

    #[test]
    fn only_a_plain_public_host_is_fit() {
        for host in ["api.tasks.example", "xn--bcher-kva.example", "11.0.0.1"] {
            assert!(is_fit(host), "{host}");
        }
        let unfit = ".example *.a.example -i.example b_nk.example a..example \"/etc/x.list\" a.example#b \
                     localhost a.localhost db.internal example 127.0.0.1 10.0.0.1 0x7f.1 127.1 [::1]";
        for host in unfit.split(' ') {
            assert!(!is_fit(host), "{host}");
        }
    }
}
