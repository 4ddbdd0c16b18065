//! Each certified skill and each collection as it was dropped, by its digest.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::OptionalExtension;

use super::Store;
use crate::skill::{Digest, Escaped, Snapshot};

impl Store {
    pub fn keep_original(&self, original: &Snapshot) -> Result<()> {
        self.write(|| self.insert_original(original, Timestamp::now()))
    }

    /// Writes only if it is missing or damaged.
    pub fn mend_original(&self, original: &Snapshot) -> Result<()> {
        if self.has_original(original.digest())? { Ok(()) } else { self.keep_original(original) }
    }

    pub(super) fn insert_original(&self, original: &Snapshot, time: Timestamp) -> Result<()> {
        let files = self.put_entries(&original.entries)?;
        let row = (original.digest().to_string(), time.to_string(), files);
        self.0.execute("REPLACE INTO originals VALUES (?1, ?2, ?3)", row)?;
        Ok(())
    }

    /// As a folder with no name. `None` if it is missing or damaged.
    pub fn original(&self, digest: Digest) -> Result<Option<Snapshot>> {
        let _one_state = self.is_idle().then(|| self.0.unchecked_transaction()).transpose()?;
        let query = "SELECT files FROM originals WHERE digest = ?1";
        let files: Option<Vec<u8>> =
            self.0.query_row(query, [digest.to_string()], |row| row.get(0)).optional()?;
        let entries = files.map(|files| self.get_entries(&files)).transpose()?.flatten();
        let folder = |entries| Snapshot { name: Escaped::default(), is_folder: true, entries };
        Ok(entries.map(folder).filter(|original| original.digest() == digest))
    }

    pub(super) fn is_idle(&self) -> bool {
        self.0.is_autocommit()
    }

    pub(super) fn has_original(&self, digest: Digest) -> Result<bool> {
        Ok(self.original(digest)?.is_some())
    }

    /// Each with the time when it was last stored.
    pub fn originals(&self) -> Result<Vec<(Digest, Timestamp)>> {
        let mut query = self.0.prepare("SELECT digest, time FROM originals")?;
        let rows = query.query_and_then([], |row| {
            Ok((row.get::<_, String>(0)?.try_into()?, row.get::<_, String>(1)?.parse()?))
        })?;
        rows.collect()
    }
}
