//! The hosts that certified skills use, as far as an egress proxy may be told to allow them.

use std::collections::{BTreeMap, BTreeSet};

use url::Host;

use super::{Audit, Audited};
use crate::skill::{CapabilityKind, Escaped, SkillName};
use crate::sources::is_public;

/// Names that lead to the proxy's own machine or network.
const LOCAL_DOMAINS: &[&str] = &["localhost", "local", "localdomain", "internal", "lan", "arpa"];

impl Audit {
    /// Each host with the verified skills that use it. Whatever is left out is logged.
    pub fn public_hosts(&self) -> BTreeMap<String, BTreeSet<SkillName>> {
        let mut hosts: BTreeMap<String, BTreeSet<SkillName>> = BTreeMap::new();
        for Audited { name, outcome } in &self.skills {
            let certificate = match outcome {
                Ok(certificate) => certificate,
                Err(problems) => {
                    tracing::error!("left out {name}: {}", joined(problems));
                    continue;
                }
            };
            let capabilities = certificate.provenance.capabilities.iter();
            for host in capabilities.filter(|it| it.kind == CapabilityKind::Host) {
                hosts.entry(host.value().into()).or_default().insert(certificate.name.clone());
            }
        }
        for (host, skills) in hosts.extract_if(.., |host, _| !is_fit(host)) {
            let host = Escaped::new(&host);
            tracing::warn!("left out {host}, of {}: it is not a public host", joined(skills));
        }
        hosts
    }
}

fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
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
        let malformed = [".example", "*.a.example", "-i.example", "b_nk.example", "a..example"];
        let syntax = ["\"/etc/x.list\"", "a.example#b"];
        let local = ["localhost", "a.localhost", "db.internal", "example"];
        let addresses = ["127.0.0.1", "10.0.0.1", "0x7f.1", "127.1", "[::1]"];
        for host in [&malformed[..], &syntax, &local, &addresses].concat() {
            assert!(!is_fit(host), "{host}");
        }
    }
}
