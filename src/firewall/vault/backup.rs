//! A vault in one file: a tar.gz of its state and its quarantine.
//!
//! The certified volume is left out, since the store has all that is needed to write it again.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::record_file::list;
use super::{Entry, Event, Layout, Vault};

pub(super) const VERSION: u32 = 1;
/// The archive's first member.
pub(super) const HEADING_FILE: &str = "backup.json";
/// In `state/`, with the ledger, the store and the keys.
pub(super) const SETTINGS_FILES: [&str; 3] = ["config.toml", "settings.json", "webhook.json"];

#[derive(Serialize, Deserialize)]
pub(super) struct Heading {
    pub version: u32,
    pub time: Timestamp,
}

impl Vault {
    /// Every writer waits meanwhile, so `file` should be on a disk and not a pipe.
    pub(in crate::firewall) fn write_backup(&self, file: &File) -> Result<()> {
        let lock = self.lock()?;
        // Opening it undoes what a writer that died has left half written.
        lock.store()?;
        lock.ledger.verify().context("the ledger does not verify, so no backup is made of it")?;
        lock.record(Entry::new(Event::BackedUp).by_operator(""))?;

        // Nearly all of it is compressed already. The gzip layer is there for its checksum.
        let mut tar = tar::Builder::new(GzEncoder::new(BufWriter::new(file), Compression::none()));
        let heading = serde_json::to_vec(&Heading { version: VERSION, time: Timestamp::now() })?;
        let mut header = tar::Header::new_gnu();
        header.set_size(heading.len() as u64);
        header.set_mode(0o600);
        tar.append_data(&mut header, HEADING_FILE, heading.as_slice())?;
        for path in files(self.layout())? {
            let name: &Path = path.strip_prefix(self.layout().root())?;
            tar.append_path_with_name(&path, name)
                .with_context(|| format!("cannot copy {}", path.display()))?;
        }
        Ok(tar.into_inner()?.finish()?.flush()?)
    }
}

fn files(layout: &Layout) -> Result<Vec<PathBuf>> {
    let mut files = vec![layout.ledger_file(), layout.store_file(), layout.public_key()];
    files.extend((!layout.has_given_key()).then(|| layout.private_key()));
    files.extend(
        SETTINGS_FILES.map(|it| layout.state().join(it)).into_iter().filter(|it| it.exists()),
    );
    for folder in [layout.quarantine().0, layout.packed_originals()] {
        let listed = list(&folder)?.into_iter().filter(|(name, _)| is_of_a_case(name));
        files.extend(listed.map(|(_, path)| path));
    }
    Ok(files)
}

/// A report or an archive, named by a digest.
pub(super) fn is_of_a_case(name: &str) -> bool {
    let stem = name.strip_suffix(".json").or_else(|| name.strip_suffix(".tar.gz"));
    stem.is_some_and(|stem| !stem.is_empty() && stem.bytes().all(|it| it.is_ascii_hexdigit()))
}
