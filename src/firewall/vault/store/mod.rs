//! The files of every original and every version, each stored once, in one SQLite file.
//!
//! `chunks.rs` holds the bytes. `originals.rs` and `versions.rs` say which belong together, and
//! `sweep.rs` deletes what neither needs. Whoever writes here holds the vault lock.

mod chunks;
pub(super) mod kept_files;
mod originals;
mod sweep;
mod versions;

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

pub use self::versions::Kept;
use super::{Layout, Lock};

const VERSION: u32 = 1;
const TABLES: &str = "
    CREATE TABLE chunks (id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, data BLOB NOT NULL) STRICT;
    CREATE TABLE originals (digest TEXT PRIMARY KEY, time TEXT NOT NULL, files BLOB NOT NULL) STRICT;
    CREATE TABLE versions (name TEXT, number INTEGER, head BLOB NOT NULL, files BLOB, PRIMARY KEY (name, number)) STRICT;
    CREATE TABLE nested (name TEXT, parent TEXT, PRIMARY KEY (name, parent)) STRICT;";
/// A reader waits while a large skill is written, which is slow on a starved machine.
const BUSY_TIMEOUT: Duration = Duration::from_secs(300);

pub struct Store(Connection);

impl Layout {
    /// For reading. It is empty if no writer has made it yet.
    pub(in crate::firewall) fn store(&self) -> Result<Store> {
        Store::open(&self.store_file())?.map_or_else(Store::in_memory, Ok)
    }
}

impl Lock<'_> {
    /// Opened once for each lock, since another holder of the lock may replace the file.
    pub fn store(&self) -> Result<&Store> {
        if let Some(store) = self.store.get() {
            return Ok(store);
        }
        let store = Store::open(&self.layout().store_file())?;
        let store = store.map_or_else(|| self.start_store(), Ok)?;
        Ok(self.store.get_or_init(|| store))
    }

    /// Makes the store if there is none, and moves in the versions that 0.1.0 kept in files.
    pub(super) fn start_store(&self) -> Result<Store> {
        // A volume that has just gone looks as if it had none.
        self.vault.mounts.require()?;
        let path = self.layout().store_file();
        let start = || -> Result<Store> {
            match fs::File::options().write(true).create_new(true).mode(0o600).open(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                made => drop(made?),
            }
            let store = Store::connect(&path)?;
            let is_new = store.version()? == 0;
            if is_new {
                // So that pruning gives the space back.
                store.0.pragma_update(None, "auto_vacuum", "FULL")?;
            }
            let transaction = store.begin()?;
            if is_new {
                store.0.execute_batch(TABLES)?;
                store.0.pragma_update(None, "user_version", VERSION)?;
            }
            store.import_all_kept_files(self.layout())?;
            transaction.commit()?;
            kept_files::delete(self.layout())?;
            Ok(store)
        };
        start().with_context(|| format!("cannot write {}", path.display()))
    }
}

impl Store {
    /// `None` if it has no tables yet.
    pub(super) fn open(path: &Path) -> Result<Option<Self>> {
        let open = || -> Result<_> {
            let Some(store) = path.exists().then(|| Self::connect(path)).transpose()? else {
                return Ok(None);
            };
            Ok((store.version()? != 0).then_some(store))
        };
        let remedy = "if it is damaged, run `vault-skills restore FILE` or `vault-skills recover`";
        open().with_context(|| format!("cannot open {} ({remedy})", path.display()))
    }

    pub(super) fn in_memory() -> Result<Self> {
        let store = Self(Connection::open_in_memory()?);
        store.0.execute_batch(TABLES)?;
        Ok(store)
    }

    fn connect(path: &Path) -> Result<Self> {
        let store = Self(Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?);
        store.0.busy_timeout(BUSY_TIMEOUT)?;
        // The container has no folder for temporary files.
        store.0.pragma_update(None, "temp_store", "MEMORY")?;
        // The commit is the journal's deletion, and only this setting syncs that too.
        store.0.pragma_update(None, "synchronous", "EXTRA")?;
        let version = store.version()?;
        ensure!(version <= VERSION, "its format {version} is from a newer release");
        Ok(store)
    }

    fn version(&self) -> rusqlite::Result<u32> {
        self.0.pragma_query_value(None, "user_version", |row| row.get(0))
    }

    pub(super) fn is_whole(&self) -> bool {
        let check = self.0.query_row("PRAGMA quick_check", [], |row| row.get::<_, String>(0));
        check.is_ok_and(|it| it == "ok")
    }

    /// Rolls back unless it is committed.
    pub(super) fn begin(&self) -> Result<Transaction<'_>> {
        Ok(Transaction::new_unchecked(&self.0, TransactionBehavior::Immediate)?)
    }

    /// Runs `work` in one transaction, which the writes within it share.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.is_idle() {
            return work();
        }
        let write = || -> Result<T> {
            let transaction = self.begin()?;
            let done = work()?;
            transaction.commit()?;
            Ok(done)
        };
        write().context("cannot write to the store")
    }

    /// Adds the originals and versions that only `other` has.
    pub(super) fn take_from(&self, other: &Self) -> Result<()> {
        self.write(|| {
            for (digest, time) in other.originals()? {
                if !self.has_original(digest)?
                    && let Some(original) = other.original(digest)?
                {
                    self.insert_original(&original, time)?;
                }
            }
            for name in other.names()? {
                let ours = self.versions(&name)?;
                for kept in other.versions(&name)? {
                    if !ours.iter().any(|it| it.is_of(&kept.certificate) && it.has_files) {
                        self.insert_copy(other, &kept)?;
                    }
                }
            }
            Ok(())
        })
    }
}
