//! Where things are in a vault. Each top folder may be a mount of its own.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::record_file::unless_missing;
use super::{Ledger, Quarantine};
use crate::skill::SkillName;

#[derive(Clone, Debug)]
pub struct Layout {
    root: PathBuf,
    /// A key that the operator supplies, in place of the one that the vault would make.
    pub(super) given_key: Option<PathBuf>,
    /// A second place for the public key, which an agent can mount without `state/`.
    pub(super) public_key_copy: Option<PathBuf>,
}

impl Layout {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), given_key: None, public_key_copy: None }
    }

    pub fn with_keys(self, given_key: Option<PathBuf>, public_key_copy: Option<PathBuf>) -> Self {
        Self { given_key, public_key_copy, ..self }
    }

    /// The same vault, by another path.
    pub fn moved_to(self, root: &Path) -> Self {
        Self { root: root.to_owned(), ..self }
    }

    /// Every folder, parents first, with the mode that it is made with.
    pub fn folders(&self) -> [(PathBuf, u32); 5] {
        [
            (self.inbound(), 0o755),
            (self.origins(), 0o755),
            (self.certified(), 0o755),
            (self.quarantine().0, 0o700),
            (self.state(), 0o755),
        ]
    }

    pub(in crate::firewall) fn private_key(&self) -> PathBuf {
        self.given_key.clone().unwrap_or_else(|| self.state().join("private.pem"))
    }

    pub(in crate::firewall) fn has_given_key(&self) -> bool {
        self.given_key.is_some()
    }

    pub fn public_key(&self) -> PathBuf {
        self.state().join("public.pem")
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// For commands that only read, to which a mistyped path would look like an empty vault.
    pub fn require(&self) -> Result<()> {
        if self.state().is_dir() {
            return Ok(());
        }
        // If only `state/` is lost, this names the way back.
        self.require_current()?;
        anyhow::bail!("there is no vault at {}", self.root.display())
    }

    /// For commands that write, but must not start a vault.
    pub(in crate::firewall) fn require_ledger(&self) -> Result<Ledger> {
        self.require()?;
        self.require_owner()?;
        self.require_current()?;
        self.ledger()
    }

    /// Whether no skill has had this name, at its top or nested. It takes no lock, so another
    /// writer may make it untrue at once.
    pub(in crate::firewall) fn is_unused(&self, name: &SkillName) -> Result<bool> {
        let published = self.certified().join(name.as_str()).symlink_metadata();
        Ok(matches!(unless_missing(published), Ok(None)) && !self.store()?.knows(name)?)
    }

    pub fn inbound(&self) -> PathBuf {
        self.root.join("inbound")
    }

    pub fn origins(&self) -> PathBuf {
        self.root.join("origins")
    }

    pub fn certified(&self) -> PathBuf {
        self.root.join("certified")
    }

    pub fn quarantine(&self) -> Quarantine {
        Quarantine(self.root.join("quarantine"))
    }

    pub(in crate::firewall) fn ledger(&self) -> Result<Ledger> {
        Ledger::open(&self.ledger_file())
    }

    pub fn state(&self) -> PathBuf {
        self.root.join("state")
    }

    pub(in crate::firewall) fn store_file(&self) -> PathBuf {
        self.state().join("store.sqlite")
    }

    /// Where 0.1.0 kept them, each as a tar.gz.
    pub(in crate::firewall) fn packed_originals(&self) -> PathBuf {
        self.state().join("originals")
    }

    /// The cache of model answers, and each day's spending.
    pub fn model_store(&self) -> PathBuf {
        self.state().join("models")
    }

    pub fn ledger_file(&self) -> PathBuf {
        self.state().join("ledger.sqlite")
    }
}
