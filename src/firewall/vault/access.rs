//! Whose vault it is, and whether that user can still use it.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use nix::sys::statvfs::statvfs;
use nix::unistd::{AccessFlags, Uid, access, geteuid};

use super::ledger::user_name;
use super::{Layout, Vault};

const READ: u32 = 0o4;
const WRITE: u32 = 0o2;

impl Layout {
    /// The ledger's, or until there is one, that of a `state/` which was made ready for a user.
    fn owner(&self) -> Option<Uid> {
        let uid = |path: PathBuf| Some(Uid::from_raw(path.metadata().ok()?.uid()));
        let prepared = || uid(self.state()).filter(|it| geteuid().is_root() && !it.is_root());
        uid(self.ledger_file()).or_else(prepared)
    }

    /// Another user's files would shut the daemon out, and root's most of all.
    pub fn require_owner(&self) -> Result<()> {
        let Some(owner) = self.owner() else { return Ok(()) };
        ensure!(
            owner == geteuid(),
            "the vault at {} belongs to {}, and nothing was changed; run this as that user, with \
             `sudo -u '#{owner}'` or `docker compose exec --user {owner}`",
            self.root().display(),
            user_name(owner),
        );
        Ok(())
    }

    fn written_volumes(&self) -> [PathBuf; 4] {
        [self.inbound(), self.certified(), self.quarantine().0, self.state()]
    }

    /// What would stop a daemon, as far as any user can tell from outside.
    pub fn obstacles(&self) -> Vec<anyhow::Error> {
        let Some(owner) = self.owner() else {
            return self.require_current().err().into_iter().collect();
        };
        let written =
            self.written_volumes().into_iter().chain([self.ledger_file(), self.store_file()]);
        let key = (!self.has_given_key()).then(|| (self.private_key(), READ));
        let is_open = |(path, needed): (PathBuf, u32)| {
            let Ok(found) = path.metadata() else { return Ok(()) };
            let verb = if needed == READ { "read" } else { "write" };
            ensure!(
                permits(&found, owner, needed),
                "{}, whose vault this is, cannot {verb} {}",
                user_name(owner),
                path.display()
            );
            Ok(())
        };
        let has_room = |volume: PathBuf| {
            let is_full =
                statvfs(&volume).is_ok_and(|it| it.blocks() > 0 && it.blocks_available() == 0);
            ensure!(!is_full, "the disk of {} is full", volume.display());
            Ok(())
        };
        let checks = written.map(|path| (path, READ | WRITE)).chain(key).map(is_open);
        let checks = checks.chain(self.written_volumes().map(has_room));
        // Only its owner can open the store.
        let store = (owner == geteuid()).then(|| self.store().map(drop));
        checks.chain(store).chain([self.require_current()]).filter_map(Result::err).collect()
    }
}

impl Vault {
    /// What this process needs for a publication. Unlike `obstacles`, it sees how its volumes are
    /// mounted, and whether its ledger is still the file of that name.
    pub(in crate::firewall) fn check_itself(&self) -> Result<()> {
        // A volume that is not mounted only looks empty, and may come back.
        self.mounts.require()?;
        self.layout.require_current().or_else(|behind| self.mounts.require().and(Err(behind)))?;
        let lock = self.lock()?;
        lock.ledger.head()?;
        let is_same = self.layout.ledger_file().metadata()?.ino() == self.ledger_inode;
        ensure!(is_same, "the ledger's file was replaced; restart the daemon");
        lock.store()?;
        self.layout.check_key()?;
        self.layout.written_volumes().iter().try_for_each(|volume| {
            access(volume, AccessFlags::W_OK)
                .with_context(|| format!("cannot write in {}", volume.display()))
        })
    }
}

/// The user's groups are not known, so the group's bits are taken to count.
fn permits(found: &Metadata, user: Uid, needed: u32) -> bool {
    let has = |shift: u32| (found.mode() >> shift) & needed == needed;
    match user.as_raw() {
        0 => true,
        uid if uid == found.uid() => has(6),
        _ => has(3) || has(0),
    }
}
