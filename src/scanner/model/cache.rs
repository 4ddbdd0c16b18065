//! Answers that were paid for once. Whatever is wrong with the cache, the worst is a miss.

use std::path::Path;
use std::sync::Once;

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, params};

use super::database::Database;
use crate::skill::{Answer, Digest};

const FILE: &str = "answers-v1.sqlite";
/// Nothing is synced: a file that a power cut damages is thrown away.
const SCHEMA: &str = "
    PRAGMA synchronous = OFF;
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS answers (
        key TEXT PRIMARY KEY, answer TEXT NOT NULL, checksum TEXT NOT NULL, day_used INTEGER NOT NULL
    ) STRICT;
    CREATE INDEX IF NOT EXISTS by_age ON answers (day_used);";
const SIZE: &str = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
const DROP_OLDEST_EIGHTH: &str = "
    DELETE FROM answers WHERE rowid IN (
        SELECT rowid FROM answers ORDER BY day_used, rowid
        LIMIT (SELECT count(*) / 8 + 1 FROM answers))";

pub struct Cache {
    database: Database,
    /// Zero turns the cache off.
    max_bytes: i64,
    warning: Once,
}

impl Cache {
    pub fn new(folder: Option<&Path>, max_bytes: u64) -> Self {
        Self {
            database: Database::new(folder, FILE, SCHEMA),
            max_bytes: max_bytes.try_into().unwrap_or(i64::MAX),
            warning: Once::new(),
        }
    }

    pub fn get(&self, key: Digest) -> Option<Answer> {
        let key = key.to_string();
        let (answer, stored): (String, String) = self.attempt(|connection| {
            let touch = "UPDATE answers SET day_used = ?2 WHERE key = ?1 AND day_used < ?2";
            connection.execute(touch, params![key, today()])?;
            let select = "SELECT answer, checksum FROM answers WHERE key = ?1";
            connection.query_row(select, [&key], |row| Ok((row.get(0)?, row.get(1)?))).optional()
        })??;
        serde_json::from_str(&answer).ok().filter(|_| stored == checksum(&key, &answer))
    }

    pub fn put(&self, key: Digest, answer: &Answer) {
        let (key, Ok(answer)) = (key.to_string(), serde_json::to_string(answer)) else { return };
        self.attempt(|connection| {
            let insert = "INSERT OR REPLACE INTO answers VALUES (?1, ?2, ?3, ?4)";
            connection.execute(insert, params![key, answer, checksum(&key, &answer), today()])?;
            while connection.query_row(SIZE, [], |row| row.get::<_, i64>(0))? > self.max_bytes
                && connection.execute(DROP_OLDEST_EIGHTH, [])? > 0
            {}
            Ok(())
        });
    }

    fn attempt<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Option<T> {
        if self.max_bytes == 0 {
            return None;
        }
        let failed = |error: &anyhow::Error| {
            self.warning.call_once(|| tracing::warn!("passing over the model cache: {error:#}"));
            self.database.discard_if_damaged(error);
        };
        self.database.with(work).inspect_err(failed).ok()
    }
}

/// SQLite does not notice a changed byte in a value, and that could be a review's score.
fn checksum(key: &str, answer: &str) -> String {
    Digest::of_parts([key, answer]).short()
}

fn today() -> i64 {
    Timestamp::now().as_second() / (24 * 60 * 60)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const ROOM: u64 = 64 * 1024;

    fn key(number: u32) -> Digest {
        Digest::of(&number.to_be_bytes())
    }

    fn text(text: &str) -> Answer {
        Answer::Text(text.into())
    }

    #[test]
    fn the_oldest_answers_make_room() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(Some(folder.path()), ROOM);
        let answer = text(&"a".repeat(1000));
        (0..200).for_each(|number| cache.put(key(number), &answer));
        assert!(fs::metadata(folder.path().join(FILE)).unwrap().len() <= ROOM);
        assert_eq!((cache.get(key(0)), cache.get(key(199))), (None, Some(answer)));
    }

    #[test]
    fn a_changed_answer_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Cache::new(Some(folder.path()), ROOM);
        let path = folder.path().join(FILE);
        open().put(key(1), &text("risk 90"));
        assert_eq!(open().get(key(1)), Some(text("risk 90")));
        let mut bytes = fs::read(&path).unwrap();
        let at = memchr::memmem::find(&bytes, b"risk 90").unwrap();
        bytes[at + 5] = b'1';
        fs::write(&path, bytes).unwrap();
        assert_eq!(open().get(key(1)), None);
    }

    #[test]
    fn a_file_that_is_no_cache_is_replaced() {
        let spoilers: [fn(&Path); 2] = [
            |path| fs::write(path, [7; 5000]).unwrap(),
            |path| {
                Connection::open(path).unwrap().execute_batch("CREATE TABLE answers (x)").unwrap()
            },
        ];
        for spoil in spoilers {
            let folder = tempfile::tempdir().unwrap();
            spoil(&folder.path().join(FILE));
            let cache = Cache::new(Some(folder.path()), ROOM);
            assert_eq!(cache.get(key(1)), None);
            cache.put(key(1), &text("one"));
            assert_eq!(cache.get(key(1)), Some(text("one")));
        }
    }
}
