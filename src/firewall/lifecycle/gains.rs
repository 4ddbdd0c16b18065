//! What an update can do that the version before it could not.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::update::Candidate;
use crate::firewall::Firewall;
use crate::firewall::vault::{Kept, Lock};
use crate::skill::{Capability, CapabilityKind, Finding, Seen};

/// More notes would tell the operator nothing new.
const MAX_NOTES: usize = 50;

impl Firewall {
    /// One finding for each thing gained, so that an approval covers only what was shown.
    pub(super) fn gains(
        &self,
        lock: &Lock,
        new: &Candidate,
        before: &Kept,
    ) -> Result<Vec<Finding>> {
        let mut old_capabilities = before.certificate.provenance.capabilities.clone();
        let mut old_reach = Vec::new();
        // A certificate does not list the reach, and today's checks may see more than those of its day.
        let has_a_new_word =
            new.report.capabilities.iter().any(|it| !old_capabilities.contains(it));
        if (has_a_new_word || !new.traits.reach.is_empty())
            && let Some(folder) = lock.store()?.folder(before)?
        {
            let mut seen = self.scanner.survey(&folder.without_certificate())?;
            old_capabilities.append(&mut seen.capabilities);
            old_reach = seen.traits.reach;
        }
        let acts = new_acts(&new.traits.reach, &old_reach)
            .map(|gain| as_dropped(gain, new.reach_as_dropped));
        let acts: Vec<Finding> = acts.collect();
        let words = new_words(&new.report.capabilities, &old_capabilities);
        let words = words.filter(|word| acts.iter().all(|act| act.detail != word.detail));
        let words: Vec<Finding> = words.take(MAX_NOTES).collect();
        Ok([acts, words].concat())
    }
}

fn new_acts<'a>(new: &'a [Finding], old: &'a [Finding]) -> impl Iterator<Item = &'a Finding> {
    let had: HashSet<&str> = old.iter().map(|it| it.detail.as_str()).collect();
    let has: HashSet<&str> = new.iter().map(|it| it.detail.as_str()).collect();
    new.iter().filter(move |gain| {
        let detail = gain.detail.as_str();
        // What is done with an address is said by the finding for that, if it has one.
        let is_told = |address: &str| {
            let acts = [format!("+ upload to {address}"), format!("+ software from {address}")];
            acts.iter().any(|it| has.contains(it.as_str()))
        };
        let is_covered = detail.starts_with("+ tool Bash(") && had.contains("+ tool Bash");
        let is_new = !had.contains(detail) || gain.rule == *rule!("update.too-much-to-compare");
        is_new && !is_covered && !detail.strip_prefix("+ address ").is_some_and(is_told)
    })
}

/// At its place in the files that the operator is shown.
fn as_dropped(gain: &Finding, in_original: &[Finding]) -> Finding {
    let same = in_original.iter().find(|it| (&it.rule, &it.detail) == (&gain.rule, &gain.detail));
    same.cloned().unwrap_or_else(|| Finding { seen: Seen::Rebuilt, ..gain.clone() })
}

fn new_words<'a>(
    new: &'a [Capability],
    old: &'a BTreeSet<Capability>,
) -> impl Iterator<Item = Finding> {
    new.iter().filter(|it| !old.contains(it)).filter_map(|gain| {
        let rule = match gain.kind {
            CapabilityKind::Host => rule!("update.new-host"),
            CapabilityKind::Variable | CapabilityKind::SensitivePath => rule!("update.new-name"),
            CapabilityKind::Program | CapabilityKind::Tool => rule!("update.new-program"),
            CapabilityKind::SelfRunning | CapabilityKind::Act => return None,
        };
        Some(Finding::new(rule).because(format!("+ {gain}")))
    })
}
