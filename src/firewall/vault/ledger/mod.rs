//! The vault's trusted state, in one SQLite file.
//!
//! `log.rs` holds all that happened, as a hash chain with signed checkpoints. The other tables hold
//! what it has led to: the certificates in service (`service.rs`), the keys and the index (`facts`,
//! here), and endings, rulings, labels and rechecks (`records.rs`), and what lists have asked for
//! (`listed.rs`). An entry and the rows that it
//! changes are written in one transaction, so a crash leaves both or neither.

mod entry;
mod format_2;
mod listed;
mod log;
mod operator;
mod records;
mod service;
mod spells;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags, OptionalExtension, Transaction};
use serde::de::DeserializeOwned;

pub use self::entry::{Entry, Event, Receipt};
pub use self::listed::{ListKey, Listed, Sighting};
use self::operator::Operator;
pub use self::operator::claim_to_be;
pub(super) use self::operator::user_name;
pub(in crate::firewall) use self::records::Update;
pub use self::records::{Ending, Label};
pub use self::spells::{Period, Spell};
use crate::audit::{Index, KeyHistory, KeyRecord};

const VERSION: u32 = 3;
/// What SQLite says of a file with no tables yet.
const UNSTARTED: u32 = 0;
/// With `records::TABLES`.
const TABLES: [&str; 5] = [
    "decisions (sequence INTEGER PRIMARY KEY, entry TEXT NOT NULL)",
    "checkpoints (sequence INTEGER PRIMARY KEY, envelope BLOB NOT NULL)",
    "serving (name TEXT PRIMARY KEY, id TEXT NOT NULL, sequence INTEGER NOT NULL, payload BLOB NOT NULL)",
    "published (id TEXT PRIMARY KEY)",
    "facts (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
];
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// The rows of `facts`.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(in crate::firewall) enum Fact {
    Keys,
    /// The key that the current one has handed over to, until it takes over.
    Successor,
    /// The index as the volume should have it.
    Index,
    /// Present while certificates on the volume wait to be signed again.
    ResignDue,
    /// Present while the files that format 2 kept beside the ledger wait to be deleted.
    CleanupDue,
    /// The registries that the daemon keeps up to date.
    Destinations,
}

impl Fact {
    fn name(self) -> &'static str {
        self.into()
    }
}

pub struct Ledger(Connection);

impl Ledger {
    /// The caller holds the vault lock, and calls `start` unless the ledger `is_started`.
    pub(super) fn create(path: &Path) -> Result<Self> {
        let ledger = Self::connect(path, OpenFlags::default())?;
        // The commit is the journal's deletion, and only this setting syncs that too.
        ledger.0.pragma_update(None, "synchronous", "EXTRA")?;
        Ok(ledger)
    }

    /// Opens an existing ledger. SQLite falls back to reading where it may not write.
    pub(super) fn open(path: &Path) -> Result<Self> {
        Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self> {
        let connect = || -> Result<Self> {
            let ledger = Self(Connection::open_with_flags(path, flags)?);
            ledger.0.busy_timeout(BUSY_TIMEOUT)?;
            // The container has no folder for temporary files.
            ledger.0.pragma_update(None, "temp_store", "MEMORY")?;
            let version = ledger.version()?;
            ensure!(version <= VERSION, "its format {version} is from a newer release");
            ensure!(version != 1, "its format 1 is from before the first release");
            Ok(ledger)
        };
        connect().with_context(|| format!("cannot open the ledger {}", path.display()))
    }

    fn version(&self) -> rusqlite::Result<u32> {
        self.0.pragma_query_value(None, "user_version", |row| row.get(0))
    }

    /// False until a writer has made the tables.
    pub fn is_started(&self) -> Result<bool> {
        Ok(self.version()? != UNSTARTED)
    }

    /// Whether SQLite finds the file sound, its entries verify, and one could be added.
    pub(super) fn is_whole(&self) -> bool {
        let check = self.0.query_row("PRAGMA quick_check", [], |row| row.get::<_, String>(0));
        check.is_ok_and(|it| it == "ok")
            && self.head().is_ok()
            && self.index().is_ok()
            && self.verify().is_ok()
    }

    /// Rolls back unless it is committed.
    pub(super) fn begin(&self) -> Result<Transaction<'_>> {
        Ok(Transaction::new_unchecked(&self.0, rusqlite::TransactionBehavior::Immediate)?)
    }

    /// Makes the tables of a new ledger, which `upgrade` then completes. The caller has begun a
    /// transaction.
    pub(super) fn start(&self, keys: &KeyHistory) -> Result<()> {
        self.create_tables("main", &TABLES)?;
        self.set_keys(keys)
    }

    fn create_tables(&self, schema: &str, tables: &[&str]) -> rusqlite::Result<()> {
        let create = |table| self.0.execute_batch(&format!("CREATE TABLE {schema}.{table} STRICT"));
        tables.iter().try_for_each(create)
    }

    pub(super) fn fact(&self, fact: Fact) -> Result<Option<Vec<u8>>> {
        let query = "SELECT value FROM facts WHERE name = ?1";
        Ok(self.0.query_row(query, [fact.name()], |row| row.get(0)).optional()?)
    }

    pub(super) fn set_fact(&self, fact: Fact, value: Option<&[u8]>) -> Result<()> {
        match value {
            Some(value) => {
                self.0.execute("REPLACE INTO facts VALUES (?1, ?2)", (fact.name(), value))
            }
            None => self.0.execute("DELETE FROM facts WHERE name = ?1", [fact.name()]),
        }?;
        Ok(())
    }

    /// A fact in JSON, which is the default until it is first set.
    pub(super) fn json_fact<T: DeserializeOwned + Default>(&self, fact: Fact) -> Result<T> {
        let read = self.fact(fact)?.map_or(Ok(T::default()), |json| serde_json::from_slice(&json));
        read.with_context(|| format!("the ledger's note of {} is damaged", fact.name()))
    }

    pub fn keys(&self) -> Result<KeyHistory> {
        let keys = self.fact(Fact::Keys)?.context("the ledger names no key")?;
        serde_json::from_slice(&keys).context("the ledger's list of keys is damaged")
    }

    pub(super) fn set_keys(&self, keys: &KeyHistory) -> Result<()> {
        self.set_fact(Fact::Keys, Some(&serde_json::to_vec(keys)?))
    }

    pub fn successor(&self) -> Result<Option<KeyRecord>> {
        let successor = self.fact(Fact::Successor)?.map(|json| serde_json::from_slice(&json));
        successor.transpose().context("the ledger's note of the next key is damaged")
    }

    /// `None` until the first publication.
    pub(super) fn index(&self) -> Result<Option<Index>> {
        let index = self.fact(Fact::Index)?.map(|file| Index::open(&file));
        index.transpose().context("the ledger's copy of the index is damaged")
    }

    /// Of the latest index, or 0.
    pub fn serial(&self) -> Result<u64> {
        Ok(self.index()?.map_or(0, |index| index.serial))
    }
}
