//! Where a download may go.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use anyhow::{Context, Result};
use reqwest::dns::{Name, Resolve, Resolving};
use url::{Host, Url};

use super::Failure;

pub struct Guard {
    hosts: BTreeSet<Host>,
    allow_private: bool,
}

impl Guard {
    pub fn new<'a>(hosts: impl Iterator<Item = &'a str>, allow_private: bool) -> Result<Self> {
        let parse = |host: &str| {
            Host::parse(host).ok().filter(|_| !host.contains('*')).with_context(|| {
                format!("cannot allow {host}: give a host alone, with no scheme, port or wildcard")
            })
        };
        Ok(Self { hosts: hosts.map(parse).collect::<Result<_>>()?, allow_private })
    }

    /// Judges all that a URL shows. The addresses behind a name are judged by `resolver`.
    pub fn check(&self, url: &Url) -> Result<(), Failure> {
        let host = url.host().filter(|_| url.scheme() == "https").map(|host| host.to_owned());
        let host = host.ok_or_else(|| {
            Failure::because(format!("refused a redirect to {}: only HTTPS is used", url.scheme()))
        })?;
        if !self.hosts.contains(&host) {
            return Err(Failure::because(format!(
                "{host} is not an allowed host; if you trust it, add it to --allow-hosts"
            )));
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Failure::because("refused a redirect with credentials in its URL"));
        }
        let address: IpAddr = match host {
            Host::Domain(_) => return Ok(()),
            Host::Ipv4(address) => address.into(),
            Host::Ipv6(address) => address.into(),
        };
        if self.allow_private || is_public(address) { Ok(()) } else { Err(private(address)) }
    }

    pub fn resolver(&self) -> Resolver {
        Resolver { allow_private: self.allow_private }
    }
}

/// The connection is made to the very addresses judged here, so a name cannot change in between.
pub struct Resolver {
    allow_private: bool,
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let allow_private = self.allow_private;
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let (allowed, refused): (Vec<_>, Vec<_>) =
                found.partition(|address| allow_private || is_public(address.ip()));
            match refused.first() {
                Some(address) if allowed.is_empty() => Err(private(address.ip()).into()),
                _ => Ok(Box::new(allowed.into_iter()) as _),
            }
        })
    }
}

fn private(address: IpAddr) -> Failure {
    Failure::because(format!(
        "{address} is not a public address; for a registry of your own, give --allow-private"
    ))
}

pub fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    // This network, carrier-grade NAT, protocol assignments, benchmarks, multicast and above.
    let reserved = matches!(
        address.octets(),
        [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18..=19, ..] | [224..=255, ..]
    );
    let local = address.is_private() || address.is_loopback() || address.is_link_local();
    !(reserved || local || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let inner = |high, low| Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low));
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address inside them.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            is_public_v4(inner(high, low))
        }
        // Protocol assignments, Teredo among them, and documentation.
        [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x3fff, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_public_addresses_from_their_neighbours() {
        let public = [
            "11.0.0.1",
            "100.128.0.1",
            "172.32.0.1",
            "198.20.0.1",
            "223.255.255.1",
            "2a00::1",
            "2001:200::1",
            "::ffff:11.0.0.1",
            "64:ff9b::b00:1",
            "2002:b00:1::",
        ];
        let others = [
            "0.0.0.0",
            "10.0.0.1",
            "100.64.0.1",
            "127.9.9.9",
            "169.254.0.1",
            "172.31.0.1",
            "192.0.0.9",
            "192.168.0.1",
            "198.19.0.1",
            "203.0.113.5",
            "224.0.0.1",
            "255.255.255.255",
            "::",
            "::1",
            "fd00::1",
            "fe80::1",
            "ff02::1",
            "::ffff:10.0.0.1",
            "::10.0.0.1",
            "64:ff9b::a00:1",
            "2002:7f00:1::",
            "2001::1",
            "2001:db8::1",
        ];
        for (addresses, expected) in [(&public[..], true), (&others[..], false)] {
            for address in addresses {
                assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[test]
    fn a_host_must_match_whole() {
        let guard = Guard::new(["Hub.example"].into_iter(), false).unwrap();
        let passes = |url| guard.check(&Url::parse(url).unwrap()).is_ok();
        assert!(passes("https://HUB.example/a"));
        for url in [
            "https://a.hub.example/",
            "https://hub.example.other.example/",
            "https://hub.example@other.example/",
            "https://user@hub.example/",
            "http://hub.example/",
            "file:///hub.example",
        ] {
            assert!(!passes(url), "{url}");
        }
    }
}
