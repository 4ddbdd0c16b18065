//! The order of the stages, and the only caller of signing.

mod audit;
mod certify;
mod discover;
mod found;
mod lifecycle;
mod meter;
mod parts;
mod relay;
mod reply;
mod restore;
mod review;
mod stages;
mod trial;
mod unpack;
mod view;

use anyhow::{Result, bail};

pub use self::audit::{Audit, Audited, audit, audit_volume};
pub use self::certify::Progress;
pub use self::found::Found;
pub use self::lifecycle::{Action, Incident, Standing, Which};
use self::parts::Part;
#[cfg(any(test, fuzzing))]
pub use self::reply::fuzzing;
pub use self::restore::Restored;
use self::stages::Whence;
pub use self::stages::{Cleared, Inspected};
use crate::model::Models;
use crate::policy::{Policy, PolicySource};
use crate::review::Panel;
use crate::sandbox::{Job, Launcher, Task};
use crate::skill::{Delivery, Escaped, Finding, Limits, Origin, RewordPlan, Scope, Snapshot};

const HOW_TO_GET_THE_SANDBOX: &str = "The sandbox needs Linux 5.13 or later with landlock in the \
    lsm= boot parameter, and in a container a seccomp profile that allows the landlock calls, as \
    Docker's default does. Or run the vault-skills container on a host or virtual machine with such \
    a kernel";

pub struct Pipeline {
    launcher: Launcher,
    sandboxed: bool,
    limits: Limits,
    scope: Scope,
    delivery: Delivery,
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
    pub fn new(sandboxed: bool, limits: Limits) -> Result<Self> {
        let launcher = Launcher::this_program(sandboxed)?;
        let (scope, delivery) = (Scope::Skills, Delivery::Rebuilt);
        match launcher.start(&Job { task: Task::Inspect { own: false }, limits, scope, delivery }) {
            Ok(_worker) => {}
            Err(error) if sandboxed => {
                bail!("cannot start a sandboxed worker: {error}. {HOW_TO_GET_THE_SANDBOX}")
            }
            Err(error) => return Err(error.into()),
        }
        Ok(Self {
            launcher,
            sandboxed,
            limits,
            scope,
            delivery,
            policy: PolicySource::default(),
            models: Models::default(),
            reword: None,
            panel: None,
        })
    }

    pub fn with_policy(self, policy: PolicySource) -> Self {
        Self { policy, ..self }
    }

    /// For a verdict on files that the agent will load as they are. It can only report.
    pub fn scanning(self, scope: Scope) -> Self {
        Self { scope, delivery: Delivery::AsIs, ..self }
    }

    fn job(&self, task: Task) -> Job {
        Job { task, limits: self.limits, scope: self.scope, delivery: self.delivery }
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
    pub fn inspect(&self, drop: Arrival, visit: impl FnMut(Inspected) -> Result<()>) -> Result<()> {
        self.inspect_from(Origin::Local, drop, visit)
    }

    /// The same, for a drop that was not put there by hand.
    pub fn inspect_from(
        &self,
        origin: Origin,
        drop: Arrival,
        visit: impl FnMut(Inspected) -> Result<()>,
    ) -> Result<()> {
        self.open_each(Part::whole(drop), Whence::from(origin), false, |_| Ok(()), visit)
    }
}

#[cfg(test)]
mod tests;
