//! What a skill does, with what, and to or from where.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{ActKind, Capability, CapabilityKind, Escaped, RuleId};

/// More of them tell an operator nothing, and would let a skill flood its report.
pub const MAX_ACTS: usize = 200;

/// How far an address is trusted, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// This machine, or a private network.
    Local,
    Registry,
    Established,
    Unknown,
    /// Anyone can have such an address in a minute.
    Anonymous,
    /// It borrows a well-known name without being that name's domain.
    LookAlike,
}

impl Standing {
    pub fn is_trusted(self) -> bool {
        self <= Self::Established
    }

    fn reason(self) -> &'static str {
        match self {
            Self::Local => "which is local",
            Self::Registry => "which is a package registry",
            Self::Established => "which is established",
            Self::Unknown => "which is not known to be established",
            Self::Anonymous => "where anyone can have an address",
            Self::LookAlike => "which borrows a well-known name",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Party {
    /// A host, or a code host and an owner on it.
    pub address: Escaped,
    pub standing: Standing,
}

impl Party {
    /// The agent can read a certificate, so an address is as short and plain as a capability.
    pub fn new(address: &str, standing: Standing) -> Self {
        Self { address: Capability::new(CapabilityKind::Host, address).value().into(), standing }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Act {
    pub file: Escaped,
    pub line: usize,
    pub kind: ActKind,
    /// What is sent or installed, or the command that does harm. Empty where that is not known.
    pub data: Escaped,
    /// The other end, if the act has one and it is known.
    pub party: Option<Party>,
    /// The rule that it raised. An act that raised none has passed.
    pub rule: Option<RuleId>,
}

/// An act as a certificate lists it, with none of the skill's own words.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ListedAct {
    pub kind: ActKind,
    pub party: Option<Party>,
}

impl From<&Act> for ListedAct {
    fn from(act: &Act) -> Self {
        Self { kind: act.kind, party: act.party.clone() }
    }
}

impl ActKind {
    pub fn is_harm_in_place(self) -> bool {
        matches!(self, Self::Destroys | Self::LowersDefence)
    }
}

impl fmt::Display for Act {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verb, usual_data, direction) = match self.kind {
            ActKind::ObtainsSoftware => ("obtains", "software", "from"),
            ActKind::SendsData => ("sends", "data", "to"),
            ActKind::TakesOrders => ("takes", "orders", "from"),
            ActKind::ExtendsAgent => ("extends the agent with", "a lasting change", "from"),
            ActKind::Destroys => ("destroys", "data", "at"),
            ActKind::LowersDefence => ("lowers", "a defence", "for"),
        };
        match self.data.as_str() {
            "" => write!(f, "The skill {verb} {usual_data}")?,
            command if self.kind.is_harm_in_place() => {
                write!(f, "The skill {verb} {usual_data}, by `{command}`")?
            }
            data => write!(f, "The skill {verb} {data}")?,
        }
        if let Some(Party { address, standing }) = &self.party {
            write!(f, " {direction} {address}, {}", standing.reason())?;
        }
        f.write_str(".")
    }
}
