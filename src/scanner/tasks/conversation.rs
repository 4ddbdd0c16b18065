//! The one loop that receives every worker's messages.

use std::marker::PhantomData;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::sandbox::tasks::NoEvent;
use crate::sandbox::{Job, Message, MessageOf, Task, Worker, WorkerError};
use crate::scanner::Scanner;
use crate::scanner::model::Unavailable;
use crate::skill::{Finding, Rules};

/// A worker that does the task `T`.
pub struct Conversation<T> {
    pub worker: Worker,
    rules: Arc<Rules>,
    task: PhantomData<T>,
}

/// A message that may be acted on.
pub enum Received<T: Task> {
    Event(T::Event),
    Done(T::Output),
}

/// Why a task ended without its output.
pub enum Stop {
    /// The worker refused the skill, failed, or said what it should not. The finding is fatal.
    Finding(Box<Finding>),
    /// A model became unavailable, through no fault of the skill's.
    Model(Unavailable),
}

impl From<Finding> for Stop {
    fn from(finding: Finding) -> Self {
        Self::Finding(Box::new(finding.fatal()))
    }
}

impl From<WorkerError> for Stop {
    fn from(error: WorkerError) -> Self {
        let ran_short = matches!(error, WorkerError::TimedOut(_) | WorkerError::Killed);
        Finding { ran_short, ..Finding::new(rule!("worker.failed")).because(error) }.into()
    }
}

impl Stop {
    /// The worker said something that no honest worker would.
    pub fn invalid(how: impl ToString) -> Self {
        WorkerError::Invalid(how.to_string().into()).into()
    }

    pub fn out_of_turn() -> Self {
        Self::invalid("it sent a message out of turn")
    }

    /// For a task that asks no model.
    pub fn into_finding(self) -> Finding {
        match self {
            Self::Finding(finding) => *finding,
            Self::Model(cause) => Finding::new(rule!("worker.failed")).because(cause).fatal(),
        }
    }
}

impl Scanner {
    /// An error here is the machine's fault, never the skill's.
    pub(in crate::scanner) fn start<T: Task>(&self, rules: &Arc<Rules>) -> Result<Conversation<T>> {
        let job = Job { task: T::KIND, limits: self.limits };
        let worker = self.launcher.start(&job, rules).context("cannot start a worker")?;
        Ok(Conversation { worker, rules: Arc::clone(rules), task: PhantomData })
    }
}

impl<T: Task> Conversation<T> {
    /// Sends the input, and hands each event to `on_event` until the output comes.
    pub fn run(
        mut self,
        input: &T,
        mut on_event: impl FnMut(T::Event, &mut Worker) -> Result<(), Stop>,
    ) -> Result<T::Output, Stop> {
        self.worker.send(input)?;
        loop {
            match self.next()? {
                Received::Event(event) => on_event(event, &mut self.worker)?,
                Received::Done(output) => return Ok(output),
            }
        }
    }

    pub fn next(&mut self) -> Result<Received<T>, Stop> {
        check(self.worker.receive()?, &self.rules)
    }
}

impl<T: Task<Event = NoEvent>> Conversation<T> {
    /// Runs a task that has only an output. The error says why there is none.
    pub fn output(self, input: &T) -> Result<T::Output, Finding> {
        self.run(input, |event, _| match event {}).map_err(Stop::into_finding)
    }
}

/// The checks that hold for a message of any task.
pub fn check<T: Task>(message: MessageOf<T>, rules: &Rules) -> Result<Received<T>, Stop> {
    let finding = match &message {
        Message::Event(event) => T::finding_in(event),
        Message::Refused(finding) => Some(finding),
        _ => None,
    };
    if let Some(unknown) = finding.filter(|it| rules.get(&it.rule).is_none()) {
        return Err(Stop::invalid(format!("there is no rule {}", unknown.rule)));
    }
    match message {
        Message::Event(event) => Ok(Received::Event(event)),
        Message::Done(output) => Ok(Received::Done(output)),
        Message::Refused(finding) => Err(finding.into()),
        Message::Ready | Message::Failed(_) => Err(Stop::out_of_turn()),
    }
}
