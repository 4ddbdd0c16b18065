//! The tables that say how versions ended, what the operator ruled, what each original was called,
//! and which certificates have passed again.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::OptionalExtension;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Fact, Ledger, ListKey, Listed};
use crate::audit::Certificate;
use crate::firewall::vault::Kept;
use crate::firewall::vault::packed::Wrapping;
use crate::scanner::policy::{Report, Ruling};
use crate::skill::{Digest, Escaped, SkillName, Snapshot};

pub(super) const TABLES: [&str; 5] = [
    "endings (name TEXT, number INTEGER, cause TEXT NOT NULL, time TEXT NOT NULL, PRIMARY KEY (name, number))",
    "rulings (digest TEXT PRIMARY KEY, ruling TEXT NOT NULL)",
    "labels (original TEXT, name TEXT, label TEXT NOT NULL, PRIMARY KEY (original, name))",
    "rechecks (id TEXT PRIMARY KEY, basis TEXT NOT NULL)",
    "listed (list TEXT, name TEXT, record TEXT NOT NULL, PRIMARY KEY (name, list))",
];

/// Why a version left service, other than for a newer one.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Ending {
    Removed,
    /// Taken out of a list or its lock. Unlike a removal, that is no judgement on it, so its name is free.
    Unlisted,
    RolledBack,
    Revoked,
    Rejected,
}

impl Ending {
    pub fn in_words(self) -> String {
        <&str>::from(self).replace('-', " ")
    }
}

#[derive(Deserialize)]
pub(in crate::firewall) struct Ended {
    pub cause: Ending,
    pub time: Timestamp,
}

/// What the digest of a certified original leaves out.
#[derive(Serialize, Deserialize)]
pub struct Label {
    pub(in crate::firewall::vault) source: Escaped,
    pub(in crate::firewall::vault) collection: Option<Digest>,
    pub(in crate::firewall::vault) drop: Wrapping,
}

impl Label {
    pub(in crate::firewall) fn of(original: &Snapshot, report: &Report) -> Self {
        let Report { source, collection, .. } = report;
        Self { source: source.clone(), collection: *collection, drop: Wrapping::of(original) }
    }
}

/// A change to these tables, to be made in the transaction of the entry that explains it.
pub(in crate::firewall) enum Update<'a> {
    End(&'a Kept, Ending),
    /// The version is in service again.
    Revive(&'a Kept),
    Rule(Digest, &'a Ruling),
    Label(&'a Certificate, Label),
    Fact(Fact, &'a [u8]),
    Listed(ListKey<'a>, Option<&'a Listed>),
    /// These certificates, and no others, have passed under the rules and policy `basis`.
    Passed {
        basis: Digest,
        ids: &'a [Digest],
    },
}

impl Ledger {
    /// By version number. A version that is in service, or that a newer one replaced, has none.
    pub(in crate::firewall) fn endings(&self, name: &SkillName) -> Result<BTreeMap<u32, Ended>> {
        let mut query =
            self.0.prepare("SELECT number, cause, time FROM endings WHERE name = ?1")?;
        let rows = query.query_and_then([name.as_str()], |row| {
            let cause = row.get::<_, String>(1)?.parse()?;
            let time = row.get::<_, String>(2)?.parse()?;
            anyhow::Ok((row.get(0)?, Ended { cause, time }))
        })?;
        rows.collect::<Result<_>>().with_context(|| format!("the history of {name} is damaged"))
    }

    pub(in crate::firewall) fn ending(&self, kept: &Kept) -> Result<Option<Ending>> {
        Ok(self.endings(&kept.certificate.name)?.get(&kept.number).map(|ended| ended.cause))
    }

    /// The number of the skill's version that was last taken out, and how.
    pub(in crate::firewall) fn last_ending(
        &self,
        name: &SkillName,
    ) -> Result<Option<(u32, Ended)>> {
        Ok(self.endings(name)?.into_iter().max_by_key(|(_, ended)| ended.time))
    }

    /// Of one skill's versions, the last to be taken out, if that was by revocation or rejection.
    pub(in crate::firewall) fn last_revoked<'a>(
        &self,
        history: &'a [Kept],
    ) -> Result<Option<&'a Kept>> {
        let Some(first) = history.first() else { return Ok(None) };
        let last = self.last_ending(&first.certificate.name)?;
        let revoked =
            last.filter(|(_, ended)| matches!(ended.cause, Ending::Revoked | Ending::Rejected));
        Ok(revoked.and_then(|(number, _)| history.iter().find(|kept| kept.number == number)))
    }

    /// Takes the labels that only `other` has, and each ruling that is the later of the two. The
    /// caller has begun a transaction.
    pub(in crate::firewall::vault) fn take_records_from(&self, other: &Self) -> Result<()> {
        let mut rulings = other.0.prepare("SELECT digest, ruling FROM rulings")?;
        for row in rulings.query_map([], |row| <(String, String)>::try_from(row))? {
            let (digest, json) = row?;
            let (bytes, theirs): (Digest, Ruling) =
                (digest.try_into()?, serde_json::from_str(&json)?);
            if self.ruling_on(bytes)?.is_none_or(|ours| ours.time() < theirs.time()) {
                self.apply(&[Update::Rule(bytes, &theirs)])?;
            }
        }
        let mut labels = other.0.prepare("SELECT original, name, label FROM labels")?;
        for row in labels.query_map([], |row| <(String, String, String)>::try_from(row))? {
            self.0.execute("INSERT OR IGNORE INTO labels VALUES (?1, ?2, ?3)", row?)?;
        }
        Ok(())
    }

    /// A row that cannot be read is an error, since it may be a rejection.
    pub(in crate::firewall) fn ruling_on(&self, bytes: Digest) -> Result<Option<Ruling>> {
        self.json_row("SELECT ruling FROM rulings WHERE digest = ?1", [bytes.to_string()])
            .with_context(|| format!("cannot read the ruling on {bytes}"))
    }

    pub(in crate::firewall) fn label(&self, certificate: &Certificate) -> Result<Option<Label>> {
        let key = (certificate.provenance.original.to_string(), certificate.name.as_str());
        self.json_row("SELECT label FROM labels WHERE original = ?1 AND name = ?2", key)
            .with_context(|| format!("cannot read the label of {}", certificate.name))
    }

    /// The ids of the certificates that have passed under the rules and policy `basis`.
    pub(in crate::firewall) fn passed(&self, basis: Digest) -> Result<HashSet<Digest>> {
        let mut query = self.0.prepare("SELECT id FROM rechecks WHERE basis = ?1")?;
        let id = |row: &rusqlite::Row| Ok(Digest::try_from(row.get::<_, String>(0)?)?);
        query.query_and_then([basis.to_string()], id)?.collect()
    }

    pub(super) fn json_row<T: DeserializeOwned>(
        &self,
        query: &str,
        key: impl rusqlite::Params,
    ) -> Result<Option<T>> {
        let json: Option<String> = self.0.query_row(query, key, |row| row.get(0)).optional()?;
        Ok(json.map(|json| serde_json::from_str(&json)).transpose()?)
    }

    /// The caller has begun a transaction.
    pub(in crate::firewall::vault) fn apply(&self, updates: &[Update]) -> Result<()> {
        let apply = |update: &Update| match update {
            Update::End(kept, cause) => {
                let ended = Ended { cause: *cause, time: Timestamp::now() };
                self.set_ending(&kept.certificate.name, kept.number, &ended)
            }
            Update::Revive(kept) => {
                let delete = "DELETE FROM endings WHERE name = ?1 AND number = ?2";
                self.0.execute(delete, (kept.certificate.name.as_str(), kept.number))?;
                Ok(())
            }
            Update::Rule(bytes, ruling) => {
                let row = (bytes.to_string(), serde_json::to_string(ruling)?);
                self.0.execute("REPLACE INTO rulings VALUES (?1, ?2)", row)?;
                Ok(())
            }
            Update::Label(certificate, label) => {
                self.set_label(certificate.provenance.original, &certificate.name, label)
            }
            Update::Fact(fact, value) => self.set_fact(*fact, Some(value)),
            Update::Listed(key, listed) => self.set_listed(*key, *listed),
            Update::Passed { basis, ids } => self.set_passed(*basis, ids),
        };
        updates.iter().try_for_each(apply).context("cannot write to the ledger")
    }

    pub(super) fn set_ending(&self, name: &SkillName, number: u32, ended: &Ended) -> Result<()> {
        let row = (name.as_str(), number, <&str>::from(ended.cause), ended.time.to_string());
        self.0.execute("REPLACE INTO endings VALUES (?1, ?2, ?3, ?4)", row)?;
        Ok(())
    }

    pub(super) fn set_label(
        &self,
        original: Digest,
        name: &SkillName,
        label: &Label,
    ) -> Result<()> {
        let row = (original.to_string(), name.as_str(), serde_json::to_string(label)?);
        self.0.execute("REPLACE INTO labels VALUES (?1, ?2, ?3)", row)?;
        Ok(())
    }

    /// Touches only the rows that differ, since a large vault changes one skill at a time.
    fn set_passed(&self, basis: Digest, ids: &[Digest]) -> Result<()> {
        let basis = basis.to_string();
        let ids = serde_json::to_string(ids)?;
        for statement in [
            "DELETE FROM rechecks WHERE basis != ?1 OR id NOT IN (SELECT value FROM json_each(?2))",
            "INSERT OR IGNORE INTO rechecks SELECT value, ?1 FROM json_each(?2)",
        ] {
            self.0.execute(statement, (&basis, &ids))?;
        }
        Ok(())
    }
}
