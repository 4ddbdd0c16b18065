//! Hosts, as the operator lists them.

use serde::{Deserialize, Serialize};

/// `example.com` is that host alone, and `*.example.com` is it and all below it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct HostPattern(String);

impl TryFrom<String> for HostPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_label = |label: &str| {
            !label.is_empty() && label.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-')
        };
        if text == "*" || text.strip_prefix("*.").unwrap_or(&text).split('.').all(is_label) {
            return Ok(Self(text.to_ascii_lowercase()));
        }
        Err(format!("{text:?} is not a host; write example.com or *.example.com, with no port"))
    }
}

impl HostPattern {
    pub fn covers(&self, host: &str) -> bool {
        let host = host.trim_end_matches('.').to_ascii_lowercase();
        match self.0.strip_prefix('*') {
            Some(ending) => host.ends_with(ending) || ending.strip_prefix('.') == Some(&host),
            None => host == self.0,
        }
    }
}

/// A host pattern, or a code host and an owner on it: `github.com/acme`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct AddressPattern(String);

impl TryFrom<String> for AddressPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (host, owner) = text.split_once('/').unwrap_or((&text, "none"));
        let in_name = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if HostPattern::try_from(host.to_owned()).is_ok()
            && !owner.is_empty()
            && owner.chars().all(in_name)
        {
            return Ok(Self(text.to_ascii_lowercase()));
        }
        Err(format!(
            "{text:?} is not an address; write example.com, *.example.com or github.com/owner"
        ))
    }
}

impl AddressPattern {
    /// `address` is in lower case, and is a host or a code host with an owner.
    pub fn covers(&self, address: &str) -> bool {
        let host = address.split('/').next().unwrap_or_default();
        self.0 == address || (!self.0.contains('/') && HostPattern(self.0.clone()).covers(host))
    }
}

/// The standing that the operator gives, or takes away.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Standings {
    pub established: Vec<AddressPattern>,
    /// These win over the others.
    pub unknown: Vec<AddressPattern>,
}

impl Standings {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
