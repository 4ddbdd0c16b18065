//! The volumes and the ledger.

mod claim;
pub mod durable;
mod key_files;
mod layout;
mod ledger;
mod origins;
mod pack;
mod packed;
mod quarantine;
mod rulings;
mod snapshot;

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};

pub use self::claim::{Claim, DaemonState};
pub use self::key_files::{load_key, read_public_key};
pub use self::layout::Layout;
pub use self::ledger::{Decision, Ledger};
pub use self::origins::{Doorstep, origin_of};
pub use self::packed::Packed;
pub use self::quarantine::{Case, Quarantine};
pub use self::snapshot::{snapshot, snapshot_without};
use crate::attest::{PrivateKey, Signed};
use crate::policy::Report;
use crate::skill::{Finding, Snapshot};

/// A vault that is open for writing.
pub struct Vault {
    layout: Layout,
    key: PrivateKey,
    ledger: Mutex<Ledger>,
}

/// The one lock that every writer holds, in this process or any other.
pub struct Lock<'a> {
    ledger: MutexGuard<'a, Ledger>,
    _file: fs::File,
}

impl Vault {
    /// Creates what is missing, the key included, and clears what a crash left.
    pub fn open(layout: Layout) -> Result<Self> {
        for (folder, mode) in layout.folders() {
            create_folder(&folder, mode)
                .with_context(|| format!("cannot create {}", folder.display()))?;
        }
        let _lock = lock_vault(&layout)?;
        for folder in
            [layout.certified(), layout.quarantine().0, layout.state(), layout.originals()]
        {
            durable::sweep(&folder).with_context(|| format!("cannot tidy {}", folder.display()))?;
        }
        let key = key_files::load_or_create(&layout)?;
        let ledger = Mutex::new(Ledger::create(&layout.ledger_file())?);
        Ok(Self { layout, key, ledger })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn key(&self) -> &PrivateKey {
        &self.key
    }

    pub fn lock(&self) -> Result<Lock<'_>> {
        // The ledger is changed only by whole SQL statements, so a panic cannot leave it torn.
        let ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Lock { ledger, _file: lock_vault(&self.layout)? })
    }

    /// Keeps the bytes of a drop that will not go to quarantine whole.
    pub fn keep_original(&self, original: &Snapshot) -> Result<()> {
        let path = self.layout.originals().join(format!("{}.tar.gz", original.digest()));
        let _lock = self.lock()?;
        if !path.exists() {
            pack::pack(original, &path)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }

    /// Swaps the skill in and has `check` look at the result. If that finds a fault, or the
    /// ledger cannot be written, the version before is put back. Returns the faults.
    pub fn publish(
        &self,
        skill: &Signed,
        report: &Report,
        check: impl FnOnce(&Path) -> Result<Vec<Finding>>,
    ) -> Result<Vec<Finding>> {
        let certificate = skill.certificate();
        let target = self.layout.certified().join(certificate.name.as_str());
        let lock = self.lock()?;
        let swap = durable::Swap::new(&target, skill.tree())
            .with_context(|| format!("cannot publish {}", target.display()))?;
        let outcome = check(&target).and_then(|faults| {
            if faults.is_empty() {
                lock.ledger.append(&Decision {
                    rebuilt: Some(certificate.digest),
                    ..Decision::on(report)
                })?;
            }
            Ok(faults)
        });
        if !outcome.as_ref().is_ok_and(Vec::is_empty) {
            swap.undo().with_context(|| format!("cannot withdraw {}", target.display()))?;
        }
        outcome
    }

    pub fn quarantine(&self, report: &Report, original: Option<&Snapshot>) -> Result<()> {
        let lock = self.lock()?;
        let id = self
            .layout
            .quarantine()
            .admit(report, original)
            .context("cannot write to quarantine")?;
        lock.ledger.append(&Decision { quarantine: Some(id), ..Decision::on(report) })
    }

    /// Records a decision that moves no files.
    pub fn record(&self, report: &Report) -> Result<()> {
        self.lock()?.ledger.append(&Decision::on(report))
    }
}

/// A folder that is already there keeps the mode that its operator gave it.
fn create_folder(folder: &Path, mode: u32) -> io::Result<()> {
    let parent = folder.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(parent)?;
    match fs::create_dir(folder) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && folder.is_dir() => Ok(()),
        Err(error) => Err(error),
        Ok(()) => {
            fs::set_permissions(folder, Permissions::from_mode(mode))?;
            durable::sync_folder(parent)
        }
    }
}

fn lock_vault(layout: &Layout) -> Result<fs::File> {
    let file = lock_file(layout, "vault.lock")?;
    file.lock().context("cannot lock the vault")?;
    Ok(file)
}

fn lock_file(layout: &Layout, name: &str) -> Result<fs::File> {
    use std::os::unix::fs::OpenOptionsExt;

    let path = layout.state().join(name);
    // Whoever can open the file can hold the lock, so no other user may.
    let file = fs::File::options().create(true).append(true).mode(0o600).open(&path);
    file.with_context(|| format!("cannot open {}", path.display()))
}
