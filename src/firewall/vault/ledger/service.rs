//! Which version of each name should be in service, whatever the volume shows.

use anyhow::{Context, Result, anyhow};
use rusqlite::Row;

use super::Ledger;
use crate::audit::{self, Certificate, Listing};
use crate::skill::{Digest, SkillName};

#[derive(Clone, Debug)]
pub struct Serving {
    /// The digest of the certificate's payload, by which the index knows it.
    pub id: Digest,
    pub certificate: Certificate,
}

impl Serving {
    fn read(row: &Row) -> Result<Self> {
        let payload: Vec<u8> = row.get(0)?;
        let certificate = audit::read_payload(&payload).context("the ledger is damaged")?;
        Ok(Self { id: Digest::of(&payload), certificate })
    }
}

impl Ledger {
    pub fn serving(&self, name: &SkillName) -> Result<Option<Serving>> {
        let mut query = self.0.prepare("SELECT payload FROM serving WHERE name = ?1")?;
        query.query_and_then([name.as_str()], Serving::read)?.next().transpose()
    }

    /// Everything in service, by name.
    pub fn certificates(&self) -> Result<Vec<Serving>> {
        let mut query = self.0.prepare("SELECT payload FROM serving ORDER BY name")?;
        query.query_and_then([], Serving::read)?.collect()
    }

    pub fn in_service(&self) -> Result<Listing> {
        let mut query = self.0.prepare("SELECT name, id FROM serving")?;
        let rows = query.query_and_then([], |row| {
            let name = SkillName::try_from(row.get::<_, String>(0)?).map_err(|it| anyhow!(it))?;
            Ok((name, Digest::try_from(row.get::<_, String>(1)?)?))
        })?;
        rows.collect()
    }

    /// Whether this certificate was ever in service.
    pub(in crate::firewall::vault) fn has_published(&self, id: Digest) -> Result<bool> {
        Ok(self.0.prepare("SELECT 1 FROM published WHERE id = ?1")?.exists([id.to_string()])?)
    }

    pub(in crate::firewall::vault) fn serve(
        &self,
        name: &SkillName,
        payload: &[u8],
        sequence: i64,
    ) -> Result<()> {
        let id = Digest::of(payload).to_string();
        let row = (name.as_str(), &id, sequence, payload);
        self.0.execute("REPLACE INTO serving VALUES (?1, ?2, ?3, ?4)", row)?;
        self.0.execute("INSERT OR IGNORE INTO published VALUES (?1)", [id])?;
        Ok(())
    }

    pub(in crate::firewall::vault) fn retire(&self, name: &SkillName) -> Result<()> {
        self.0.execute("DELETE FROM serving WHERE name = ?1", [name.as_str()])?;
        Ok(())
    }
}
