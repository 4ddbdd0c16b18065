//! A small JSON file that carries the version of its format.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::durable;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    record: T,
}

pub fn write_record(path: &Path, record: &impl Serialize) -> Result<()> {
    let json = serde_json::to_vec_pretty(&Versioned { version: VERSION, record })?;
    durable::create_folder(path.parent().unwrap_or(path), 0o700)
        .and_then(|()| durable::write_file(path, 0o600, |file| file.write_all(&json)))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// `None` if there is no such file.
pub fn read_record<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let read = || {
        let Some(bytes) = unless_missing(fs::read(path))? else { return Ok(None) };
        let Versioned::<serde_json::Value> { version, record } = serde_json::from_slice(&bytes)?;
        ensure!(version <= VERSION, "its format {version} is from a newer release");
        Ok(Some(serde_json::from_value(record)?))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub(super) fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// Each name with its path. A folder that is not there is empty.
pub(super) fn list(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let list = || -> io::Result<_> {
        let entries = unless_missing(fs::read_dir(folder))?.into_iter().flatten();
        let named = |it: fs::DirEntry| (it.file_name().to_string_lossy().into_owned(), it.path());
        entries.map(|entry| entry.map(named)).collect()
    };
    list().with_context(|| format!("cannot read {}", folder.display()))
}
