//! The vault's trusted state, in SQLite: all that happened, in a hash chain, and what it has led to.

mod entry;
mod log;
mod service;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags, OptionalExtension, Transaction};

pub use self::entry::{Entry, Event, Receipt};
use crate::audit::{Index, KeyHistory, KeyRecord};
use crate::firewall::signing::PrivateKey;

const VERSION: u32 = 2;
const FIRST_TABLE: &str = "decisions (sequence INTEGER PRIMARY KEY, entry TEXT NOT NULL)";
/// Those that version 2 added.
const TABLES: [&str; 4] = [
    "checkpoints (sequence INTEGER PRIMARY KEY, envelope BLOB NOT NULL)",
    "serving (name TEXT PRIMARY KEY, id TEXT NOT NULL, sequence INTEGER NOT NULL, payload BLOB NOT NULL)",
    "published (id TEXT PRIMARY KEY)",
    "facts (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
];
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// The rows of `facts`.
#[derive(Clone, Copy)]
pub(super) enum Fact {
    Keys,
    /// The key that the current one has handed over to, until it takes over.
    Successor,
    /// The index as the volume should have it.
    Index,
    /// Present while certificates on the volume wait to be signed again.
    ResignDue,
}

impl Fact {
    fn name(self) -> &'static str {
        match self {
            Self::Keys => "keys",
            Self::Successor => "successor",
            Self::Index => "index",
            Self::ResignDue => "resign-due",
        }
    }
}

pub struct Ledger(Connection);

impl Ledger {
    /// The caller holds the vault lock, and calls `upgrade` unless the ledger `is_current`.
    pub(super) fn create(path: &Path) -> Result<Self> {
        let ledger = Self::connect(path, OpenFlags::default())?;
        // The commit is the journal's deletion, and only this setting syncs that too.
        ledger.0.pragma_update(None, "synchronous", "EXTRA")?;
        Ok(ledger)
    }

    /// Opens an existing ledger. SQLite falls back to reading where it may not write.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let ledger = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        if !ledger.is_current()? {
            // A reader leaves an earlier format as it is, and finds the later tables empty.
            ledger.0.pragma_update(None, "temp_store", "MEMORY")?;
            for table in TABLES {
                ledger.0.execute_batch(&format!("CREATE TEMP TABLE {table}"))?;
            }
        }
        Ok(ledger)
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self> {
        let connect = || -> Result<Self> {
            let ledger = Self(Connection::open_with_flags(path, flags)?);
            ledger.0.busy_timeout(BUSY_TIMEOUT)?;
            let version = ledger.version()?;
            ensure!(version <= VERSION, "its format {version} is from a newer release");
            Ok(ledger)
        };
        connect().with_context(|| format!("cannot open the ledger {}", path.display()))
    }

    fn version(&self) -> rusqlite::Result<u32> {
        self.0.pragma_query_value(None, "user_version", |row| row.get(0))
    }

    /// False for a new ledger, and for one from before the chain.
    pub fn is_current(&self) -> Result<bool> {
        Ok(self.version()? == VERSION)
    }

    /// Rolls back unless it is committed.
    pub(super) fn begin(&self) -> Result<Transaction<'_>> {
        Ok(Transaction::new_unchecked(&self.0, rusqlite::TransactionBehavior::Immediate)?)
    }

    /// Adds the tables, and chains and signs any earlier entries. The caller has begun a transaction.
    pub(super) fn upgrade(&self, keys: &KeyHistory, key: &PrivateKey) -> Result<()> {
        for table in [FIRST_TABLE].into_iter().chain(TABLES) {
            self.0.execute_batch(&format!("CREATE TABLE IF NOT EXISTS {table} STRICT"))?;
        }
        self.0.pragma_update(None, "user_version", VERSION)?;
        self.set_keys(keys)?;
        self.chain_earlier_entries(key)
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
