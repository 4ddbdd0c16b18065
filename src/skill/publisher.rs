//! A publisher's own signature on a skill, which is checked on the way in.

use serde::{Deserialize, Serialize};

use super::{Digest, Escaped, Plain};

pub const SIGNATURE_FILE: &str = "skill.oms.sig";

/// What the operator trusts, in DER.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Anchor {
    Key(Vec<u8>),
    Root(Vec<u8>),
}

/// What a worker made of a skill's signature.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Signature {
    Absent,
    /// It leads to no anchor, so it says as little as none.
    Untrusted(Escaped),
    /// The anchor at this index signed it. `fault` says why it does not hold for these files.
    Trusted {
        anchor: usize,
        fault: Option<Escaped>,
    },
}

/// Who signed the original. Both fields come from the operator's policy, never from the skill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Publisher {
    pub name: Plain,
    /// Of the trusted key or root, in DER.
    pub anchor: Digest,
}

impl Anchor {
    pub fn digest(&self) -> Digest {
        let (Self::Key(der) | Self::Root(der)) = self;
        Digest::of(der)
    }
}
