//! Where things are in a vault. Each top folder may be a mount of its own.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Ledger, Quarantine};

#[derive(Clone, Debug)]
pub struct Layout(PathBuf);

impl Layout {
    pub fn new(root: &Path) -> Self {
        Self(root.to_owned())
    }

    pub fn inbound(&self) -> PathBuf {
        self.0.join("inbound")
    }

    pub fn origins(&self) -> PathBuf {
        self.0.join("origins")
    }

    pub fn certified(&self) -> PathBuf {
        self.0.join("certified")
    }

    pub fn quarantine(&self) -> Quarantine {
        Quarantine(self.0.join("quarantine"))
    }

    pub fn ledger(&self) -> Result<Ledger> {
        Ledger::open(&self.ledger_file())
    }

    pub(super) fn state(&self) -> PathBuf {
        self.0.join("state")
    }

    pub(super) fn originals(&self) -> PathBuf {
        self.state().join("originals")
    }

    pub(super) fn ledger_file(&self) -> PathBuf {
        self.state().join("ledger.sqlite")
    }
}
