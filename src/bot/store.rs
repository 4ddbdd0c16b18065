//! What the bot remembers across restarts.

use std::collections::BTreeMap;
use std::fs::{DirBuilder, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rusqlite::{Connection, params};

use super::lock;

const FILE: &str = "bot.sqlite";
const VERSION: u32 = 1;
const SCHEMA: &str = "
    BEGIN;
    CREATE TABLE reviews (
        user TEXT, day INTEGER, count INTEGER NOT NULL, PRIMARY KEY (user, day)
    ) STRICT;
    CREATE TABLE keys (
        user TEXT, endpoint TEXT, key TEXT NOT NULL, PRIMARY KEY (user, endpoint)
    ) STRICT;
    CREATE TABLE seen (message TEXT PRIMARY KEY, day INTEGER NOT NULL) STRICT;
    CREATE INDEX seen_by_day ON seen (day);
    CREATE TABLE unfinished (card TEXT PRIMARY KEY) STRICT;
    PRAGMA user_version = 1;
    COMMIT;";

pub struct Store {
    database: Mutex<Connection>,
    _claim: File,
}

/// Days since 1970, in UTC.
pub fn today() -> i64 {
    Timestamp::now().as_second().div_euclid(24 * 60 * 60)
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        Self::open_in(folder).with_context(|| format!("cannot use {}", folder.join(FILE).display()))
    }

    fn open_in(folder: &Path) -> Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let claim = File::open(folder)?;
        claim.try_lock().context("another bot has this folder")?;
        // SQLite gives its journal the mode of the file.
        let path = folder.join(FILE);
        let file = File::options().create(true).append(true).mode(0o600).open(&path)?;
        file.set_permissions(Permissions::from_mode(0o600))?;
        drop(file);

        let database = Connection::open(path)?;
        // A forgotten key is overwritten, and not left in a free page.
        database.execute_batch("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;")?;
        match database.query_row("PRAGMA user_version", [], |row| row.get::<_, u32>(0))? {
            0 => database.execute_batch(SCHEMA)?,
            version => ensure!(version == VERSION, "this release reads only version {VERSION}"),
        }
        Ok(Self { database: Mutex::new(database), _claim: claim })
    }

    /// True the first time. Feishu's last redelivery comes within eight hours.
    pub fn is_new(&self, message: &str) -> Result<bool> {
        self.change("DELETE FROM seen WHERE day < ?1", [today() - 1])?;
        self.change("DELETE FROM reviews WHERE day < ?1", [today() - 1])?;
        self.change("INSERT OR IGNORE INTO seen VALUES (?1, ?2)", params![message, today()])
    }

    pub fn reviews(&self, user: &str, day: i64) -> Result<u32> {
        let sum = "SELECT coalesce(sum(count), 0) FROM reviews WHERE user = ?1 AND day = ?2";
        Ok(lock(&self.database).query_row(sum, params![user, day], |row| row.get(0))?)
    }

    /// Counts a review before it starts, unless the user has had `most`.
    pub fn take_review(&self, user: &str, day: i64, most: u32) -> Result<bool> {
        let take = "INSERT INTO reviews SELECT ?1, ?2, 1 WHERE ?3 > 0
                    ON CONFLICT DO UPDATE SET count = count + 1 WHERE count < ?3";
        self.change(take, params![user, day, most])
    }

    pub fn return_review(&self, user: &str, day: i64) -> Result<()> {
        let give = "UPDATE reviews SET count = count - 1 WHERE user = ?1 AND day = ?2";
        self.change(give, params![user, day]).map(drop)
    }

    /// By endpoint.
    pub fn keys(&self, user: &str) -> Result<BTreeMap<String, String>> {
        let database = lock(&self.database);
        let mut select = database.prepare("SELECT endpoint, key FROM keys WHERE user = ?1")?;
        let rows = select.query_map([user], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn set_key(&self, user: &str, endpoint: &str, key: &str) -> Result<()> {
        self.change("REPLACE INTO keys VALUES (?1, ?2, ?3)", [user, endpoint, key]).map(drop)
    }

    pub fn forget_keys(&self, user: &str) -> Result<()> {
        self.change("DELETE FROM keys WHERE user = ?1", [user]).map(drop)
    }

    pub fn begin(&self, card: &str) -> Result<()> {
        self.change("REPLACE INTO unfinished VALUES (?1)", [card]).map(drop)
    }

    pub fn finish(&self, card: &str) -> Result<()> {
        self.change("DELETE FROM unfinished WHERE card = ?1", [card]).map(drop)
    }

    /// The cards that still say "Scanning".
    pub fn unfinished(&self) -> Result<Vec<String>> {
        let database = lock(&self.database);
        let mut select = database.prepare("SELECT card FROM unfinished")?;
        let rows = select.query_map([], |row| row.get(0))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Whether any row changed.
    fn change(&self, statement: &str, values: impl rusqlite::Params) -> Result<bool> {
        Ok(lock(&self.database).execute(statement, values)? > 0)
    }
}
