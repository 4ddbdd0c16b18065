//! What the vault remembers of each skill that a list has asked for.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Ledger;
use crate::skill::{Digest, SkillName};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    /// The id of the list, which alone may take the skill out again.
    pub list: String,
    /// The addresses that the list has had it from.
    pub origins: BTreeSet<String>,
    pub update: Option<Sighting>,
    /// The codes of the findings that the list has approved.
    pub approved_findings: BTreeSet<String>,
    pub approved_originals: Vec<Digest>,
}

/// An update that its source has offered at every look since `time`.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub digest: Digest,
    pub time: Timestamp,
}

impl Ledger {
    pub(in crate::firewall) fn listed(&self, name: &SkillName) -> Result<Option<Listed>> {
        self.json_row("SELECT record FROM listed WHERE name = ?1", [name.as_str()])
            .with_context(|| format!("cannot read what was listed of {name}"))
    }

    pub(in crate::firewall) fn listed_by(&self, list: &str) -> Result<Vec<SkillName>> {
        let mut query =
            self.0.prepare("SELECT name FROM listed WHERE record ->> 'list' = ?1 ORDER BY name")?;
        let name = |row: &rusqlite::Row| {
            SkillName::try_from(row.get::<_, String>(0)?).map_err(anyhow::Error::msg)
        };
        query.query_and_then([list], name)?.collect()
    }

    pub(super) fn set_listed(&self, name: &SkillName, listed: Option<&Listed>) -> Result<()> {
        match listed.map(serde_json::to_string).transpose()? {
            Some(json) => {
                self.0.execute("REPLACE INTO listed VALUES (?1, ?2)", (name.as_str(), json))
            }
            None => self.0.execute("DELETE FROM listed WHERE name = ?1", [name.as_str()]),
        }?;
        Ok(())
    }
}
