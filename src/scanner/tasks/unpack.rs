//! Opening an archive in a worker: a download, or an original that the vault packed.

use std::borrow::Cow;

use anyhow::{Result, anyhow};

use super::Stop;
use crate::sandbox::Task;
use crate::sandbox::tasks::{Choose, Chosen, NoEvent, Restore, Unpack, Wanted};
use crate::scanner::Scanner;
use crate::skill::{Entry, Finding, Limits, Scope, Selection, Snapshot};
use crate::sources::{Failure, Unpacker};

impl Scanner {
    /// Opens downloads in which `scope` says what counts as a package.
    pub fn unpacker(&self, scope: Scope) -> impl Unpacker {
        WorkerUnpacker { scanner: self, scope }
    }

    /// The entries of an original, as they were before the vault packed it.
    pub fn unpack_original(&self, packed: Snapshot) -> Result<Vec<Entry>> {
        self.entries(&Restore { packed }, |refusal| anyhow!(refusal.detail))
    }

    /// The inner error is a worker's refusal of the whole drop.
    pub fn choose(&self, drop: Snapshot, wanted: &[Wanted]) -> Result<Result<Chosen, Finding>> {
        let task = Choose { drop, wanted: wanted.to_vec() };
        let checked = |chosen: Chosen| {
            let units = chosen.units.into_iter().map(|(name, it)| Ok((name, with_safe_paths(it)?)));
            let units = units.collect::<Result<_, Stop>>().map_err(Stop::into_finding)?;
            Ok(Chosen { units, ..chosen })
        };
        Ok(self.start(&self.policy.rules())?.output(&task).and_then(checked))
    }

    fn entries<T: Task<Event = NoEvent, Output = Snapshot>>(
        &self,
        task: &T,
        explain: fn(Finding) -> anyhow::Error,
    ) -> Result<Vec<Entry>> {
        let folder = self.start(&self.policy.rules())?.output(task).map_err(explain)?;
        Ok(with_safe_paths(folder).map_err(|stop| explain(stop.into_finding()))?.entries)
    }
}

struct WorkerUnpacker<'a> {
    scanner: &'a Scanner,
    scope: Scope,
}

impl Unpacker for WorkerUnpacker<'_> {
    fn limits(&self) -> &Limits {
        self.scanner.limits()
    }

    fn unpack(&self, download: &Snapshot, wanted: &Selection) -> Result<Vec<Entry>> {
        let download = Cow::Borrowed(download);
        let task = Unpack { download, wanted: Cow::Borrowed(wanted), scope: self.scope };
        self.scanner.entries(&task, |refusal| Failure::from(refusal).into())
    }
}

/// Files from a worker may go to quarantine as they are, so their paths must be safe to pack.
pub(super) fn with_safe_paths(files: Snapshot) -> Result<Snapshot, Stop> {
    let is_unsafe = |part: &[u8]| matches!(part, b"" | b"." | b"..") || part.contains(&0);
    if files.entries.iter().any(|entry| entry.path.split(|&byte| byte == b'/').any(is_unsafe)) {
        return Err(Stop::invalid("it sent a path that no file can have"));
    }
    Ok(files)
}
