//! `state/settings.json`: what the vault is run with. A command that forgot the policy would
//! revoke what it excepts and publish what it denies, and one that forgot the reviewer would
//! release what the jury blocked.

use std::collections::BTreeMap;
use std::path::{self, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::output::text;
use super::settings::{Settings, VaultArgs};
use crate::pipeline::Pipeline;
use crate::skill::{Escaped, Limits, Role};
use crate::vault::{DaemonState, Layout, read_record, write_record};

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Record {
    policy: Option<Escaped>,
    rules: Vec<Escaped>,
    /// Those that are raised.
    limits: BTreeMap<Escaped, usize>,
    /// Each role's model.
    models: BTreeMap<Escaped, Escaped>,
}

impl Record {
    /// Whether `other` lacks something that can stop a skill.
    fn checks_more_than(&self, other: &Self) -> bool {
        let reviews = |role: &&Escaped| role.as_str() != Role::Rebuild.to_string();
        (self.policy.is_some() && other.policy.is_none())
            || self.rules.len() > other.rules.len()
            || self.models.keys().filter(reviews).any(|role| !other.models.contains_key(role))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// `watch`, whose settings are the vault's.
    Daemon,
    /// `certify`, which stands in for a daemon where there is none.
    Intake,
    /// Sends a case through every stage.
    Desk,
    /// Judges what was published, and asks no model.
    Recheck,
}

impl Settings {
    /// For commands that must not take a mistyped path for an empty vault, or make one there.
    pub fn existing_layout(&self, args: &VaultArgs) -> Result<Layout> {
        let layout = self.layout(args)?;
        layout.require().map(|()| layout)
    }

    /// Compares this command's settings with the vault's. Another value is taken to be meant, and
    /// a missing one is not.
    pub fn square_with(&self, layout: &Layout, pipeline: &Pipeline, used: Use) -> Result<()> {
        let (file, ours) = (layout.state().join("settings.json"), self.record(pipeline)?);
        let sets_them = used == Use::Daemon || self.other_settings;
        let theirs = match read_record::<Record>(&file) {
            Err(_) if sets_them => None,
            read => Some(read?.unwrap_or_default()),
        };
        let missing = match &theirs {
            Some(theirs) if !self.other_settings => self.missing(theirs, &ours, used)?,
            _ => Vec::new(),
        };
        if !missing.is_empty() {
            let refuses = match used {
                Use::Daemon => false,
                Use::Intake => theirs.as_ref().is_some_and(|theirs| theirs.checks_more_than(&ours)),
                Use::Desk | Use::Recheck => true,
            };
            let missing = text::list(&missing);
            ensure!(
                !refuses,
                "this vault is run with {missing}; give the same here, or --other-settings"
            );
            tracing::warn!("going on without what this vault was run with: {missing}");
        }
        let is_kept = match used {
            Use::Daemon => true,
            Use::Intake => missing.is_empty() && DaemonState::of(layout)? == DaemonState::Absent,
            Use::Desk | Use::Recheck => false,
        };
        if is_kept && theirs.as_ref() != Some(&ours) { write_record(&file, &ours) } else { Ok(()) }
    }

    fn record(&self, pipeline: &Pipeline) -> Result<Record> {
        let shown = |path: &PathBuf| Escaped::path(&path::absolute(path).unwrap_or(path.clone()));
        let (mut limits, usual) = (by_name(self.limits)?, by_name(Limits::default())?);
        limits.retain(|name, value| Some(&*value) > usual.get(name));
        let models = pipeline.models().clients().iter();
        Ok(Record {
            policy: self.policy_file.as_ref().map(shown),
            rules: self.rule_folders.iter().map(shown).collect(),
            limits,
            models: models.map(|(role, it)| (role.to_string().into(), it.model().into())).collect(),
        })
    }

    fn missing(&self, theirs: &Record, ours: &Record, used: Use) -> Result<Vec<String>> {
        let (limits, usual) = (by_name(self.limits)?, by_name(Limits::default())?);
        let policy = theirs.policy.iter().filter(|_| ours.policy.is_none());
        // In a container, the same folders have other paths.
        let rules = theirs.rules.iter().filter(|_| ours.rules.len() < theirs.rules.len());
        let limits = theirs.limits.iter().filter(|(name, _)| limits.get(name) == usual.get(name));
        let models = theirs.models.iter().filter(|(role, _)| !ours.models.contains_key(role));
        let models = models.filter(|_| used != Use::Recheck);
        Ok((policy.map(|file| format!("--policy {file}")))
            .chain(rules.map(|folder| format!("--rules {folder}")))
            .chain(limits.map(|(name, value)| format!("--limit {name}={value}")))
            .chain(models.map(|(role, model)| format!("{model} as the {role} model")))
            .collect())
    }
}

fn by_name(limits: Limits) -> serde_json::Result<BTreeMap<Escaped, usize>> {
    serde_json::from_value(serde_json::to_value(limits)?)
}
