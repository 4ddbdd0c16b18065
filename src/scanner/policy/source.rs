//! The rules and the policy in force, and their renewal while a daemon runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::{Policy, PolicyFile};
use crate::skill::{Limits, Rules};

pub struct PolicySource {
    path: Option<PathBuf>,
    state: Mutex<State>,
}

struct State {
    rules: Arc<Rules>,
    /// Without what had expired at the last reload.
    file: PolicyFile,
    /// Why the last reload failed.
    fault: Option<String>,
}

impl Default for PolicySource {
    fn default() -> Self {
        Self::without_file(Arc::clone(Rules::builtin()))
    }
}

impl PolicySource {
    pub fn open(path: Option<&Path>, rules: Arc<Rules>) -> Result<Self> {
        let source = Self { path: path.map(Path::to_owned), ..Self::default() };
        source.replace_rules(rules).map(|()| source)
    }

    pub fn without_file(rules: Arc<Rules>) -> Self {
        let state = State { rules, file: PolicyFile::default(), fault: None };
        Self { path: None, state: Mutex::new(state) }
    }

    /// The file as it is written, expired exceptions included. It may name only these rules.
    pub fn read(path: &Path, rules: &Rules) -> Result<PolicyFile> {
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

    /// Why the file, as it is now, is not the policy in force.
    pub fn fault(&self) -> Option<String> {
        self.state().fault.clone()
    }

    pub fn rules(&self) -> Arc<Rules> {
        Arc::clone(&self.state().rules)
    }

    pub fn current(&self, limits: Limits) -> Policy {
        let state = self.state();
        Policy::new(Arc::clone(&state.rules), limits, state.file.on(Self::today()))
    }

    /// Takes up other rules, and in the same step the file as it is now, since it may name them.
    /// If the file cannot be used under those rules, nothing changes.
    pub fn replace_rules(&self, rules: Arc<Rules>) -> Result<()> {
        let mut state = self.state();
        let file = self.path().map(|path| Self::read(path, &rules)).transpose()?;
        *state = State { rules, file: file.unwrap_or_default().on(Self::today()), fault: None };
        Ok(())
    }

    /// Whether the policy has changed, by an edit or by an exception's end. A file that cannot be
    /// used leaves the old policy in force, and is an error once for each fault.
    pub fn reload(&self) -> Result<bool> {
        self.reload_on(Self::today())
    }

    pub(super) fn reload_on(&self, today: Date) -> Result<bool> {
        let Some(path) = &self.path else { return Ok(false) };
        let mut state = self.state();
        let read = Self::read(path, &state.rules);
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
