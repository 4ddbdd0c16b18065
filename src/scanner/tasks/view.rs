//! Showing a person a skill's text, a diff or an intent. A worker does all the reading.

use std::borrow::Cow;

use serde_json::Value;

use crate::sandbox::Task;
use crate::sandbox::tasks::{NoEvent, ShowDiff, ShowIntent, ShowText, Unredacted};
use crate::scanner::Scanner;
use crate::scanner::policy::Secrets;
use crate::skill::{FileView, Finding, LineText, Snapshot};

#[derive(Debug, thiserror::Error)]
pub enum ViewError {
    /// The skill could not be opened.
    #[error("{} [{}]", .0.detail, .0.rule)]
    Refused(Box<Finding>),
    #[error(transparent)]
    Machine(#[from] anyhow::Error),
}

impl From<Finding> for ViewError {
    fn from(finding: Finding) -> Self {
        Self::Refused(Box::new(finding))
    }
}

impl Scanner {
    /// Every file of one skill, in one hunk each, with the line numbers that findings use.
    pub fn text(&self, skill: &Snapshot) -> Result<Vec<FileView>, ViewError> {
        self.show(&ShowText { skill: Cow::Borrowed(skill) }).map(conceal_in_files)
    }

    /// The files that differ, with `context` lines around each change; `usize::MAX` gives them
    /// whole.
    pub fn diff(
        &self,
        before: &Snapshot,
        after: &Snapshot,
        context: usize,
    ) -> Result<Vec<FileView>, ViewError> {
        let task = ShowDiff { before: Cow::Borrowed(before), after: Cow::Borrowed(after), context };
        self.show(&task).map(conceal_in_files)
    }

    /// What the rebuild keeps of a skill, before any rewording. Its strings are not escaped.
    pub fn intent(&self, skill: &Snapshot) -> Result<Value, ViewError> {
        let (json, secrets) = self.show(&ShowIntent { skill: Cow::Borrowed(skill) })?;
        let mut intent = serde_json::from_str(&json).map_err(|cause| {
            let cause = format!("the intent cannot be shown: {cause}");
            Finding::new(rule!("worker.failed")).because(cause)
        })?;
        conceal_in_json(&mut intent, &secrets);
        Ok(intent)
    }

    fn show<C, T: Task<Event = NoEvent, Output = Unredacted<C>>>(
        &self,
        task: &T,
    ) -> Result<(C, Secrets), ViewError> {
        let shown = self.start(&self.policy.rules())?.output(task)?;
        let mut secrets = Secrets::default();
        shown.secrets.iter().for_each(|secret| secrets.add(secret));
        Ok((shown.content, secrets))
    }
}

fn conceal_in_files((mut files, secrets): (Vec<FileView>, Secrets)) -> Vec<FileView> {
    for line in files.iter_mut().flat_map(|file| &mut file.hunks).flatten() {
        line.text = LineText::new(&secrets.conceal(line.text.as_str()));
    }
    for note in files.iter_mut().filter_map(|file| file.note.as_mut()) {
        *note = secrets.conceal(note.as_str()).into();
    }
    files
}

fn conceal_in_json(value: &mut Value, secrets: &Secrets) {
    match value {
        Value::String(text) => *text = secrets.conceal(text),
        Value::Array(items) => items.iter_mut().for_each(|item| conceal_in_json(item, secrets)),
        Value::Object(entries) => {
            for (key, mut item) in std::mem::take(entries) {
                conceal_in_json(&mut item, secrets);
                entries.insert(secrets.conceal(&key), item);
            }
        }
        _ => {}
    }
}
