//! How the ledger and the store commit.

use rusqlite::Connection;

/// Syncs every commit, and then empties the rollback journal in place of deleting it. An empty one
/// keeps nothing that was pruned, and a reader of the database needs no access to it.
pub fn sync_and_keep(database: &Connection) -> rusqlite::Result<()> {
    database.pragma_update(None, "journal_mode", "TRUNCATE")?;
    database.pragma_update(None, "synchronous", "EXTRA")
}
