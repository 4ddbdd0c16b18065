//! Ledger format 2, which 0.1.0 wrote. It kept endings, rulings, labels and rechecks in files.
//!
//! A writer copies the files into the tables and sets the format in one transaction, and deletes
//! them only afterwards, so a crash at any point loses nothing. A reader changes nothing: it copies
//! them into temporary tables of the same names, which every query then finds.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::records::{self, Ended};
use super::{Fact, Label, Ledger, Update};
use crate::durable;
use crate::firewall::vault::Layout;
use crate::firewall::vault::record_file::{list, read_record, unless_missing};
use crate::firewall::vault::store::kept_files;
use crate::skill::{Digest, Escaped, SkillName};

/// What this upgrade leads to. A later format needs an upgrade of its own from that.
const NEXT_FORMAT: u32 = 3;
const RULINGS: &str = "rulings";
const LABELS: &str = "labels";
const RECHECKED: &str = "versions/rechecked.json";
const VERSIONS_FORMAT: &str = "versions/format.json";

/// `state/labels/<digest>.json`.
#[derive(Deserialize)]
struct LabelFile {
    skill: SkillName,
    #[serde(flatten)]
    label: Label,
}

#[derive(Deserialize)]
struct RecheckedFile {
    basis: Digest,
    passed: Vec<Digest>,
}

/// `state/versions/<name>/<number>.ended`.
struct EndingFile {
    name: SkillName,
    number: u32,
    path: PathBuf,
}

impl Ledger {
    pub(in crate::firewall::vault) fn needs_upgrade(&self) -> Result<bool> {
        Ok(self.version()? < NEXT_FORMAT)
    }

    /// The caller has begun a transaction. A new ledger takes this step too, since the files may
    /// have outlived a ledger that was lost.
    pub(in crate::firewall::vault) fn upgrade(&self, layout: &Layout) -> Result<()> {
        // Approvals quote their skills, so the ledger becomes as private as the files were.
        fs::set_permissions(layout.ledger_file(), Permissions::from_mode(0o600))?;
        self.create_tables("main", &records::TABLES)?;
        self.import(layout)?;
        self.set_fact(Fact::CleanupDue, Some(&[]))?;
        Ok(self.0.pragma_update(None, "user_version", NEXT_FORMAT)?)
    }

    /// Deletes the files that a committed `upgrade` has copied, if that is still to do.
    pub(in crate::firewall::vault) fn finish_upgrade(&self, layout: &Layout) -> Result<()> {
        if self.fact(Fact::CleanupDue)?.is_none() {
            return Ok(());
        }
        let named = [RULINGS, LABELS, RECHECKED, VERSIONS_FORMAT].map(|it| layout.state().join(it));
        for path in ending_files(layout)?.into_iter().map(|file| file.path).chain(named) {
            let removed = durable::remove(&path)
                .and_then(|()| durable::sync_folder(path.parent().unwrap_or(&path)));
            unless_missing(removed).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        self.set_fact(Fact::CleanupDue, None)
    }

    /// Lets this connection query a ledger of format 2 as if it had been upgraded.
    pub(in crate::firewall::vault) fn upgrade_in_memory(&self, layout: &Layout) -> Result<()> {
        if !self.needs_upgrade()? {
            return Ok(());
        }
        // Its read lock keeps a writer from committing an upgrade and deleting the files meanwhile.
        let transaction = self.0.unchecked_transaction()?;
        if self.needs_upgrade()? {
            self.create_tables("temp", &records::TABLES)?;
            self.import(layout)?;
        }
        Ok(transaction.commit()?)
    }

    fn import(&self, layout: &Layout) -> Result<()> {
        // A ruling that cannot be read stops the upgrade, since it may be a rejection.
        for (digest, path) in files_by_digest(&layout.state().join(RULINGS))? {
            if let Some(ruling) = read_record(&path)? {
                self.apply(&[Update::Rule(digest, &ruling)])?;
            }
        }
        for (original, path) in files_by_digest(&layout.state().join(LABELS))? {
            if let Some(LabelFile { skill, label }) = read_unless_damaged(&path)? {
                self.set_label(original, &skill, &label)?;
            }
        }
        for EndingFile { name, number, path } in ending_files(layout)? {
            // 0.1.0 wrote the file before the withdrawal, which a crash may have prevented.
            if let Some(ended) = read_unless_damaged::<Ended>(&path)?
                && !self.is_in_service(layout, &name, number)?
            {
                self.set_ending(&name, number, &ended)?;
            }
        }
        match read_unless_damaged(&layout.state().join(RECHECKED))? {
            Some(RecheckedFile { basis, passed }) => {
                self.apply(&[Update::Passed { basis, ids: &passed }])
            }
            None => Ok(()),
        }
    }

    fn is_in_service(&self, layout: &Layout, name: &SkillName, number: u32) -> Result<bool> {
        let Some(serving) = self.serving(name)? else { return Ok(false) };
        let kept = kept_files::head(layout, name, number)?;
        Ok(kept.is_some_and(|kept| kept.is_of(&serving.certificate)))
    }
}

/// For a record that the vault can do without. A fault of the disk is still an error.
fn read_unless_damaged<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    match read_record(path) {
        Err(error) if error.is::<serde_json::Error>() => {
            tracing::warn!("left out as damaged: {}", Escaped::from(format!("{error:#}")));
            Ok(None)
        }
        record => record,
    }
}

fn files_by_digest(folder: &Path) -> Result<Vec<(Digest, PathBuf)>> {
    let named = |(name, path): (String, PathBuf)| {
        Some((name.strip_suffix(".json")?.to_owned().try_into().ok()?, path))
    };
    Ok(list(folder)?.into_iter().filter_map(named).collect())
}

fn ending_files(layout: &Layout) -> Result<Vec<EndingFile>> {
    let mut files = Vec::new();
    for (name, folder) in list(&kept_files::folder(layout))? {
        let Some(name) = SkillName::try_from(name).ok().filter(|_| folder.is_dir()) else {
            continue;
        };
        for (file, path) in list(&folder)? {
            let number = file.strip_suffix(".ended").and_then(|number| number.parse().ok());
            files.extend(number.map(|number| EndingFile { name: name.clone(), number, path }));
        }
    }
    Ok(files)
}
