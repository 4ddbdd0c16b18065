//! Backing a vault up, restoring it, and bringing forward one that is behind its volume.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::vault::{CaughtUp, Entry, Event, Layout, Vault};
use super::{Firewall, Incident, Progress};
use crate::durable;
use crate::scanner::policy::Report;
use crate::scanner::{Arrival, Scanner};
use crate::skill::{SkillName, Snapshot};

pub struct Recovery {
    pub caught_up: CaughtUp,
    /// On the skills that no key of the vault vouched for, which went through every stage again.
    pub reports: Vec<Report>,
    pub incidents: Vec<Incident>,
    pub in_service: usize,
}

impl Firewall {
    /// The file appears whole or not at all, and only its owner can read it.
    pub fn back_up_to(&self, path: &Path) -> Result<()> {
        let path = &std::path::absolute(path)?;
        let is_taken = path.symlink_metadata().is_ok_and(|it| !it.is_file());
        ensure!(!is_taken, "{} is not a plain file; give - for standard output", path.display());
        let inside = |folder: &Path| {
            Some(path.parent()?.canonicalize().ok()?.starts_with(folder.canonicalize().ok()?))
        };
        let is_in_the_vault =
            self.vault.layout().folders().iter().any(|(it, _)| inside(it) == Some(true));
        ensure!(!is_in_the_vault, "a backup holds the private key, and belongs outside the vault");
        durable::write_file(path, 0o600, |file| self.back_up(file).map_err(io::Error::other))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// By way of a file in `state/`, so that a slow reader does not hold up the daemon.
    pub fn back_up_through(&self, mut stream: impl Write) -> Result<()> {
        let mut file = tempfile::tempfile_in(self.vault.layout().state())?;
        self.back_up(&file)?;
        file.rewind()?;
        io::copy(&mut file, &mut stream)
            .and_then(|_| stream.flush())
            .context("cannot write the backup")
    }

    fn back_up(&self, file: &File) -> Result<()> {
        // A crash can leave a version in service with no copy but the volume's.
        for serving in self.vault.read(|ledger| ledger.certificates())? {
            let kept = self.vault.layout().store()?.find(&serving.certificate)?;
            if !kept.is_some_and(|kept| kept.has_files) {
                self.kept_in_service(&self.vault.lock()?, &serving.certificate.name)?;
            }
        }
        self.vault.write_backup(file)
    }

    pub fn open_and_restore(
        scanner: Scanner,
        layout: Layout,
        backup: impl Read,
    ) -> Result<Recovery> {
        let (vault, caught_up) = Vault::open_and_restore(layout, backup)?;
        Self::over(vault, scanner)?.mend_volume(caught_up)
    }

    pub fn open_and_recover(scanner: Scanner, layout: Layout) -> Result<Recovery> {
        let (vault, caught_up) = Vault::open_and_catch_up(layout)?;
        Self::over(vault, scanner)?.mend_volume(caught_up)
    }

    fn mend_volume(&self, caught_up: CaughtUp) -> Result<Recovery> {
        let mut reports = Vec::new();
        for name in &caught_up.unvouched {
            let folder = self.vault.layout().certified().join(name.as_str());
            let Ok(found) = Snapshot::read(&folder, &self.volume_limits()) else { continue };
            let source = format!("certified/{name}").into();
            let drop = Arrival { source, snapshot: Ok(found.without_certificate()) };
            self.certify(drop, &mut Progress::default(), |report| {
                reports.push(report);
                Ok(())
            })?;
        }
        let folders = self.vault.lock()?.folders()?;
        let mut incidents = Vec::new();
        for folder in folders {
            if !self.write_if_absent(&folder)? {
                incidents.extend(self.repair(&folder)?);
            }
        }
        let in_service = self.vault.read(|ledger| ledger.in_service())?.len();
        Ok(Recovery { caught_up, reports, incidents, in_service })
    }

    /// A skill that a new volume lacks was not tampered with.
    fn write_if_absent(&self, folder: &OsStr) -> Result<bool> {
        let is_absent = self.vault.layout().certified().join(folder).symlink_metadata().is_err();
        let name = folder.to_str().and_then(|it| SkillName::try_from(it.to_owned()).ok());
        let Some(name) = name.filter(|_| is_absent) else { return Ok(false) };
        let lock = self.vault.lock()?;
        let Some((_, signed)) = self.kept_in_service(&lock, &name)? else { return Ok(false) };
        let entry = Entry::new(Event::Repaired).detail("written to the volume from the store");
        lock.republish(&signed, entry, &[]).map(|()| true)
    }
}
