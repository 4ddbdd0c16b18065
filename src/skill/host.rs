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
