//! A signed statement that a stretch of the ledger is all that it holds for one period.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::checkpoint::now;
use super::{Checkpoint, KeyHistory, Mark, Problem, Sealed, statement};

const PREDICATE_TYPE: &str = "urn:vault-skills:excerpt:v1";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Excerpt {
    /// Absent for the ledger's beginning.
    pub since: Option<Timestamp>,
    pub until: Timestamp,
    /// The last entry before it.
    pub after: Mark,
    /// Of its own last entry.
    #[serde(flatten)]
    pub checkpoint: Checkpoint,
}

impl Excerpt {
    /// The statement to sign for the entries after the first of `marks`, up to the second.
    pub fn payload(
        (since, until): (Option<Timestamp>, Timestamp),
        [after, ledger]: [Mark; 2],
        keys: KeyHistory,
    ) -> serde_json::Result<Vec<u8>> {
        let checkpoint = Checkpoint { ledger, issued: now(), keys };
        let excerpt = Self { since, until, after, checkpoint };
        statement::write(("ledger", ledger.hash), PREDICATE_TYPE, &excerpt)
    }

    /// Checks it against the key that it names. Whether to believe that key is up to the caller.
    pub fn open(file: &[u8]) -> Result<Self, Problem> {
        let sealed = Sealed::parse(file)?;
        let excerpt: Self = statement::read(&sealed.payload, PREDICATE_TYPE)?;
        sealed.check(excerpt.checkpoint.keys.current())?;
        Ok(excerpt)
    }
}
