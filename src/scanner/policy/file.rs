//! The operator's policy file.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::exception::Exception;
use super::lists::{Lists, NamePattern, OriginPattern, Pattern};
use super::signatures::Signatures;
use crate::skill::{
    Capability, CapabilityKind, Finding, HostPattern, Origin, Rule, Rules, SafePath, Severity,
    Stage, Standings, saved_text,
};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolicyFile {
    #[serde(skip_serializing)]
    version: Option<u32>,
    /// Where a well-known service's key may go, such as a self-hosted GitLab.
    pub own_hosts: Vec<HostPattern>,
    /// Left out when empty, so that a policy without it keeps its digest.
    #[serde(skip_serializing_if = "Standings::is_empty")]
    pub standing: Standings,
    pub severity: BTreeMap<String, Severity>,
    #[serde(rename = "exception")]
    pub exceptions: Vec<Exception>,
    hosts: Lists<HostPattern>,
    programs: Lists<NamePattern>,
    variables: Lists<NamePattern>,
    sensitive_paths: Lists<NamePattern>,
    tools: Lists<NamePattern>,
    self_running: Lists<NamePattern>,
    #[serde(skip_serializing_if = "Lists::is_open")]
    acts: Lists<NamePattern>,
    origins: Lists<OriginPattern>,
    rebuild: Rebuild,
    pub signatures: Signatures,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Rebuild {
    level: Level,
    allow_not_rebuilt: bool,
}

impl Default for Rebuild {
    fn default() -> Self {
        Self { level: Level::Structural, allow_not_rebuilt: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Structural,
    Model,
}

impl PolicyFile {
    pub fn parse(bytes: &[u8], rules: &Rules) -> Result<Self> {
        let mut file: Self = saved_text::read_toml(bytes)?;
        // Otherwise a file that an editor has just emptied would be a policy that forbids nothing.
        let version = file.version.take().context("it must begin with version = 1")?;
        ensure!(version == VERSION, "this release reads only version {VERSION}");

        for (id, &severity) in &file.severity {
            let rule = rule(rules, id).context("[severity]")?;
            let allowed = severity >= rule.severity || can_be_eased(rule);
            ensure!(allowed, "[severity]: {id} cannot be lowered, since {NOT_CHECKED}");
        }
        for (number, exception) in (1..).zip(&file.exceptions) {
            exception.check(rules).with_context(|| format!("exception {number}"))?;
        }
        Ok(file)
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Without the exceptions that have expired by `today`.
    pub fn on(&self, today: Date) -> Self {
        let mut file = self.clone();
        file.exceptions.retain(|exception| !exception.has_expired(today));
        file
    }

    pub fn check_origin(&self, origin: &Origin) -> Option<Finding> {
        let address = origin.address();
        let rule = if self.origins.denies(&address) {
            rule!("policy.origin-denied")
        } else if self.origins.allows(&address) {
            return None;
        } else {
            rule!("policy.origin-not-allowed")
        };
        Some(Finding::new(rule).because(address))
    }

    pub fn check_capability(&self, capability: &Capability) -> Option<Finding> {
        match capability.kind {
            CapabilityKind::Host => check(&self.hosts, capability),
            CapabilityKind::Program => check(&self.programs, capability),
            CapabilityKind::Variable => check(&self.variables, capability),
            CapabilityKind::SensitivePath => check(&self.sensitive_paths, capability),
            CapabilityKind::Tool => check(&self.tools, capability),
            CapabilityKind::SelfRunning => check(&self.self_running, capability),
            CapabilityKind::Act => check(&self.acts, capability),
        }
    }

    pub fn check_rebuild(&self, by_model: bool, not_rebuilt: &BTreeSet<SafePath>) -> Vec<Finding> {
        let too_low = self.rebuild.level == Level::Model && !by_model;
        let files = not_rebuilt.iter().filter(|_| !self.rebuild.allow_not_rebuilt);
        files
            .map(|path| Finding::new(rule!("policy.not-rebuilt")).in_file(path.as_str()))
            .chain(too_low.then(|| Finding::new(rule!("policy.rebuild-level"))))
            .collect()
    }
}

fn check(lists: &Lists<impl Pattern>, capability: &Capability) -> Option<Finding> {
    let rule = if lists.denies(capability.value()) {
        rule!("policy.denied")
    // What was cut off could be the very part that a list is about.
    } else if lists.allows(capability.value()) && (lists.is_open() || !capability.may_be_cut()) {
        return None;
    } else {
        rule!("policy.not-allowed")
    };
    Some(Finding::new(rule).because(capability))
}

pub(super) const NOT_CHECKED: &str = "it means that a skill could not be checked";

pub(super) fn rule<'a>(rules: &'a Rules, id: &str) -> Result<&'a Rule> {
    rules.named(id).with_context(|| format!("there is no rule {id}"))
}

/// An unfinished check is a failed check, whatever the policy.
pub(super) fn can_be_eased(rule: &Rule) -> bool {
    !rule.unfinished && rule.stage != Stage::Intake && rule.id != *super::REJECTED
}
