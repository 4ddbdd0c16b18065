//! What the vault remembers of each skill that a list has asked for.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Ledger;
use crate::skill::{Digest, Origin, SkillName};

/// One skill of one list.
#[derive(Clone, Copy)]
pub struct ListKey<'a> {
    /// The id in its lock.
    pub list: &'a str,
    pub name: &'a SkillName,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    /// What the list has put in, and so may take out. See `claim_on`.
    pub claims: BTreeSet<String>,
    pub update: Option<Sighting>,
    /// The code of each finding that the list has approved, and whether that took force.
    pub approved_findings: BTreeMap<String, bool>,
    pub approved_originals: Vec<Digest>,
}

impl Listed {
    /// Any version from an address. All local skills have one address, so there only these bytes.
    pub fn claim_on(origin: &Origin, original: Digest) -> String {
        if *origin == Origin::Local { original.to_string() } else { origin.address() }
    }
}

/// An update that its source has offered since `time`, with no other seen in between.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub digest: Digest,
    pub time: Timestamp,
}

impl Ledger {
    pub(in crate::firewall) fn listed(
        &self,
        ListKey { list, name }: ListKey,
    ) -> Result<Option<Listed>> {
        self.json_row(
            "SELECT record FROM listed WHERE name = ?1 AND list = ?2",
            [name.as_str(), list],
        )
        .with_context(|| format!("cannot read what was listed of {name}"))
    }

    pub(in crate::firewall) fn listed_by(&self, list: &str) -> Result<Vec<SkillName>> {
        let mut query = self.0.prepare("SELECT name FROM listed WHERE list = ?1 ORDER BY name")?;
        let name = |row: &rusqlite::Row| {
            SkillName::try_from(row.get::<_, String>(0)?).map_err(anyhow::Error::msg)
        };
        query.query_and_then([list], name)?.collect()
    }

    /// The ids of the lists that have made this claim on the name.
    pub(in crate::firewall) fn claimants(
        &self,
        name: &SkillName,
        claim: &str,
    ) -> Result<Vec<String>> {
        let mut query = self.0.prepare(
            "SELECT list FROM listed, json_each(record, '$.claims') WHERE name = ?1 AND value = ?2",
        )?;
        Ok(query.query_map([name.as_str(), claim], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub(super) fn set_listed(
        &self,
        ListKey { list, name }: ListKey,
        listed: Option<&Listed>,
    ) -> Result<()> {
        let name = name.as_str();
        match listed.map(serde_json::to_string).transpose()? {
            Some(json) => {
                self.0.execute("REPLACE INTO listed VALUES (?1, ?2, ?3)", (list, name, json))
            }
            None => {
                self.0.execute("DELETE FROM listed WHERE list = ?1 AND name = ?2", (list, name))
            }
        }?;
        Ok(())
    }
}
