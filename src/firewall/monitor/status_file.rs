//! `state/daemon.json`: what only the daemon knows, left where other processes can read it.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::firewall::daemon::{Load, Trouble};
use crate::firewall::vault::{Layout, read_record};
use crate::scanner::Scanner;
use crate::scanner::policy::PolicySource;
use crate::skill::{Digest, Escaped, Limits, Usage};

const VERSION: u32 = 1;
/// With an unchanged load, how long a flood of events goes without a new status.
const FRESH_FOR: Duration = Duration::from_secs(1);
/// The load changes several times for each drop. A busy daemon calls again a little after this.
const FRESH_IN_A_BURST: Duration = Duration::from_millis(100);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct DaemonStatus {
    pub release: Escaped,
    pub started: Timestamp,
    pub load: Load,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub troubles: Vec<Trouble>,
    pub policy: PolicyInForce,
    /// By role.
    pub models: BTreeMap<Escaped, ModelUse>,
    pub has_webhook: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PolicyInForce {
    /// `None` for the built-in one.
    pub file: Option<Escaped>,
    /// As certificates name it.
    pub digest: Digest,
    /// Why the file, as it is now, was not loaded.
    pub refused: Option<Escaped>,
}

/// Since the daemon started.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelUse {
    pub model: Escaped,
    #[serde(flatten)]
    pub usage: Usage,
}

impl DaemonStatus {
    /// It outlives its daemon, so it means something only while the daemon's lock is held.
    pub fn read(layout: &Layout) -> Result<Option<Self>> {
        read_record(&path(layout))
    }
}

impl PolicyInForce {
    pub fn of(source: &PolicySource, limits: Limits) -> Result<Self> {
        Ok(Self {
            file: source.path().map(Escaped::path),
            digest: source.current(limits).digest()?,
            refused: source.fault().map(Into::into),
        })
    }
}

fn path(layout: &Layout) -> PathBuf {
    layout.state().join("daemon.json")
}

/// The daemon's side.
pub struct StatusFile {
    path: PathBuf,
    started: Timestamp,
    has_webhook: bool,
    written: Option<(Instant, DaemonStatus)>,
}

impl StatusFile {
    pub(super) fn new(layout: &Layout, has_webhook: bool) -> Self {
        // An earlier daemon's status must not be taken for this one's. If it stays, `update` says why.
        let _ = fs::remove_file(path(layout));
        Self { path: path(layout), started: Timestamp::now(), has_webhook, written: None }
    }

    /// Writes only if something has changed, and never fails the daemon.
    pub fn update(&mut self, scanner: &Scanner, load: Load, troubles: Vec<Trouble>) {
        let fresh = |(time, last): &(Instant, DaemonStatus)| {
            let is_still_busy = last.load.running > 0 && load.running > 0;
            let is_alike =
                last.load == load || (is_still_busy && time.elapsed() < FRESH_IN_A_BURST);
            is_alike && last.troubles == troubles && time.elapsed() < FRESH_FOR
        };
        if !self.written.as_ref().is_some_and(fresh)
            && let Err(error) = self.write(scanner, load, troubles)
        {
            tracing::warn!("`status` will be out of date: {}", super::shown(&error));
        }
    }

    fn write(&mut self, scanner: &Scanner, load: Load, troubles: Vec<Trouble>) -> Result<()> {
        let totals = BTreeMap::from_iter(scanner.models().totals());
        let models = scanner.models().clients().iter().map(|(role, client)| {
            let usage = totals.get(role).copied().unwrap_or_default();
            (role.to_string().into(), ModelUse { model: client.model().into(), usage })
        });
        let status = DaemonStatus {
            release: env!("CARGO_PKG_VERSION").into(),
            started: self.started,
            load,
            troubles,
            policy: PolicyInForce::of(scanner.policy_source(), *scanner.limits())?,
            models: models.collect(),
            has_webhook: self.has_webhook,
        };
        let before = self.written.replace((Instant::now(), status.clone()));
        if before.is_none_or(|(_, before)| before != status) {
            // Not synced: it is of no use after a crash, and the queue must not wait for a disk.
            let mut json = serde_json::to_value(status)?;
            let draft = self.path.with_extension("new");
            json["version"] = VERSION.into();
            fs::write(&draft, json.to_string())?;
            fs::rename(&draft, &self.path)?;
        }
        Ok(())
    }
}
