//! Holds the signing key, and decides what is in service.
//!
//! A `Firewall` owns a `Scanner` and a `Vault`. It sends each drop through the scanner's stages,
//! signs what comes out `Cleared` and publishes it; all else goes to quarantine. The key's type is
//! in `signing/`, which is private, so no code outside this folder can hold a key or sign.
//! Commands that only read use `vault::VaultReader`, which has no key at all.

mod backups;
mod cases;
mod certify;
pub mod checks;
mod comparison;
pub mod daemon;
mod lifecycle;
#[cfg(test)]
mod lying_worker_tests;
mod memory;
pub mod monitor;
mod originals;
mod rulings;
mod self_test;
mod signing;
pub mod vault;

use anyhow::Result;

pub use self::backups::Recovery;
pub use self::comparison::{Comparison, Sides};
use self::lifecycle::RecheckScope;
pub use self::lifecycle::{Action, CodedFinding, Incident, Progress, RecheckEvent, RecheckSummary};
use self::memory::Memory;
pub use self::originals::Restored;
#[cfg(any(test, fuzzing))]
pub use self::signing::fuzzing;
pub use self::signing::generate_key_file;
use self::vault::{Layout, Vault};
use crate::scanner::Scanner;
use crate::skill::Escaped;

pub struct Firewall {
    scanner: Scanner,
    vault: Vault,
    memory: Memory,
}

impl Firewall {
    /// Opens the vault for writing, and creates it if it is not there.
    pub fn open(scanner: Scanner, layout: Layout) -> Result<Self> {
        Self::over(Vault::open(layout)?, scanner)
    }

    fn over(vault: Vault, scanner: Scanner) -> Result<Self> {
        let firewall = Self { scanner, vault, memory: Memory::default() };
        firewall.import_packed_originals().map(|()| firewall)
    }

    pub fn open_existing(scanner: Scanner, layout: Layout) -> Result<Self> {
        Self::over(Vault::open_existing(layout)?, scanner)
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
