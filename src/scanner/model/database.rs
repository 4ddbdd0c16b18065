//! A SQLite file that processes share, and that is made only once a model is asked something.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::{Connection, ErrorCode};

use super::lock;

const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Database {
    path: Option<PathBuf>,
    /// Run at each opening.
    schema: &'static str,
    connection: Mutex<Option<Connection>>,
}

impl Database {
    /// With no folder, every use fails.
    pub fn new(folder: Option<&Path>, name: &str, schema: &'static str) -> Self {
        Self { path: folder.map(|folder| folder.join(name)), schema, connection: Mutex::new(None) }
    }

    pub fn exists(&self) -> bool {
        self.path.as_ref().is_some_and(|path| path.exists())
    }

    /// After an error the file is opened afresh, so mending it needs no restart.
    pub fn with<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let path = self.path.as_ref().context("there is no cache folder; set model_store")?;
        let cannot = || format!("cannot use {}", path.display());
        let mut slot = lock(&self.connection);
        let kept = slot.take().filter(|_| path.exists());
        let mut connection = kept.map_or_else(|| self.open(path), Ok).with_context(cannot)?;
        let result = work(&mut connection).with_context(cannot)?;
        *slot = Some(connection);
        Ok(result)
    }

    fn open(&self, path: &Path) -> Result<Connection> {
        // Replies quote skills, so the folder is closed to other users.
        DirBuilder::new().recursive(true).mode(0o700).create(path.with_file_name(""))?;
        let connection = Connection::open(path)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        // The container has no folder for temporary files.
        connection.pragma_update(None, "temp_store", "MEMORY")?;
        connection.execute_batch(self.schema)?;
        Ok(connection)
    }

    /// Deletes the file if `error` says that it is not the database that it should be.
    pub fn discard_if_damaged(&self, error: &anyhow::Error) {
        use ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
        let code = error.downcast_ref::<rusqlite::Error>().and_then(|error| match error {
            // Our statements are fixed, so one that is refused has met other tables.
            rusqlite::Error::SqlInputError { error, .. } => Some(error.code),
            other => other.sqlite_error_code(),
        });
        if let (Some(DatabaseCorrupt | NotADatabase | Unknown), Some(path)) = (code, &self.path) {
            // If it stays, the next use fails as this one did.
            let _ = fs::remove_file(path);
        }
    }
}
