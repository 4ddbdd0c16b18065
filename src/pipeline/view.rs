//! Showing a person a skill's text, a diff or an intent. A worker does all the reading.

use anyhow::{Context, Result};
use serde_json::Value;

use super::Pipeline;
use crate::policy::Secrets;
use crate::sandbox::{Event, Task, WorkerError};
use crate::skill::{FileView, Finding, LineText, Snapshot};

/// What was asked for, or why the skill could not be opened.
pub type Shown<T> = Result<T, Finding>;

#[derive(Default)]
struct Reply {
    secrets: Secrets,
    files: Vec<FileView>,
    intent: Option<Value>,
}

impl Pipeline {
    /// Every file of one skill, in one hunk each, with the line numbers that findings use.
    pub fn text(&self, skill: &Snapshot) -> Result<Shown<Vec<FileView>>> {
        Ok(self.show(Task::Text, &[skill])?.map(Reply::into_files))
    }

    /// The files that differ, with `context` lines around each change; `usize::MAX` gives them
    /// whole. Encodings and line ends are not compared.
    pub fn diff(
        &self,
        before: &Snapshot,
        after: &Snapshot,
        context: usize,
    ) -> Result<Shown<Vec<FileView>>> {
        Ok(self.show(Task::Diff { context }, &[before, after])?.map(Reply::into_files))
    }

    /// What the rebuild keeps of a skill, before any rewording. Its strings are not escaped.
    pub fn intent(&self, skill: &Snapshot) -> Result<Shown<Value>> {
        Ok(self.show(Task::Intent, &[skill])?.and_then(|reply| {
            let mut intent = reply.intent.ok_or_else(|| failed("it sent no intent"))?;
            conceal(&mut intent, &reply.secrets);
            Ok(intent)
        }))
    }

    fn show(&self, task: Task, skills: &[&Snapshot]) -> Result<Shown<Reply>> {
        let job = self.job(task);
        let mut worker = self.launcher.start(&job).context("cannot start a worker")?;
        let mut converse = || {
            skills.iter().try_for_each(|skill| worker.send(skill)).map_err(failed)?;
            let mut reply = Reply::default();
            while let Some(event) = worker.receive().map_err(failed)? {
                match (event, task) {
                    (Event::Secret(secret), _) => reply.secrets.add(&secret),
                    (Event::Finding(refusal), _) => return Err(refusal),
                    (Event::View(file), Task::Text | Task::Diff { .. }) => reply.files.push(file),
                    (Event::Intent(json), Task::Intent) => {
                        let unread = |cause| failed(format!("the intent cannot be shown: {cause}"));
                        reply.intent = Some(serde_json::from_str(&json).map_err(unread)?);
                    }
                    _ => return Err(failed(WorkerError::Lied("it spoke out of turn".into()))),
                }
            }
            Ok(reply)
        };
        Ok(converse())
    }
}

impl Reply {
    fn into_files(mut self) -> Vec<FileView> {
        for line in self.files.iter_mut().flat_map(|file| &mut file.hunks).flatten() {
            line.text = LineText::new(&self.secrets.conceal(line.text.as_str()));
        }
        self.files
    }
}

fn conceal(value: &mut Value, secrets: &Secrets) {
    match value {
        Value::String(text) => *text = secrets.conceal(text),
        Value::Array(items) => items.iter_mut().for_each(|item| conceal(item, secrets)),
        Value::Object(entries) => {
            for (key, mut item) in std::mem::take(entries) {
                conceal(&mut item, secrets);
                entries.insert(secrets.conceal(&key), item);
            }
        }
        _ => {}
    }
}

fn failed(cause: impl ToString) -> Finding {
    Finding::new("worker.failed").because(cause)
}
