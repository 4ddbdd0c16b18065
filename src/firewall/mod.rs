//! Holds the signing key, and decides what is in service.
//!
//! A `Firewall` owns a `Scanner` and a `Vault`. It sends each drop through the scanner's stages,
//! signs what comes out `Cleared` and publishes it; all else goes to quarantine. The key's type is
//! in `signing/`, which is private, so no code outside this folder can hold a key or sign.
//! Commands that only read use `vault::VaultReader`, which has no key at all.

mod cases;
mod certify;
pub mod checks;
mod comparison;
pub mod daemon;
mod lifecycle;
#[cfg(test)]
mod lying_worker_tests;
pub mod monitor;
mod restore;
mod rulings;
mod self_test;
mod signing;
pub mod vault;

use anyhow::Result;

pub use self::comparison::{Comparison, Sides};
use self::lifecycle::RecheckScope;
pub use self::lifecycle::{Action, Incident, Progress, RecheckEvent, RecheckSummary};
pub use self::restore::Restored;
#[cfg(any(test, fuzzing))]
pub use self::signing::fuzzing;
pub use self::signing::generate_key_file;
use self::vault::{Layout, Vault};
use crate::scanner::Scanner;
use crate::skill::Escaped;

pub struct Firewall {
    scanner: Scanner,
    vault: Vault,
}

impl Firewall {
    /// Opens the vault for writing, and creates it if it is not there.
    pub fn open(scanner: Scanner, layout: Layout) -> Result<Self> {
        Ok(Self { scanner, vault: Vault::open(layout)? })
    }

    /// For commands that must not start a ledger, which only a new drop may do.
    pub fn open_existing(scanner: Scanner, layout: Layout) -> Result<Self> {
        layout.require()?;
        layout.ledger()?;
        Self::open(scanner, layout)
    }

    pub fn scanner(&self) -> &Scanner {
        &self.scanner
    }

    pub fn vault(&self) -> &Vault {
        &self.vault
    }
}

/// An error can quote a file name from a drop.
fn shown(error: &anyhow::Error) -> Escaped {
    format!("{error:#}").into()
}
