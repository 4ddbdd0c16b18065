//! What a skill can reach.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The agent can read a certificate, so a value must be too short and plain to instruct it.
const MAX_VALUE_BYTES: usize = 100;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CapabilityKind {
    Host,
    Variable,
    Program,
    #[strum(serialize = "sensitive path")]
    SensitivePath,
    /// Pre-approved by `allowed-tools`.
    Tool,
    /// A file or key that an agent or toolchain acts on by itself.
    #[strum(serialize = "self-running")]
    SelfRunning,
    /// A kind of act, such as `obtains-software`.
    Act,
}

impl CapabilityKind {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Capability {
    pub kind: CapabilityKind,
    value: String,
}

impl Capability {
    /// Cuts `value` short and turns all but visible ASCII into `_`. A host keeps its end, which
    /// says whose it is.
    pub fn new(kind: CapabilityKind, value: &str) -> Self {
        let plain = |c: char| if c.is_ascii_graphic() { c } else { '_' };
        let over = value.chars().count().saturating_sub(MAX_VALUE_BYTES);
        let kept = value.chars().skip(if kind == CapabilityKind::Host { over } else { 0 });
        Self { kind, value: kept.take(MAX_VALUE_BYTES).map(plain).collect() }
    }

    pub fn value(&self) -> &str {
        &self.value
    }

    pub fn may_be_cut(&self) -> bool {
        self.value.len() >= MAX_VALUE_BYTES
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.as_str(), super::Escaped::new(&self.value))
    }
}
