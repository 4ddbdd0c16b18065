//! Opening a drop part by part: each member of a collection, and the files that are in no package.

use anyhow::{Context, Result};

use super::{Arrival, Inspected, Pipeline, Whence};
use crate::sandbox::{Job, Task};
use crate::skill::{Finding, Scope, Snapshot};

/// What one worker inspects.
pub(super) struct Part {
    pub drop: Arrival,
    /// These files lie beside the packages that were asked about, and will be loaded with them.
    /// They are mostly a README and a licence, so they get a report only if something stops them.
    pub is_rest: bool,
    /// Names what was left out of `drop`.
    pub unchecked: Vec<Finding>,
}

impl Part {
    pub fn whole(drop: Arrival) -> Self {
        Self { drop, is_rest: false, unchecked: Vec::new() }
    }
}

impl Pipeline {
    /// For a drop that is known to be one skill.
    pub(super) fn inspect_whole(&self, drop: Arrival, whence: Whence) -> Result<Inspected<'_>> {
        let job = self.job(Task::Inspect { own: false });
        Inspected::new(self, job, drop, whence).context("cannot start a worker")
    }

    pub(super) fn open_each(
        &self,
        first: Part,
        mut whence: Whence,
        own: bool,
        before_splitting: impl Fn(&Snapshot) -> Result<()>,
        mut visit: impl FnMut(Inspected) -> Result<()>,
    ) -> Result<()> {
        let limits = self.limits();
        let mut members_left = limits.drop_files;
        let mut pending = vec![(first, 0)];
        while let Some((Part { drop, is_rest, unchecked }, depth)) = pending.pop() {
            let scope = if is_rest { Scope::Everything } else { self.scope };
            let job = Job { scope, ..self.job(Task::Inspect { own }) };
            let mut inspected =
                Inspected::new(self, job, drop, whence.clone()).context("cannot start a worker")?;
            let (members, rest) = inspected.take_parts();
            if let Some(rest) = rest {
                let drop = Arrival { source: inspected.source().clone(), snapshot: Ok(rest) };
                pending.push((Part { is_rest: true, ..Part::whole(drop) }, depth));
            }

            let is_collection = !members.is_empty();
            if is_collection && depth == limits.archive_depth {
                inspected.add(Finding::limit("archive_depth", depth).fatal());
            } else if members.len() > members_left {
                inspected.add(Finding::limit("drop_files", limits.drop_files).fatal());
            } else if is_collection {
                inspected.original().filter(|_| depth == 0).map(&before_splitting).transpose()?;
                whence.collection = whence.collection.or(inspected.digest());
                members_left -= members.len();
                pending.extend(members.into_iter().rev().map(|member| {
                    let source = format!("{}!/{}", inspected.source(), member.name).into();
                    let drop = Arrival { source, snapshot: Ok(member) };
                    (Part { is_rest, ..Part::whole(drop) }, depth + 1)
                }));
                if unchecked.is_empty() {
                    continue;
                }
            }
            unchecked.into_iter().for_each(|finding| inspected.add(finding));
            if !(is_rest && inspected.passes()) {
                visit(inspected)?;
            }
        }
        Ok(())
    }
}
