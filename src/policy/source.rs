//! The policy in force, and its renewal from the file.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::PolicyFile;
use crate::skill::Catalogue;

#[derive(Default)]
pub struct PolicySource {
    path: Option<PathBuf>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Without what had expired at the last reload.
    file: PolicyFile,
    /// Why the last reload failed.
    fault: Option<String>,
}

impl PolicySource {
    pub fn open(path: &Path) -> Result<Self> {
        let state = State { file: Self::read(path)?.on(Self::today()), fault: None };
        Ok(Self { path: Some(path.to_owned()), state: Mutex::new(state) })
    }

    pub fn read(path: &Path) -> Result<PolicyFile> {
        Self::read_under(path, Catalogue::current())
    }

    /// Fails if a process with these rules could not start under the file as it is now.
    pub fn check_under(&self, rules: &Catalogue) -> Result<()> {
        self.path.iter().try_for_each(|path| Self::read_under(path, rules).map(drop))
    }

    fn read_under(path: &Path, rules: &Catalogue) -> Result<PolicyFile> {
        let read = || {
            let mut file = PolicyFile::parse(&fs::read(path)?, rules)?;
            file.signatures.load(&path.with_file_name("")).context("[signatures]")?;
            anyhow::Ok(file)
        };
        read().with_context(|| format!("cannot use the policy {}", path.display()))
    }

    /// The day that exceptions expire by.
    pub fn today() -> Date {
        Timestamp::now().to_zoned_datetime(TimeZone::UTC).date()
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn fault(&self) -> Option<String> {
        self.state().fault.clone()
    }

    pub fn current(&self) -> PolicyFile {
        self.state().file.on(Self::today())
    }

    /// Whether the policy has changed, by an edit or by an exception's end. A file that cannot be
    /// used leaves the old policy in force, and is an error once for each fault.
    pub fn reload(&self) -> Result<bool> {
        self.reload_on(Self::today())
    }

    pub(super) fn reload_on(&self, today: Date) -> Result<bool> {
        let Some(path) = &self.path else { return Ok(false) };
        let mut state = self.state();
        let read = Self::read(path);
        let fault = read.as_ref().err().map(|error| format!("{error:#}"));
        let told = std::mem::replace(&mut state.fault, fault) == state.fault;
        let file = match read {
            Ok(file) => file.on(today),
            Err(_) if told => state.file.on(today),
            Err(error) => return Err(error),
        };
        Ok(std::mem::replace(&mut state.file, file) != state.file)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
