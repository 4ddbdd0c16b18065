//! Every version that has been in service. The ledger says which one is, and how the others ended.
//!
//! Pruning takes a version's files and leaves its certificate, so the vault still knows those bytes.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::audit::Certificate;
use crate::skill::{Entry, SkillName, Snapshot};

#[derive(Clone, Serialize, Deserialize)]
pub struct Kept {
    pub number: u32,
    pub certificate: Certificate,
    pub nested_names: BTreeSet<SkillName>,
    #[serde(skip)]
    pub has_files: bool,
}

impl Kept {
    /// Whichever key has signed it.
    pub fn is_of(&self, certificate: &Certificate) -> bool {
        let provenance = |it: &Certificate| serde_json::to_vec(&it.provenance).ok();
        (self.certificate.digest, self.certificate.issued)
            == (certificate.digest, certificate.issued)
            && provenance(&self.certificate) == provenance(certificate)
    }
}

impl Store {
    /// Of every skill that has had a version.
    pub fn names(&self) -> Result<Vec<SkillName>> {
        self.names_from("SELECT DISTINCT name FROM versions ORDER BY name", [])
    }

    /// Whether any skill has had this name, at its top or nested.
    pub fn knows(&self, name: &SkillName) -> Result<bool> {
        let query = "SELECT 1 FROM versions WHERE name = ?1
                     UNION ALL SELECT 1 FROM nested WHERE name = ?1";
        Ok(self.0.prepare(query)?.exists([name.as_str()])?)
    }

    /// The skills that have at some time had a nested skill called `name`.
    pub fn former_parents(&self, name: &SkillName) -> Result<Vec<SkillName>> {
        self.names_from("SELECT parent FROM nested WHERE name = ?1", [name.as_str()])
    }

    fn names_from(&self, query: &str, key: impl rusqlite::Params) -> Result<Vec<SkillName>> {
        let name = |row: &rusqlite::Row| {
            SkillName::try_from(row.get::<_, String>(0)?).map_err(|error| anyhow!(error))
        };
        self.0.prepare(query)?.query_and_then(key, name)?.collect()
    }

    /// Oldest first. One whose certificate is damaged is left out.
    pub fn versions(&self, name: &SkillName) -> Result<Vec<Kept>> {
        let mut versions = Vec::new();
        self.newest_first(name, |kept| {
            versions.push(kept);
            None
        })?;
        versions.reverse();
        Ok(versions)
    }

    pub fn find(&self, certificate: &Certificate) -> Result<Option<Kept>> {
        self.newest_first(&certificate.name, |kept| kept.is_of(certificate).then_some(kept))
    }

    /// Until `visit` gives one back.
    fn newest_first(
        &self,
        name: &SkillName,
        mut visit: impl FnMut(Kept) -> Option<Kept>,
    ) -> Result<Option<Kept>> {
        let mut query = self.0.prepare(
            "SELECT number, head, files NOT NULL FROM versions WHERE name = ?1 ORDER BY number DESC",
        )?;
        let mut rows = query.query([name.as_str()])?;
        while let Some(row) = rows.next()? {
            let number = row.get(0)?;
            let head = self.get_bytes(&row.get::<_, Vec<u8>>(1)?)?;
            let Some(kept) = head.and_then(|json| serde_json::from_slice::<Kept>(&json).ok())
            else {
                tracing::warn!("version {number} of {name} is damaged");
                continue;
            };
            if let Some(found) = visit(Kept { number, has_files: row.get(2)?, ..kept }) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The version with this certificate. If it is not kept, the number is the one that it will get.
    pub fn find_or_next(&self, certificate: &Certificate) -> Result<Kept> {
        self.find(certificate)?.map_or_else(|| self.next(certificate), Ok)
    }

    /// For a certificate that is known not to be kept.
    pub fn next(&self, certificate: &Certificate) -> Result<Kept> {
        let query = "SELECT coalesce(max(number), 0) + 1 FROM versions WHERE name = ?1";
        Ok(Kept {
            number: self.0.query_row(query, [certificate.name.as_str()], |row| row.get(0))?,
            certificate: certificate.clone(),
            nested_names: BTreeSet::new(),
            has_files: false,
        })
    }

    /// The published folder, or `None` if it was pruned or is damaged.
    pub fn folder(&self, kept: &Kept) -> Result<Option<Snapshot>> {
        let _one_state = self.is_idle().then(|| self.0.unchecked_transaction()).transpose()?;
        let Certificate { name, digest, .. } = &kept.certificate;
        let query = "SELECT files FROM versions WHERE name = ?1 AND number = ?2";
        let files: Option<Option<Vec<u8>>> =
            self.0.query_row(query, (name.as_str(), kept.number), |row| row.get(0)).optional()?;
        let entries = files.flatten().map(|files| self.get_entries(&files)).transpose()?.flatten();
        let folder = |entries| Snapshot { name: name.as_str().into(), is_folder: true, entries };
        Ok(entries.map(folder).filter(|folder| folder.digest_without_certificate() == *digest))
    }

    pub fn require_folder(&self, kept: &Kept) -> Result<Snapshot> {
        let fate = if kept.has_files { "is damaged" } else { "was pruned or lost" };
        self.folder(kept)?.ok_or_else(|| anyhow!("the copy of version {} {fate}", kept.number))
    }

    /// Keeps a verified folder, also over a damaged copy.
    pub fn keep(&self, kept: Kept, folder: &Snapshot) -> Result<Kept> {
        self.write(|| self.insert(&kept, Some(&folder.entries)))?;
        Ok(Kept { has_files: true, ..kept })
    }

    /// The version with this certificate, which is given a number if its files were never kept.
    pub fn note(&self, certificate: &Certificate) -> Result<Kept> {
        if let Some(kept) = self.find(certificate)? {
            return Ok(kept);
        }
        let kept = self.next(certificate)?;
        self.write(|| self.insert(&kept, None)).map(|()| kept)
    }

    /// Under the number that it has in `other`, unless another version has that here.
    pub(super) fn insert_copy(&self, other: &Self, kept: &Kept) -> Result<()> {
        let number = match self.find(&kept.certificate)? {
            Some(ours) => ours.number,
            None => self.next(&kept.certificate)?.number.max(kept.number),
        };
        let entries = other.folder(kept)?.map(|folder| folder.entries);
        self.insert(&Kept { number, ..kept.clone() }, entries.as_deref())
    }

    pub(super) fn insert(&self, kept: &Kept, entries: Option<&[Entry]>) -> Result<()> {
        let name = &kept.certificate.name;
        for nested in &kept.nested_names {
            let row = (nested.as_str(), name.as_str());
            self.0.execute("INSERT OR IGNORE INTO nested VALUES (?1, ?2)", row)?;
        }
        self.insert_row(name, kept.number, &serde_json::to_vec(kept)?, entries)
    }

    pub(super) fn insert_row(
        &self,
        name: &SkillName,
        number: u32,
        head: &[u8],
        entries: Option<&[Entry]>,
    ) -> Result<()> {
        let files = entries.map(|entries| self.put_entries(entries)).transpose()?;
        let row = (name.as_str(), number, self.put_bytes(head)?, files);
        self.0.execute("REPLACE INTO versions VALUES (?1, ?2, ?3, ?4)", row)?;
        Ok(())
    }
}
