//! One conversation with a worker, whose every word is read as if the skill's author wrote it.

#[cfg(any(test, fuzzing))]
pub mod fuzzing;

use std::collections::BTreeSet;
use std::io;

use serde::Serialize;

use super::Pipeline;
use super::lifecycle::Traits;
use super::relay::Relay;
use crate::model::Unavailable;
use crate::policy::Secrets;
use crate::sandbox::{Brief, Event, Job, Task, Worker, WorkerError};
use crate::skill::{
    CERTIFICATE_FILE, Capability, Catalogue, Digest, Escaped, File, FileLines, Finding, Limits,
    PackageInfo, Removal, Rewording, Role, SafePath, Scope, Selection, Severity, Signals,
    SkillName, Snapshot, Tree, Usage,
};

#[derive(Clone, Debug)]
pub struct Identity {
    pub name: SkillName,
    /// Of the skill's files, leaving out its `.trust` pin.
    pub content_digest: Digest,
    /// The digest that the pin claims.
    pub pin: Option<Escaped>,
}

/// All that a worker said before it finished or failed. A failure is one of the findings.
#[derive(Default)]
pub struct Reply {
    pub identity: Option<Identity>,
    pub package: Option<PackageInfo>,
    pub members: Vec<Snapshot>,
    pub rest: Option<Snapshot>,
    pub findings: Vec<Finding>,
    pub secrets: Secrets,
    pub capabilities: BTreeSet<Capability>,
    pub traits: Traits,
    pub lines: Vec<FileLines>,
    pub signals: Option<Signals>,
    pub tree: Tree,
    pub not_rebuilt: BTreeSet<SafePath>,
    pub removals: Vec<Removal>,
    pub rewording: Option<Rewording>,
    /// The model went away, so the work is unfinished through no fault of the skill's.
    pub unavailable: Option<Unavailable>,
    relay: Relay,
    bytes: usize,
}

/// Why a conversation was cut off.
pub enum Stop {
    Finding(Box<Finding>),
    Model(Unavailable),
}

impl From<Finding> for Stop {
    fn from(finding: Finding) -> Self {
        Self::Finding(Box::new(finding))
    }
}

impl From<WorkerError> for Stop {
    fn from(error: WorkerError) -> Self {
        Finding::new("worker.failed").because(error).into()
    }
}

pub fn lied(how: impl ToString) -> Stop {
    WorkerError::Lied(how.to_string().into()).into()
}

impl Reply {
    pub fn of(pipeline: &Pipeline, task: Task, skill: &Snapshot) -> io::Result<Self> {
        Self::briefed(pipeline, pipeline.job(task), &Brief::default(), skill)
    }

    pub fn briefed(
        pipeline: &Pipeline,
        job: Job,
        brief: &Brief,
        skill: &Snapshot,
    ) -> io::Result<Self> {
        let heeds_it = matches!(job.task, Task::Inspect { .. } | Task::Rebuild { .. });
        Self::after(pipeline, job, heeds_it.then_some(brief), skill, Usage::default())
    }

    /// What the skill has `spent` on its review comes out of the same budget.
    pub fn rebuilding(
        pipeline: &Pipeline,
        brief: &Brief,
        skill: &Snapshot,
        spent: Usage,
    ) -> io::Result<Self> {
        let job = pipeline.job(Task::Rebuild { reword: pipeline.reword });
        Self::after(pipeline, job, Some(brief), skill, spent)
    }

    pub fn unpacking(
        pipeline: &Pipeline,
        wanted: &Selection,
        download: &Snapshot,
    ) -> io::Result<Self> {
        Self::after(pipeline, pipeline.job(Task::Unpack), Some(wanted), download, Usage::default())
    }

    fn after(
        pipeline: &Pipeline,
        job: Job,
        preface: Option<&impl Serialize>,
        skill: &Snapshot,
        spent: Usage,
    ) -> io::Result<Self> {
        let mut worker = pipeline.launcher.start(&job)?;
        let mut reply = Self { relay: Relay::after(spent), ..Self::default() };
        let told = preface.map_or(Ok(()), |preface| worker.send(preface)).map_err(Stop::from);
        if let Err(stop) = told.and_then(|()| reply.converse(pipeline, &job, skill, worker)) {
            // Part of a collection is not a collection.
            reply.members.clear();
            match stop {
                Stop::Finding(finding) => reply.findings.push(finding.fatal()),
                Stop::Model(cause) => reply.unavailable = Some(cause),
            }
        }
        reply.identity.iter().for_each(|identity| reply.relay.close(&identity.name));
        Ok(reply)
    }

    fn converse(
        &mut self,
        pipeline: &Pipeline,
        job: &Job,
        skill: &Snapshot,
        mut worker: Worker,
    ) -> Result<(), Stop> {
        worker.send(skill)?;
        while let Some(event) = worker.receive()? {
            match (event, job.task, &self.identity) {
                (Event::Ask(questions), Task::Rebuild { reword: Some(_) }, Some(_)) => {
                    let may_ask = |role| role == Role::Rebuild;
                    self.relay.ask(pipeline, may_ask, &questions, &mut worker)?;
                }
                (Event::Reword(step), Task::Rebuild { reword: Some(_) }, Some(identity)) => {
                    self.relay.step(pipeline, &identity.name, step, &mut worker)?;
                }
                (event, ..) => self.hear(event, job)?,
            }
        }
        self.conclude()
    }

    /// Takes in an event that needs no answer.
    fn hear(&mut self, event: Event, job: &Job) -> Result<(), Stop> {
        let Job { task, scope, ref limits, .. } = *job;
        let opened = self.identity.is_some();
        let collection = !self.members.is_empty();
        match (event, task) {
            (Event::Finding(finding), _) if !collection => self.finding(finding)?,
            (Event::Member(member), Task::Inspect { .. } | Task::Unpack | Task::Restore)
                if !opened && self.findings.is_empty() =>
            {
                self.members.push(with_fit_paths(member)?);
            }
            (Event::Rest(rest), _) if job.wants_the_rest() && self.rest.is_none() => {
                self.rest = Some(with_fit_paths(rest)?);
            }
            (Event::Opened { name, content_digest, pin }, _) if !opened && !collection => {
                self.identity = Some(Identity { name, content_digest, pin });
            }
            (Event::Package(info), _) if opened && scope != Scope::Skills => {
                self.package = Some(info);
            }
            (Event::Capability(claimed), Task::Inspect { .. }) if opened => {
                self.capabilities.insert(Capability::new(claimed.kind, claimed.value()));
            }
            (Event::Secret(secret), Task::Inspect { .. }) if opened => self.secrets.add(&secret),
            (Event::Upload(host), Task::Inspect { .. }) if opened => {
                self.traits.uploads.insert(host);
            }
            (Event::NestedName(name), Task::Inspect { .. }) if opened => {
                self.traits.nested_names.insert(name);
            }
            (Event::Lines(lines), Task::Inspect { .. }) if opened => self.lines.push(lines),
            (Event::Signals(signals), Task::Inspect { .. }) if opened && self.signals.is_none() => {
                self.signals = Some(signals.bounded());
            }
            (Event::File { path, file, rebuilt }, Task::Rebuild { .. }) if opened => {
                self.file(path, file, rebuilt, limits)?;
            }
            (Event::Removal(removal), Task::Rebuild { .. }) if opened => {
                self.removals.push(removal)
            }
            (Event::Reworded(counts), Task::Rebuild { reword: Some(_) }) => {
                self.rewording = Some(counts)
            }
            _ => return Err(lied("it sent a message out of turn")),
        }
        Ok(())
    }

    fn conclude(&mut self) -> Result<(), Stop> {
        if self.identity.is_none() && self.members.is_empty() {
            let refusal = self.findings.iter_mut().find(|it| it.severity() >= Severity::High);
            refusal.ok_or_else(|| lied("it neither opened the skill nor refused it"))?.fatal = true;
        }
        Ok(())
    }

    fn finding(&mut self, finding: Finding) -> Result<(), Stop> {
        if Catalogue::current().get(&finding.rule).is_none() {
            return Err(lied(format!("there is no rule {}", finding.rule)));
        }
        self.findings.push(finding);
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
            return Err(lied("it wrote a certificate of its own"));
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
        self.tree.insert(path, file).map_err(lied)
    }
}

/// A member may go to quarantine as it is, so its paths must be fit to pack.
fn with_fit_paths(member: Snapshot) -> Result<Snapshot, Stop> {
    let unfit = |part: &[u8]| matches!(part, b"" | b"." | b"..") || part.contains(&0);
    if member.entries.iter().any(|entry| entry.path.split(|&byte| byte == b'/').any(unfit)) {
        return Err(lied("a member of the collection has a path that no file can have"));
    }
    Ok(member)
}
