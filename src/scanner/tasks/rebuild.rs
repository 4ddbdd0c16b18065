//! What a worker says while it rebuilds a skill.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Stop;
use super::relay::Relay;
use super::reword_progress::RewordProgress;
use crate::sandbox::tasks::{Rebuild, RebuildEvent};
use crate::scanner::Scanner;
use crate::scanner::model::Unavailable;
use crate::skill::{
    CERTIFICATE_FILE, File, Finding, Gate, Limits, Removal, Rewording, Role, Rules, SafePath,
    SkillName, Tree, Usage,
};

/// All that a worker said before it finished or failed. A failure is one of the findings.
#[derive(Default)]
pub struct RebuildReply {
    pub findings: Vec<Finding>,
    pub tree: Tree,
    pub not_rebuilt: BTreeSet<SafePath>,
    pub removals: Vec<Removal>,
    pub rewording: Rewording,
    /// Absent at the structural level.
    pub gate: Option<Gate>,
    /// What the skill has spent, in this stage and before it.
    pub spent: Usage,
    /// The model became unavailable, so the work is unfinished through no fault of the skill's.
    pub unavailable: Option<Unavailable>,
    bytes: usize,
}

impl RebuildReply {
    /// What the skill has `spent` on its review comes out of the same budget.
    pub fn of(
        scanner: &Scanner,
        rules: &Arc<Rules>,
        mut task: Rebuild,
        name: &SkillName,
        spent: Usage,
    ) -> Result<Self> {
        let mut reply = Self::default();
        let mut relay = Relay::after(scanner, spent);
        if let Some(plan) = &mut task.reword {
            plan.gate = match scanner.known_gate(plan.gate) {
                Some(gate) => gate,
                None => match scanner.earn_gate(scanner.start(rules)?) {
                    Ok(gate) => gate,
                    Err(stop) => return Ok(reply.stopped(stop)),
                },
            };
        }
        reply.gate = task.reword.map(|plan| plan.gate);
        let time =
            task.reword.and_then(|plan| plan.seconds).map(|it| Duration::from_secs(it.into()));
        let mut progress = RewordProgress::default();
        let has_model = task.reword.is_some();
        let output = scanner.start(rules)?.run(&task, |event, worker| match event {
            RebuildEvent::Ask(questions) if has_model => {
                // The time runs from the first question.
                let deadline = &mut relay.allowance.deadline;
                *deadline = deadline.or(time.map(|time| Instant::now() + time));
                relay.ask(|role| role == Role::Rebuild, &questions, worker)
            }
            RebuildEvent::Progress { done, total } if has_model => {
                progress.show(name, done, total);
                Ok(())
            }
            event => reply.add(event, scanner.limits()),
        });
        drop(progress);
        relay.log(name);
        reply.spent = relay.usage;
        match &output {
            Ok(counts) if counts.came_to_nothing() => {
                let rule = rule!("rebuild.nothing-reworded");
                tracing::warn!(skill = %name, "{counts}; see `doctor --models` [{rule}]");
            }
            Ok(counts) if has_model => tracing::info!(skill = %name, "{counts}"),
            _ => {}
        }
        Ok(match output {
            Ok(rewording) => Self { rewording, ..reply },
            Err(stop) => reply.stopped(stop),
        })
    }

    fn stopped(mut self, stop: Stop) -> Self {
        match stop {
            Stop::Finding(finding) => self.findings.push(*finding),
            Stop::Model(cause) => self.unavailable = Some(cause),
        }
        self
    }

    /// Takes in an event that needs no answer.
    pub(super) fn add(&mut self, event: RebuildEvent, limits: &Limits) -> Result<(), Stop> {
        match event {
            RebuildEvent::Finding(finding) => self.findings.push(finding),
            RebuildEvent::Removal(removal) => self.removals.push(removal),
            RebuildEvent::File { path, file, rebuilt } => self.file(path, file, rebuilt, limits)?,
            RebuildEvent::Ask(_) | RebuildEvent::Progress { .. } => return Err(Stop::out_of_turn()),
        }
        Ok(())
    }

    fn file(
        &mut self,
        path: SafePath,
        file: File,
        rebuilt: bool,
        limits: &Limits,
    ) -> Result<(), Stop> {
        if path.folded().split('/').any(|part| part == CERTIFICATE_FILE) {
            return Err(Stop::invalid("it wrote a certificate of its own"));
        }
        self.bytes += file.bytes.len();
        if self.bytes > limits.skill_bytes {
            return Err(Finding::limit("skill_bytes", limits.skill_bytes).into());
        }
        if self.tree.files().len() == limits.skill_files {
            return Err(Finding::limit("skill_files", limits.skill_files).into());
        }
        if !rebuilt {
            self.not_rebuilt.insert(path.clone());
        }
        self.tree.insert(path, file).map_err(Stop::invalid)
    }
}
