//! One daemon to a vault. The lock file's time of modification is its next heartbeat's deadline.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};

use super::{Layout, lock_file};

const FILE: &str = "daemon.lock";
/// A health check holds the lock for an instant, and must not be taken for a daemon.
const TRIES: u32 = 10;
const PAUSE: Duration = Duration::from_millis(20);

/// Held until the process ends, however it ends.
pub struct DaemonLock(File);

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DaemonState {
    Absent,
    /// It runs, but has not listed `inbound/` in time.
    Stalled,
    Watching,
}

impl DaemonLock {
    pub fn take(layout: &Layout) -> Result<Self> {
        let file = lock_file(layout, FILE)?;
        for _ in 0..TRIES {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
                Err(TryLockError::Error(error)) => {
                    return Err(error).context("cannot lock the vault");
                }
            }
        }
        bail!("another daemon is already watching this vault")
    }

    pub fn renew(&self, lease: Duration) -> io::Result<()> {
        self.0.set_modified(SystemTime::now() + lease)
    }
}

impl DaemonState {
    pub fn of(layout: &Layout) -> Result<Self> {
        let path = layout.state().join(FILE);
        let file = match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::Absent),
            file => file.with_context(|| format!("cannot open {}", path.display()))?,
        };
        match file.try_lock_shared() {
            Ok(()) => Ok(Self::Absent),
            Err(TryLockError::Error(error)) => Err(error).context("cannot test the daemon's lock"),
            Err(TryLockError::WouldBlock) if file.metadata()?.modified()? > SystemTime::now() => {
                Ok(Self::Watching)
            }
            Err(TryLockError::WouldBlock) => Ok(Self::Stalled),
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Absent => "no daemon is watching this vault",
            Self::Stalled => "the daemon has stopped looking at inbound",
            Self::Watching => "the daemon is watching",
        }
    }
}
