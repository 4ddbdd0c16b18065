//! Whether a skill may take its name: compared with the version before it, and with its neighbours.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::firewall::Firewall;
use crate::firewall::vault::{Ending, Kept, Lock};
use crate::scanner::policy::Report;
use crate::scanner::{ClearanceRecord, Cleared, Reviewed, Traits};
use crate::skill::{Finding, Origin, SkillName, Snapshot, Tree};

/// A skill that is about to be published.
pub struct Candidate<'a> {
    pub report: &'a Report,
    pub origin: &'a Origin,
    pub traits: &'a Traits,
    /// The reach of the original, whose lines the operator is shown.
    pub reach_as_dropped: &'a [Finding],
    /// Absent if it was stopped before its rebuild.
    pub rebuilt: Option<&'a Tree>,
    /// Absent if it could not be read.
    pub original: Option<&'a Snapshot>,
}

impl<'a> Candidate<'a> {
    pub fn cleared(skill: &'a Reviewed, cleared: &'a Cleared) -> Self {
        let ClearanceRecord { report, traits, .. } = cleared.record();
        Self { traits, rebuilt: Some(cleared.tree()), ..Self::stopped(skill, report) }
    }

    pub fn stopped(skill: &'a Reviewed, report: &'a Report) -> Self {
        let (origin, traits, original) = (skill.origin(), skill.traits(), skill.original());
        Self { report, origin, traits, reach_as_dropped: &traits.reach, rebuilt: None, original }
    }
}

impl Firewall {
    /// The findings that come of what the vault holds, and not of the skill alone.
    pub(super) fn objections(&self, lock: &Lock, new: &Candidate) -> Result<Vec<Finding>> {
        let Some(name) = &new.report.name else { return Ok(Vec::new()) };
        let in_service = self.kept_in_service(lock, name)?.map(|(kept, _)| kept);
        let history = lock.store()?.versions(name)?;
        let mut findings = Vec::new();
        if in_service.is_none() && lock.ledger().serving(name)?.is_some() {
            findings.push(Finding::new(rule!("update.nothing-to-compare")));
        }

        // Only the operator frees a name, so an update is still compared with a revoked skill.
        let mut before = in_service.as_ref().or(lock.ledger().last_revoked(&history)?);
        // What a rejected version gained is not allowed, so the one before it counts instead.
        let endings = lock.ledger().endings(name)?;
        let is_rejected =
            |kept: &Kept| endings.get(&kept.number).is_some_and(|it| it.cause == Ending::Rejected);
        if let Some(rejected) = before.filter(|kept| in_service.is_none() && is_rejected(kept)) {
            let may_count = |kept: &&Kept| {
                let ending = endings.get(&kept.number).map(|it| it.cause);
                kept.number < rejected.number
                    && kept.certificate.digest != rejected.certificate.digest
                    && !matches!(ending, Some(Ending::Rejected | Ending::RolledBack))
            };
            before = history.iter().rfind(may_count);
        }

        let rebuilt = new.rebuilt.map(Tree::digest);
        let is_same = |kept: &Kept| {
            Some(kept.certificate.provenance.original) == new.report.digest
                || Some(kept.certificate.digest) == rebuilt
        };
        if !before.is_some_and(is_same)
            && let Some(kept) = history.iter().rfind(|kept| is_same(kept))
        {
            // An author may release old content anew. What the operator took out stays out.
            let ending = lock.ledger().ending(kept)?;
            let is_unlisted = ending == Some(Ending::Unlisted);
            let ending = ending.filter(|_| !is_unlisted).map(Ending::in_words);
            let is_replay = Some(kept.certificate.provenance.original) == new.report.digest
                && !(is_unlisted && before.is_none());
            findings.extend(ending.or(is_replay.then(|| "replaced".into())).map(|ending| {
                let cause = format!("version {} was {ending}", kept.number);
                Finding::new(rule!("update.earlier-version")).because(cause)
            }));
        }
        if let Some(before) = before {
            let origin = &before.certificate.provenance.origin;
            if !is_same_place(origin, new.origin) {
                findings.push(name_taken(name, name, origin));
            }
            if !is_same(before) {
                findings.extend(self.gains(lock, new, before)?);
                findings.extend(self.lost_files(new, before)?);
            }
        }
        let nested = &new.traits.nested_names;
        // An agent puts a plugin's name before those of its skills.
        let is_new = |it: &&SkillName| {
            new.report.package.is_none() && before.is_none_or(|old| !old.nested_names.contains(*it))
        };
        for wanted in [name].into_iter().chain(nested.iter().filter(is_new)) {
            findings.extend(removal_of(lock, wanted)?);
        }
        findings.extend(self.clashes(
            lock,
            name,
            nested,
            (new.origin, new.report.package.is_some()),
            in_service.as_ref(),
        )?);
        Ok(findings)
    }

    /// The files of the version `before` that the update lacks and still names, as half a copy does.
    fn lost_files(&self, new: &Candidate, before: &Kept) -> Result<Vec<Finding>> {
        let is_there = |path: &&_| new.rebuilt.is_some_and(|tree| tree.files().contains_key(*path));
        let wanted: Vec<_> =
            before.certificate.files.keys().filter(|it| !is_there(it)).cloned().collect();
        match new.original {
            Some(original) if !wanted.is_empty() && !new.report.ran_short() => {
                self.scanner.lost_files(original, wanted)
            }
            _ => Ok(Vec::new()),
        }
    }

    /// The names that other skills in service use, at their top or nested. Those that the version
    /// `in_service` has already are not asked about again.
    pub(super) fn clashes(
        &self,
        lock: &Lock,
        name: &SkillName,
        nested: &BTreeSet<SkillName>,
        (origin, is_a_plugin): (&Origin, bool),
        in_service: Option<&Kept>,
    ) -> Result<Vec<Finding>> {
        let is_new = |wanted: &&SkillName| {
            in_service.is_none_or(|old| *wanted != name && !old.nested_names.contains(*wanted))
        };
        let mut findings = Vec::new();
        for wanted in nested.iter().chain([name]).filter(is_new) {
            let mut holders = lock.store()?.former_parents(wanted)?;
            holders.push(wanted.clone());
            for holder in holders.iter().filter(|holder| *holder != name) {
                let Some(serving) = lock.ledger().serving(holder)? else { continue };
                let theirs = &serving.certificate.provenance.origin;
                // Anyone can make a local drop, so a shared local origin counts only for two nested names.
                let both_nested = wanted != name && wanted != holder;
                if is_same_place(theirs, origin) && (*origin != Origin::Local || both_nested) {
                    continue;
                }
                // An agent puts a plugin's name before those of its skills.
                if is_a_plugin && serving.certificate.provenance.plugin {
                    continue;
                }
                let gave_it_up = |(kept, _): (Kept, _)| !kept.nested_names.contains(wanted);
                if holder == wanted || !self.kept_in_service(lock, holder)?.is_some_and(gave_it_up)
                {
                    findings.push(name_taken(wanted, holder, theirs));
                }
            }
        }
        Ok(findings)
    }
}

/// The time is in the cause, so that an approval does not also undo a later removal.
fn removal_of(lock: &Lock, name: &SkillName) -> Result<Option<Finding>> {
    let is_out = lock.ledger().serving(name)?.is_none();
    // To reject the version that let a name back is to put the name out again.
    let endings = lock.ledger().endings(name)?.into_values();
    let last = endings.filter(|it| it.cause != Ending::Rejected).max_by_key(|it| it.time);
    Ok(last.filter(|it| is_out && it.cause == Ending::Removed).map(|ended| {
        let cause = format!("{name} was removed at {:.3}", ended.time);
        Finding::new(rule!("update.removed-name")).because(cause)
    }))
}

/// Whatever the version or commit.
pub(super) fn is_same_place(one: &Origin, other: &Origin) -> bool {
    one.address().eq_ignore_ascii_case(&other.address())
}

fn name_taken(wanted: &SkillName, holder: &SkillName, origin: &Origin) -> Finding {
    let within = if wanted == holder { String::new() } else { format!(" inside {holder},") };
    // No version or commit: an approval must still fit once the holder has been updated.
    let cause = format!("{wanted} is the name of a skill{within} from {}", origin.address());
    Finding::new(rule!("update.name-taken")).because(cause)
}
