//! Finding tampered and side-loaded skills in an agent's folders, with the public key alone.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Agent;
use crate::audit::{Audited, Freshness, PublicKey, audit_volume};
use crate::skill::Limits;

/// What fails in `given` and in the agent's other folders, each with the folder that it is in.
/// The first of `given` is the certified volume.
pub fn refusals(
    given: &[PathBuf],
    agent: Option<&Agent>,
    key: &PublicKey,
    freshness: &Freshness,
    limits: &Limits,
) -> Result<Vec<(PathBuf, Audited)>> {
    let others = agent.map(Agent::skill_folders).transpose()?.unwrap_or_default();
    let mut folders = Vec::new();
    for folder in given.iter().chain(others.iter().filter(|root| root.exists())) {
        folders.push(
            folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()))?,
        );
    }
    let first = folders.first().cloned();
    folders.sort();
    folders.dedup();

    let mut refused = Vec::new();
    for folder in folders {
        // Only the first is the volume. The others are searched for what was side-loaded.
        let is_empty = || folder.read_dir().is_ok_and(|mut names| names.next().is_none());
        if Some(&folder) != first.as_ref() && is_empty() {
            continue;
        }
        let mut audit = audit_volume(&folder, key, limits)?;
        if Some(&folder) == first.as_ref() {
            freshness.check(&mut audit);
        }
        let failed = audit.skills.into_iter().filter(|it| it.outcome.is_err());
        refused.extend(failed.map(|skill| (folder.clone(), skill)));
    }
    Ok(refused)
}
