//! Reading and damaging `state/store.sqlite`, by what docs/formats.md says of it.

use std::io::Read;

use rusqlite::Connection;

use super::Scratch;

impl Scratch {
    pub fn store(&self) -> Connection {
        Connection::open(self.path("vault/state/store.sqlite")).unwrap()
    }

    pub fn stored_originals(&self) -> Vec<String> {
        let store = self.store();
        let mut query = store.prepare("SELECT digest FROM originals ORDER BY 1").unwrap();
        query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    /// Its paths and its files' bytes, one after another.
    pub fn stored_original(&self, digest: &str) -> Vec<u8> {
        let store = self.store();
        let read = |chunks: Vec<i64>| {
            let mut bytes = Vec::new();
            for id in chunks {
                let query = "SELECT data FROM chunks WHERE id = ?1";
                let data: Vec<u8> = store.query_row(query, [id], |row| row.get(0)).unwrap();
                flate2::read::DeflateDecoder::new(&data[..]).read_to_end(&mut bytes).unwrap();
            }
            bytes
        };
        let query = "SELECT files FROM originals WHERE digest = ?1";
        let files: Vec<u8> = store.query_row(query, [digest], |row| row.get(0)).unwrap();
        let listing = read(postcard::from_bytes(&files).unwrap());
        let entries: Vec<(Vec<u8>, u32, Vec<i64>)> = postcard::from_bytes(&listing).unwrap();
        entries.into_iter().flat_map(|(path, _, chunks)| [path, read(chunks)].concat()).collect()
    }

    /// Cuts short each chunk that has these words in it.
    pub fn damage_stored(&self, words: &str) {
        let store = self.store();
        let mut query = store.prepare("SELECT id, data FROM chunks").unwrap();
        let chunks = query.query_map([], |row| <(i64, Vec<u8>)>::try_from(row)).unwrap();
        let has_them = |(_, data): &(i64, Vec<u8>)| {
            let mut chunk = Vec::new();
            let _ = flate2::read::DeflateDecoder::new(&data[..]).read_to_end(&mut chunk);
            String::from_utf8_lossy(&chunk).contains(words)
        };
        let found: Vec<_> = chunks.map(Result::unwrap).filter(has_them).collect();
        assert!(!found.is_empty(), "no chunk has {words:?}");
        for (id, _) in found {
            store
                .execute("UPDATE chunks SET data = substr(data, 1, 9) WHERE id = ?1", [id])
                .unwrap();
        }
    }

    pub fn lose_version(&self, name: &str, number: u32) {
        let delete = "DELETE FROM versions WHERE name = ?1 AND number = ?2";
        assert_eq!(self.store().execute(delete, (name, number)).unwrap(), 1);
    }
}
