//! The order of the stages, and the only caller of signing.

mod audit;
mod certify;
mod discover;
mod lifecycle;
mod meter;
mod relay;
mod reply;
mod restore;
mod review;
mod stages;
mod view;

use anyhow::{Context, Result};

pub use self::audit::{Audit, Audited, audit, audit_volume};
pub use self::certify::Progress;
pub use self::discover::{Found, discover};
pub use self::lifecycle::{Action, Incident, Standing, Which};
use self::reply::Reply;
#[cfg(any(test, fuzzing))]
pub use self::reply::fuzzing;
pub use self::restore::Restored;
use self::stages::Whence;
pub use self::stages::{Cleared, Inspected};
use crate::model::Models;
use crate::policy::{Policy, PolicySource};
use crate::review::Panel;
use crate::sandbox::{Job, Launcher, Task};
use crate::skill::{
    Entry, Escaped, Finding, Limits, Node, Origin, RewordPlan, Scope, Selection, SkillName,
    Snapshot,
};

pub struct Pipeline {
    launcher: Launcher,
    sandboxed: bool,
    limits: Limits,
    scope: Scope,
    policy: PolicySource,
    models: Models,
    reword: Option<RewordPlan>,
    panel: Option<Panel>,
}

/// A drop as it was read, or the reason that it could not be.
pub struct Arrival {
    pub source: Escaped,
    pub snapshot: Result<Snapshot, Finding>,
}

impl Pipeline {
    /// Fails if a worker cannot be started as asked.
    pub fn new(sandboxed: bool, limits: Limits, models: Option<Models>) -> Result<Self> {
        let launcher = Launcher::this_program(sandboxed)?;
        let scope = Scope::Skills;
        launcher.start(&Job { task: Task::Inspect { own: false }, limits, scope })?;
        Ok(Self {
            launcher,
            sandboxed,
            limits,
            scope,
            policy: PolicySource::default(),
            models: models.unwrap_or_default(),
            reword: None,
            panel: None,
        })
    }

    pub fn with_policy(self, policy: PolicySource) -> Self {
        Self { policy, ..self }
    }

    /// A pipeline that opens more than skills can only report.
    pub fn with_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    pub fn scope(&self) -> Scope {
        self.scope
    }

    fn job(&self, task: Task) -> Job {
        Job { task, limits: self.limits, scope: self.scope }
    }

    /// The policy in force. A skill is judged throughout by the one that it began under.
    pub fn policy(&self) -> Policy {
        Policy::new(self.limits, self.policy.current())
    }

    /// Whether the policy has changed. After an error the old one is still in force.
    pub fn reload_policy(&self) -> Result<bool> {
        self.policy.reload()
    }

    pub fn policy_source(&self) -> &PolicySource {
        &self.policy
    }

    pub fn models(&self) -> &Models {
        &self.models
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Prepares for a batch of so many drops.
    pub fn expect(&self, drops: usize) {
        self.launcher.expect(drops);
    }

    /// Inspects each skill of a drop in a worker of its own. `visit` is called at least once.
    pub fn inspect(
        &self,
        drop: Arrival,
        own: bool,
        visit: impl FnMut(Inspected) -> Result<()>,
    ) -> Result<()> {
        self.open_each(drop, Whence::from(Origin::Local), own, |_| Ok(()), visit)
    }

    /// The same, for a drop that was not put there by hand.
    pub fn inspect_from(
        &self,
        origin: Origin,
        drop: Arrival,
        visit: impl FnMut(Inspected) -> Result<()>,
    ) -> Result<()> {
        self.open_each(drop, Whence::from(origin), false, |_| Ok(()), visit)
    }

    /// Has a worker take the `wanted` files out of a download, as a folder called after `name`.
    pub fn unpack(
        &self,
        name: &str,
        archive: Vec<u8>,
        wanted: &Selection,
    ) -> Result<Result<Snapshot, Finding>> {
        let name = Escaped::new(SkillName::slug(name).as_ref().map_or("skill", SkillName::as_str));
        let node = Node::File { bytes: archive, executable: false };
        let entries = vec![Entry { path: name.as_str().into(), node }];
        let download = Snapshot { name, is_folder: false, entries };
        let mut reply =
            Reply::unpacking(self, wanted, &download).context("cannot start a worker")?;
        let silent = || Finding::new("worker.failed").because("it unpacked nothing");
        let folder = reply.members.pop().ok_or_else(|| reply.findings.pop().unwrap_or_else(silent));
        // The name becomes a file name, so it is not the worker's to choose.
        Ok(folder.map(|folder| Snapshot { entries: folder.entries, is_folder: true, ..download }))
    }

    fn open_each(
        &self,
        drop: Arrival,
        mut whence: Whence,
        own: bool,
        before_splitting: impl Fn(&Snapshot) -> Result<()>,
        mut visit: impl FnMut(Inspected) -> Result<()>,
    ) -> Result<()> {
        let limits = self.limits();
        let mut members_left = limits.drop_files;
        let mut pending = vec![(drop, 0)];
        while let Some((Arrival { source, snapshot }, depth)) = pending.pop() {
            let (mut inspected, members) =
                Inspected::new(self, source, snapshot, whence.clone(), own)
                    .context("cannot start a worker")?;
            if members.is_empty() {
                visit(inspected)?;
            } else if depth == limits.archive_depth {
                inspected.add(Finding::limit("archive_depth", depth).fatal());
                visit(inspected)?;
            } else if members.len() > members_left {
                inspected.add(Finding::limit("drop_files", limits.drop_files).fatal());
                visit(inspected)?;
            } else {
                inspected.original().filter(|_| depth == 0).map(&before_splitting).transpose()?;
                whence.collection = whence.collection.or(inspected.digest());
                members_left -= members.len();
                pending.extend(members.into_iter().rev().map(|member| {
                    let source = format!("{}!/{}", inspected.source(), member.name).into();
                    (Arrival { source, snapshot: Ok(member) }, depth + 1)
                }));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
