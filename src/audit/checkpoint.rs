//! A signed statement of how far the ledger had come.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{KeyHistory, Problem, Sealed, statement};
use crate::skill::Digest;

const PREDICATE_TYPE: &str = "urn:vault-skills:checkpoint:v1";

/// A place in the ledger. Through the chain, `hash` stands for every entry up to `sequence`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub sequence: i64,
    pub hash: Digest,
}

impl Mark {
    /// Before the first entry.
    pub fn start() -> Self {
        Self { sequence: 0, hash: Digest::of(b"") }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub ledger: Mark,
    pub issued: Timestamp,
    pub keys: KeyHistory,
}

impl Checkpoint {
    /// The statement to sign for this place in the ledger.
    pub fn payload(ledger: Mark, keys: KeyHistory) -> serde_json::Result<Vec<u8>> {
        let checkpoint = Self { ledger, issued: now(), keys };
        statement::write(("ledger", ledger.hash), PREDICATE_TYPE, &checkpoint)
    }

    /// Checks it against the key that it names. Whether to believe that key is up to the caller.
    pub fn open(file: &[u8]) -> Result<Self, Problem> {
        let sealed = Sealed::parse(file)?;
        let checkpoint: Self = statement::read(&sealed.payload, PREDICATE_TYPE)?;
        sealed.check(checkpoint.keys.current())?;
        Ok(checkpoint)
    }
}

/// To the second.
pub(super) fn now() -> Timestamp {
    let now = Timestamp::now();
    Timestamp::from_second(now.as_second()).unwrap_or(now)
}
