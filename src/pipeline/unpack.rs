//! Opening a download in a worker.

use anyhow::{Context, Result};

use super::Pipeline;
use super::reply::Reply;
use crate::skill::{Entry, Finding, Limits, Selection, Snapshot};
use crate::sources::Unpacker;

impl Unpacker for Pipeline {
    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn unpack(
        &self,
        download: &Snapshot,
        wanted: &Selection,
    ) -> Result<Result<Vec<Entry>, Finding>> {
        let mut reply =
            Reply::unpacking(self, wanted, download).context("cannot start a worker")?;
        let silent = || Finding::new("worker.failed").because("it unpacked nothing");
        let folder = reply.members.pop().ok_or_else(|| reply.findings.pop().unwrap_or_else(silent));
        Ok(folder.map(|folder| folder.entries))
    }
}
