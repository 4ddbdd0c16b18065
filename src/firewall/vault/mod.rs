//! The volumes and the ledger.
//!
//! A `Vault` is open for writing and holds the key; every write goes through its `Lock`. A
//! `VaultReader` has no key and writes nothing. `Layout` names the files for both.
//!
//! The ledger decides what is in service. A publication swaps a folder into `certified/`, commits
//! to the ledger, and then copies the signed index to the volume (`publication.rs`, `indexing.rs`).
//! `recovery.rs` undoes a swap that has no commit, and rewrites an index that is behind. A ledger
//! that is itself behind the volume stops the vault (`staleness.rs`), until `catching_up.rs` mends it.

mod access;
mod backup;
mod catching_up;
mod daemon_lock;
mod destinations;
mod exporting;
mod following;
mod indexing;
mod key_files;
mod layout;
mod ledger;
mod mounts;
mod origins;
mod pack;
mod packed;
mod publication;
mod pushing;
mod quarantine;
mod quarantine_pruning;
mod reader;
mod record_file;
mod recovery;
mod resigning;
mod restoring;
mod rotation;
mod rulings;
mod staleness;
mod store;
mod store_pruning;

use std::cell::OnceCell;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::catching_up::CaughtUp;
pub use self::daemon_lock::{DaemonLock, DaemonState};
pub use self::destinations::{Destination, Group};
pub use self::layout::Layout;
use self::ledger::Fact;
pub(super) use self::ledger::Update;
pub use self::ledger::{
    Ending, Entry, Event, Label, Ledger, ListKey, Listed, Period, Receipt, Sighting, Spell,
    claim_to_be,
};
use self::mounts::Mounts;
pub use self::origins::{InboundWriter, origin_of};
pub use self::packed::Packed;
pub(super) use self::publication::{Release, name_of};
pub use self::pushing::{Push, PushSummary};
pub use self::quarantine::{Case, CaseState, Quarantine};
pub use self::quarantine_pruning::Pruning;
pub use self::reader::{VaultReader, Version};
pub use self::record_file::{read_record, write_record};
pub use self::rulings::ApprovalRequest;
pub use self::staleness::Behind;
pub use self::store::Kept;
pub(super) use self::store::Store;
pub use self::store_pruning::{Retention, StorePruning};
use super::signing::PrivateKey;
use crate::audit::{KeyHistory, PublicKey, volume};
use crate::durable;
use crate::scanner::policy::Report;
use crate::skill::{Escaped, Snapshot};

/// A vault that is open for writing.
pub struct Vault {
    layout: Layout,
    mounts: Mounts,
    /// As of the last lock. Another process may rotate it.
    key: Mutex<Arc<PrivateKey>>,
    ledger: Mutex<Ledger>,
    ledger_inode: u64,
    /// A second connection, so that a read need not wait for another skill's publication.
    unlocked_ledger: Mutex<Ledger>,
}

/// The one lock that every writer holds, in this process or any other. It is not re-entrant.
pub(super) struct Lock<'a> {
    vault: &'a Vault,
    ledger: MutexGuard<'a, Ledger>,
    key: Arc<PrivateKey>,
    store: OnceCell<Store>,
    _file: fs::File,
}

impl Vault {
    /// Creates what is missing, the key included, and recovers from a crash.
    pub fn open(layout: Layout) -> Result<Self> {
        let file = lock_and_tidy(&layout)?;
        layout.require_current()?;
        let key = key_files::load_or_create(&layout)?;
        Self::open_locked(layout, file, key, |_| Ok(())).map(|(vault, ())| vault)
    }

    /// For commands that must not start a ledger, which only a new drop may do.
    pub fn open_existing(layout: Layout) -> Result<Self> {
        layout.require_ledger()?;
        Self::open(layout)
    }

    /// `first` runs once the ledger and the store are in today's formats, before anything is signed.
    fn open_locked<T>(
        layout: Layout,
        file: fs::File,
        key: PrivateKey,
        first: impl FnOnce(&Lock) -> Result<T>,
    ) -> Result<(Self, T)> {
        let ledger = Mutex::new(Ledger::create(&layout.ledger_file())?);
        let key = Mutex::new(Arc::new(key));
        let unlocked_ledger = Mutex::new(layout.ledger()?);
        let ledger_inode = layout.ledger_file().metadata()?.ino();
        let mounts = Mounts::of(&layout);
        let vault = Self { mounts, layout, key, ledger, ledger_inode, unlocked_ledger };

        let mut lock = Lock {
            vault: &vault,
            ledger: guard(&vault.ledger),
            key: vault.key(),
            store: OnceCell::new(),
            _file: file,
        };
        lock.start_or_upgrade_ledger().context("cannot start or upgrade the ledger")?;
        lock.start_store()?;
        let done = first(&lock)?;
        lock.switch_to_key(vault.key(), Entry::new(Event::KeyRotated))?;
        lock.recover()?;
        lock.start_index()?;
        drop(lock);
        Ok((vault, done))
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn public_key(&self) -> PublicKey {
        self.key().public()
    }

    pub(super) fn key(&self) -> Arc<PrivateKey> {
        Arc::clone(&guard(&self.key))
    }

    /// Reads what is committed, without the vault lock.
    pub(super) fn read<T>(&self, read: impl FnOnce(&Ledger) -> Result<T>) -> Result<T> {
        self.mounts.require()?;
        read(&guard(&self.unlocked_ledger))
    }

    /// Runs `work` while no other writer is at work.
    pub fn exclusively<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _lock = self.lock()?;
        work()
    }

    pub(super) fn lock(&self) -> Result<Lock<'_>> {
        let ledger = guard(&self.ledger);
        self.mounts.require()?;
        let mut lock = Lock {
            vault: self,
            ledger,
            _file: lock_vault(&self.layout)?,
            key: self.key(),
            store: OnceCell::new(),
        };
        lock.follow_rotation()?;
        Ok(lock)
    }
}

impl Lock<'_> {
    fn start_or_upgrade_ledger(&self) -> Result<()> {
        if self.ledger.needs_upgrade()? {
            // It would go on looking for rulings in the files that the upgrade deletes.
            let is_alone = DaemonState::of(self.layout())? == DaemonState::Absent;
            ensure!(is_alone, "a daemon is still watching this vault; stop it first");
            let transaction = self.ledger.begin()?;
            if !self.ledger.is_started()? {
                self.ledger.start(&KeyHistory::new(self.key.public()))?;
            }
            self.ledger.upgrade(self.layout())?;
            transaction.commit()?;
        }
        self.ledger.finish_upgrade(self.layout())
    }

    pub fn layout(&self) -> &Layout {
        &self.vault.layout
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// Records what changes nothing in service.
    pub fn record(&self, entry: Entry) -> Result<()> {
        self.record_with(Some(entry), &[])
    }

    /// Writes the entry, if there is one, and the updates in one transaction.
    pub fn record_with(&self, entry: Option<Entry>, updates: &[Update]) -> Result<()> {
        let transaction = self.ledger.begin().context("cannot write to the ledger")?;
        entry.map(|entry| self.ledger.append(&entry, &self.key)).transpose()?;
        self.ledger.apply(updates)?;
        transaction.commit().context("cannot write to the ledger")
    }

    /// Changes a fact that is kept in JSON, in one transaction with the entry, if there is one.
    fn change_fact<F: Serialize + DeserializeOwned + Default, T>(
        &self,
        fact: Fact,
        entry: Option<Entry>,
        change: impl FnOnce(&mut F) -> T,
    ) -> Result<T> {
        let mut value = self.ledger.json_fact(fact)?;
        let before = serde_json::to_vec(&value)?;
        let outcome = change(&mut value);
        let after = serde_json::to_vec(&value)?;
        if entry.is_some() || after != before {
            self.record_with(entry, &[Update::Fact(fact, &after)])?;
        }
        Ok(outcome)
    }

    pub fn quarantine(
        &self,
        report: &Report,
        original: Option<&Snapshot>,
        entry: Entry,
    ) -> Result<()> {
        let id = self
            .layout()
            .quarantine()
            .admit(report, original)
            .context("cannot write to quarantine")?;
        self.record(Entry { quarantine: Some(id), ..entry })
    }

    /// Quarantines what is about to be taken out of the certified volume.
    /// Gives the case's id. A full quarantine is no reason to leave a skill in service, so a
    /// failure is only logged.
    pub fn set_aside(&self, report: &Report, original: Option<&Snapshot>) -> Option<Escaped> {
        let failed = |error: &anyhow::Error| {
            let error = Escaped::from(format!("{error:#}"));
            tracing::error!(skill = %report.label(), "cannot write to quarantine: {error}");
        };
        self.layout().quarantine().admit(report, original).inspect_err(failed).ok()
    }
}

/// A transaction rolls back when it is dropped, so a panic cannot leave a partial write.
fn guard<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes the folders that are missing, takes the vault lock, and removes what a crash left.
fn lock_and_tidy(layout: &Layout) -> Result<fs::File> {
    layout.require_owner()?;
    for (folder, mode) in layout.folders() {
        durable::create_folder(&folder, mode)
            .with_context(|| format!("cannot create {}", folder.display()))?;
    }
    let file = lock_vault(layout)?;
    for folder in [layout.quarantine().0, layout.state()] {
        durable::remove_leftovers(&folder)
            .with_context(|| format!("cannot tidy {}", folder.display()))?;
    }
    Ok(file)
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
