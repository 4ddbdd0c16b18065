//! Every decision, in order, in SQLite.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags};
use serde::{Deserialize, Serialize};

use crate::policy::{Report, Verdict};
use crate::skill::{Digest, Escaped, SkillName};

const VERSION: u32 = 1;
const SCHEMA: &str = "
    BEGIN;
    CREATE TABLE decisions (sequence INTEGER PRIMARY KEY, entry TEXT NOT NULL) STRICT;
    PRAGMA user_version = 1;
    COMMIT;";
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    pub time: Timestamp,
    pub verdict: Verdict,
    pub source: Escaped,
    pub name: Option<SkillName>,
    pub original: Option<Digest>,
    /// The digest of what was published.
    pub rebuilt: Option<Digest>,
    /// The id that the quarantine knows it by.
    pub quarantine: Option<Escaped>,
    /// The rules that stopped it.
    pub reasons: Vec<Escaped>,
}

impl Decision {
    pub fn on(report: &Report) -> Self {
        Self {
            time: Timestamp::now(),
            verdict: report.verdict,
            source: report.source.clone(),
            name: report.name.clone(),
            original: report.digest,
            rebuilt: None,
            quarantine: None,
            reasons: report.reasons(),
        }
    }
}

pub struct Ledger(Connection);

impl Ledger {
    /// The caller holds the vault lock.
    pub(super) fn create(path: &Path) -> Result<Self> {
        let ledger = Self::connect(path, OpenFlags::default())?;
        // The commit is the journal's deletion, and only this setting syncs that too.
        ledger.0.pragma_update(None, "synchronous", "EXTRA")?;
        if ledger.version()? == 0 {
            ledger.0.execute_batch(SCHEMA)?;
        }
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
            let version = ledger.version()?;
            ensure!(version <= VERSION, "its format {version} is from a newer release");
            Ok(ledger)
        };
        connect().with_context(|| format!("cannot open the ledger {}", path.display()))
    }

    fn version(&self) -> rusqlite::Result<u32> {
        self.0.pragma_query_value(None, "user_version", |row| row.get(0))
    }

    pub(super) fn append(&self, decision: &Decision) -> Result<()> {
        let entry = serde_json::to_string(decision)?;
        self.0
            .execute("INSERT INTO decisions (entry) VALUES (?1)", [entry])
            .context("cannot write to the ledger")?;
        Ok(())
    }

    /// Read whole, so that a slow pager never keeps the daemon from writing.
    pub fn decisions(&self) -> Result<Vec<(i64, Decision)>> {
        let mut query =
            self.0.prepare("SELECT sequence, entry FROM decisions ORDER BY sequence")?;
        let rows = query.query_and_then([], |row| {
            let (sequence, entry): (i64, String) = (row.get(0)?, row.get(1)?);
            let decision = serde_json::from_str(&entry);
            Ok((sequence, decision.with_context(|| format!("ledger entry {sequence} is damaged"))?))
        })?;
        rows.collect()
    }
}
