//! Deleting versions' files and originals, and then the chunks that nothing else needs.

use std::collections::HashSet;

use anyhow::Result;

use super::chunks::chunks_of;
use super::{Kept, Store};
use crate::skill::Digest;

impl Store {
    /// Gives the bytes that this frees. The caller has begun a transaction.
    pub(in crate::firewall::vault) fn delete(
        &self,
        versions: &[Kept],
        originals: &[Digest],
    ) -> Result<u64> {
        for Kept { certificate, number, .. } in versions {
            let update = "UPDATE versions SET files = NULL WHERE name = ?1 AND number = ?2";
            self.0.execute(update, (certificate.name.as_str(), number))?;
        }
        for digest in originals {
            self.0.execute("DELETE FROM originals WHERE digest = ?1", [digest.to_string()])?;
        }

        let needed = self.needed_chunks()?;
        let mut query = self.0.prepare("SELECT id, length(data) FROM chunks")?;
        let chunks = query.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let chunks: Vec<(i64, u32)> = chunks.collect::<Result<_, _>>()?;
        let mut delete = self.0.prepare("DELETE FROM chunks WHERE id = ?1")?;
        let mut freed = 0;
        for (id, bytes) in chunks.into_iter().filter(|(id, _)| !needed.contains(id)) {
            delete.execute([id])?;
            freed += u64::from(bytes);
        }
        Ok(freed)
    }

    fn needed_chunks(&self) -> Result<HashSet<i64>> {
        let references = |query| -> Result<Vec<Vec<u8>>> {
            Ok(self.0.prepare(query)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
        };
        let heads = references("SELECT head FROM versions")?;
        let mut needed: HashSet<i64> = heads.iter().flat_map(|head| chunks_of(head)).collect();
        let all =
            "SELECT files FROM originals UNION SELECT files FROM versions WHERE files NOT NULL";
        for files in references(all)? {
            needed.extend(self.chunks_of_entries(&files)?);
        }
        Ok(needed)
    }
}
