//! What a worker says while it rebuilds a skill.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::Stop;
use super::relay::Relay;
use crate::sandbox::tasks::{Rebuild, RebuildEvent};
use crate::scanner::Scanner;
use crate::scanner::model::Unavailable;
use crate::skill::{
    CERTIFICATE_FILE, File, Finding, Limits, Removal, Rewording, Role, Rules, SafePath, SkillName,
    Tree, Usage,
};

/// All that a worker said before it finished or failed. A failure is one of the findings.
#[derive(Default)]
pub struct RebuildReply {
    pub findings: Vec<Finding>,
    pub tree: Tree,
    pub not_rebuilt: BTreeSet<SafePath>,
    pub removals: Vec<Removal>,
    pub rewording: Rewording,
    /// The model became unavailable, so the work is unfinished through no fault of the skill's.
    pub unavailable: Option<Unavailable>,
    bytes: usize,
}

impl RebuildReply {
    /// What the skill has `spent` on its review comes out of the same budget.
    pub fn of(
        scanner: &Scanner,
        rules: &Arc<Rules>,
        task: &Rebuild,
        name: &SkillName,
        spent: Usage,
    ) -> Result<Self> {
        let mut reply = Self::default();
        let mut relay = Relay::after(spent);
        let has_model = task.reword.is_some();
        let output = scanner.start(rules)?.run(task, |event, worker| match event {
            RebuildEvent::Ask(questions) if has_model => {
                relay.ask(scanner, |role| role == Role::Rebuild, &questions, worker)
            }
            RebuildEvent::Reword(step) if has_model => relay.step(scanner, name, step, worker),
            event => reply.add(event, scanner.limits()),
        });
        relay.close(name);
        match output {
            Ok(rewording) => reply.rewording = rewording,
            Err(Stop::Finding(finding)) => reply.findings.push(*finding),
            Err(Stop::Model(cause)) => reply.unavailable = Some(cause),
        }
        Ok(reply)
    }

    /// Takes in an event that needs no answer.
    pub(super) fn add(&mut self, event: RebuildEvent, limits: &Limits) -> Result<(), Stop> {
        match event {
            RebuildEvent::Finding(finding) => self.findings.push(finding),
            RebuildEvent::Removal(removal) => self.removals.push(removal),
            RebuildEvent::File { path, file, rebuilt } => self.file(path, file, rebuilt, limits)?,
            RebuildEvent::Ask(_) | RebuildEvent::Reword(_) => return Err(Stop::out_of_turn()),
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
