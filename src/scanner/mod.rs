//! Judges skills, and has no key: it can say that rebuilt bytes have passed, but cannot sign them.
//!
//! A `Scanner` hands each skill to a sandboxed worker (`tasks/`), weighs what the worker found
//! (`policy/`), may ask models about it (`review/`, `model/`), and keeps the stages in order
//! (`stages/`). `scan` judges files as they are and ends in a report. `inspect` is the first step
//! towards a `Cleared` skill, which the firewall can sign.

mod batch;
mod discover;
mod drops;
pub mod evaluation;
pub mod exam;
mod found;
pub mod model;
pub mod policy;
mod progress_bar;
pub mod review;
mod rule_examples;
mod slots;
mod stages;
mod tasks;
mod twins;
pub mod verification;

use std::sync::OnceLock;

use anyhow::{Result, bail};

pub use self::batch::{on_all_cores, on_threads, require_paths};
use self::model::Models;
use self::policy::{Policy, PolicySource};
use self::review::Panel;
pub use self::rule_examples::RuleFault;
use self::slots::Slots;
pub use self::stages::{
    ClearanceRecord, Cleared, DropOrigin, Inspected, Inspection, Judged, Published, RecordedOrigin,
    Reviewed, Traits,
};
pub use self::tasks::ViewError;
#[cfg(any(test, fuzzing))]
pub use self::tasks::fuzzing;
use self::twins::Twins;
use crate::sandbox::tasks::TaskKind;
use crate::sandbox::{Job, Launcher};
use crate::skill::{
    Escaped, Finding, Gate, Limits, RebuildLevel, RewordPlan, Rewording, Role, Rules, Scope,
    Snapshot,
};

const HOW_TO_GET_THE_SANDBOX: &str = "The sandbox needs Linux 5.13 or later with landlock in the \
    lsm= boot parameter, and in a container a seccomp profile that allows the landlock calls, as \
    Docker's default does. Or run the vault-skills container on a host or virtual machine with such \
    a kernel";

pub struct Scanner {
    launcher: Launcher,
    sandboxed: bool,
    limits: Limits,
    policy: PolicySource,
    models: Models,
    reword: Option<RewordPlan>,
    /// Set by the exam of the rebuild's model.
    earned_gate: OnceLock<Gate>,
    panel: Option<Panel>,
    twins: Option<Twins>,
    /// For the scans of large skills, whose workers take a hundred megabytes or more.
    large_scans: Slots,
}

/// A drop as it was read, or the reason that it could not be.
pub struct Arrival {
    pub source: Escaped,
    pub snapshot: Result<Snapshot, Finding>,
}

/// What a scan takes for a package, and whether it honours the author's suppressions.
#[derive(Clone, Copy)]
pub struct ScanOptions {
    pub scope: Scope,
    /// The files are the user's own: their suppressions count, and tools' folders are left out.
    pub own: bool,
}

impl ScanOptions {
    /// For files that are someone else's.
    pub fn of(scope: Scope) -> Self {
        Self { scope, own: false }
    }
}

impl Scanner {
    /// With the built-in rules and policy, and no model. Fails if a worker cannot be started.
    pub fn new(sandboxed: bool, limits: Limits) -> Result<Self> {
        let launcher = Launcher::this_program(sandboxed)?;
        match launcher.start(&Job { task: TaskKind::Inspect, limits }, Rules::builtin()) {
            Ok(_worker) => Ok(Self::with_launcher(launcher, sandboxed, limits)),
            Err(error) if sandboxed => {
                bail!("cannot start a sandboxed worker: {error}. {HOW_TO_GET_THE_SANDBOX}")
            }
            Err(error) => Err(error.into()),
        }
    }

    /// One whose workers are a shell script.
    #[cfg(test)]
    pub fn with_scripted_workers(script: &str, limits: Limits) -> Self {
        Self::with_launcher(Launcher::script(script), false, limits)
    }

    fn with_launcher(launcher: Launcher, sandboxed: bool, limits: Limits) -> Self {
        Self {
            launcher,
            sandboxed,
            limits,
            policy: PolicySource::default(),
            models: Models::default(),
            reword: None,
            earned_gate: OnceLock::new(),
            panel: None,
            twins: None,
            large_scans: Slots::new(batch::cores().div_ceil(2)),
        }
    }

    pub fn with_policy(self, policy: PolicySource) -> Self {
        Self { policy, ..self }
    }

    /// For one run of a command: identical skills are inspected once. A daemon does without, since
    /// it would go on holding what was found.
    pub fn for_one_run(self) -> Self {
        Self { twins: Some(Twins::default()), ..self }
    }

    /// With a plan, a model rewords each rebuild. With a panel, models review suspicious skills.
    /// `models` must have a client for each role that those need.
    pub fn with_models(
        self,
        models: Models,
        reword: Option<RewordPlan>,
        panel: Option<Panel>,
    ) -> Self {
        Self { models, reword, panel, ..self }
    }

    /// The rules and policy in force. A skill is judged throughout by those that it began under.
    pub fn policy(&self) -> Policy {
        self.policy.current(self.limits)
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

    pub fn is_sandboxed(&self) -> bool {
        self.sandboxed
    }

    /// The level of a rebuild by this scanner that reworded these sentences.
    fn rebuild_level(&self, sentences: Rewording, gate: Option<Gate>) -> RebuildLevel {
        match (self.reword, self.models.client(Role::Rebuild)) {
            (Some(RewordPlan { strict, .. }), Some(client)) => {
                RebuildLevel::Model { model: client.model().into(), sentences, strict, gate }
            }
            _ => RebuildLevel::Structural,
        }
    }

    /// Whether its settings allow for a rebuild at that level.
    pub fn could_rebuild_at(&self, level: &RebuildLevel) -> bool {
        let &RebuildLevel::Model { sentences, gate, .. } = level else {
            return self.reword.is_none();
        };
        let is_too_free =
            gate == Some(Gate::Meaning) && self.reword.is_some_and(|it| it.gate == Gate::Words);
        !is_too_free && *level == self.rebuild_level(sentences, gate)
    }

    /// Prepares for a batch of so many drops.
    pub fn expect(&self, drops: usize) {
        self.launcher.expect(drops, &self.policy.rules());
    }
}
