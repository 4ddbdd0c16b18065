//! Verifying a certified volume with the public key alone, while a daemon may be writing to it.
//!
//! Each folder is checked against its certificate and the signed index. A publication in progress
//! looks like a fault, so the verifier waits for the writers that it sees, looks again, and reports
//! only a fault that has stayed the same.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::volume::{self, INDEX_FILE};
use super::{
    Certificate, Index, KeyHistory, Listing, Problem, PublicKey, Verified, check_listed,
    marketplace,
};
use crate::skill::{CERTIFICATE_FILE, Digest, Escaped, Limits, SkillName};

/// How long, in all, to wait for publications in progress.
const PUBLICATION_TIMEOUT: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(5);

type Verification = Result<Certificate, Vec<Problem>>;

pub struct Audited {
    pub name: Escaped,
    pub outcome: Verification,
}

pub struct Audit {
    /// If the volume has one that can be believed.
    pub index: Option<Index>,
    /// A fault in the index is listed as one more, under its file's name.
    pub skills: Vec<Audited>,
}

impl Audit {
    /// How many skills do not verify. A fault in the index counts as one.
    pub fn failed(&self) -> usize {
        self.skills.iter().filter(|skill| skill.outcome.is_err()).count()
    }

    pub fn fail_index(&mut self, problem: Problem) {
        self.skills.push(Audited { name: INDEX_FILE.into(), outcome: Err(vec![problem]) });
    }
}

/// Checks one certified skill, or everything in a volume of them.
///
/// One skill is held to the index beside it. With no index the audit fails, since a revoked skill
/// or a volume that is not mounted would otherwise pass.
pub fn audit_volume(path: &Path, key: &PublicKey, limits: &Limits) -> Result<Audit> {
    let cannot = || format!("cannot read {}", path.display());
    let path = path.canonicalize().with_context(cannot)?;
    let has = |name: &str| path.join(name).symlink_metadata().is_ok();
    let (root, only) = match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if has(CERTIFICATE_FILE) && !has(INDEX_FILE) => {
            (parent, Some(name))
        }
        _ => (path.as_path(), None),
    };
    Verifier { root, only, key, limits }.run().with_context(cannot)
}

struct Verifier<'a> {
    root: &'a Path,
    only: Option<&'a OsStr>,
    key: &'a PublicKey,
    limits: &'a Limits,
}

/// The index at one moment.
struct View {
    index: Result<Option<(Index, Listing)>, Problem>,
    keys: KeyHistory,
    marketplace: Option<Problem>,
}

/// What one look at a name showed. A fault is believed once two looks in a row show the same.
struct Observation {
    /// The id listed, the inode (which a swap changes, whatever the content) and the problems.
    fault: (Option<Digest>, Option<u64>, Vec<Problem>),
    /// A sound folder that the index did not list, but may by the next look.
    unlisted: Option<Verified>,
}

impl View {
    fn listed(&self, name: &OsStr) -> Option<Digest> {
        let (_, listing) = self.index.as_ref().ok()?.as_ref()?;
        listing.get(&SkillName::try_from(name.to_str()?.to_owned()).ok()?).copied()
    }

    fn owns(&self, name: &OsStr) -> bool {
        match &self.index {
            Ok(Some((index, _))) => {
                let is_the_marketplace = index.plugins.is_some() && name == marketplace::FOLDER;
                is_the_marketplace
                    || name == INDEX_FILE
                    || index.base.is_some_and(|it| *name == *volume::base_file(it))
            }
            Ok(None) => false,
            // The index's fault is told once.
            Err(_) => volume::is_index(name) || name == marketplace::FOLDER,
        }
    }
}

impl Verifier<'_> {
    fn run(&self) -> std::io::Result<Audit> {
        let mut view = self.view();
        let mut pending: BTreeMap<OsString, Option<Observation>> =
            self.names(&view)?.into_iter().map(|name| (name, None)).collect();
        let mut outcomes = BTreeMap::new();
        let mut deadline = None;
        let mut last_index_fault = None;
        loop {
            let last_look = deadline.is_some_and(|deadline| Instant::now() > deadline);
            pending.retain(|name, before| {
                let listed = view.listed(name);
                let caught_up = before.as_mut().and_then(|it| it.unlisted.take());
                let (outcome, unlisted) = match caught_up.filter(|it| Some(it.id) == listed) {
                    Some(verified) => (Ok(verified.certificate), None),
                    None => match self.look(name, &view) {
                        Some(look) => look,
                        None => return false,
                    },
                };
                if let Err(problems) = &outcome {
                    let inode = self.root.join(name).symlink_metadata().ok().map(|it| it.ino());
                    let fault = (listed, inode, problems.clone());
                    if !last_look && before.as_ref().is_none_or(|it| it.fault != fault) {
                        *before = Some(Observation { fault, unlisted });
                        return true;
                    }
                }
                outcomes.insert(name.clone(), outcome);
                false
            });
            let serial = view.index.as_ref().ok().and_then(|it| Some(it.as_ref()?.0.serial));
            let index_fault = view.index.as_ref().err().or(view.marketplace.as_ref());
            let index_fault = index_fault.map(|problem| (serial, problem.clone()));
            let was_unsound = view.index.is_err();
            if last_look
                || (pending.is_empty()
                    && (index_fault.is_none() || index_fault == last_index_fault))
            {
                break;
            }
            self.await_writers(
                *deadline.get_or_insert_with(|| Instant::now() + PUBLICATION_TIMEOUT),
            );
            view = self.view();
            // What passed without a sound index has yet to be held to one.
            if was_unsound && view.index.is_ok() {
                outcomes.clear();
                pending = self.names(&view)?.into_iter().map(|name| (name, None)).collect();
            }
            last_index_fault = index_fault;
        }

        let audited = |(name, outcome): (OsString, Verification)| Audited {
            name: Escaped::path(Path::new(&name)),
            outcome,
        };
        let skills = outcomes.into_iter().map(audited).collect();
        let mut audit = Audit { index: None, skills };
        if let Some(problem) = view.marketplace {
            audit
                .skills
                .push(Audited { name: marketplace::FOLDER.into(), outcome: Err(vec![problem]) });
        }
        match view.index {
            Ok(Some((index, _))) => audit.index = Some(index),
            Ok(None) if audit.skills.is_empty() => audit.fail_index(Problem::NotAVolume),
            // Each skill has failed for the lack.
            Ok(None) => {}
            Err(problem) => audit.fail_index(problem),
        }
        Ok(audit)
    }

    fn view(&self) -> View {
        let index = volume::read_index(self.root, self.key);
        let keys = match &index {
            Ok(Some((index, _))) => index.checkpoint.keys.clone(),
            _ => KeyHistory::new(self.key.clone()),
        };
        let signed = index.as_ref().ok().and_then(Option::as_ref);
        let plugins = signed.and_then(|(index, _)| index.plugins.as_ref());
        let marketplace = plugins.and_then(|plugins| marketplace::check(self.root, plugins).err());
        View { index, keys, marketplace }
    }

    /// All that is there, and all that should be.
    fn names(&self, view: &View) -> std::io::Result<BTreeSet<OsString>> {
        if let Some(name) = self.only {
            return Ok([name.to_owned()].into());
        }
        let mut names = volume::names(self.root)?;
        if let Ok(Some((_, listing))) = &view.index {
            names.extend(listing.keys().map(|name| name.as_str().into()));
        }
        Ok(names)
    }

    /// `None` if there is rightly no skill of this name. A sound folder that fails comes with it.
    fn look(&self, name: &OsStr, view: &View) -> Option<(Verification, Option<Verified>)> {
        let path = self.root.join(name);
        if view.owns(name) || volume::is_housekeeping(&path) {
            return None;
        }
        let found = volume::examine(&path, &view.keys, self.limits);
        let listed = view.listed(name);
        let sound = found.as_ref().and_then(|found| found.as_ref().ok());
        let unlisted = sound.filter(|it| Some(it.id) != listed).cloned();
        let outcome = match (&view.index, found) {
            (_, None) if listed.is_none() => return None,
            (Ok(None), Some(Ok(_))) => Err(vec![Problem::NoIndex]),
            (Ok(None) | Err(_), Some(found)) => found.map(|it| it.certificate),
            (_, found) => check_listed(found, listed),
        };
        Some((outcome, unlisted))
    }

    /// A writer has a staging folder from before its swap until its index is written. Those that
    /// begin later are not waited for, so a busy daemon cannot keep a verifier waiting.
    fn await_writers(&self, deadline: Instant) {
        let names = volume::names(self.root).unwrap_or_default();
        let staged = names.iter().filter(|name| volume::is_staging(name));
        let mut folders: Vec<PathBuf> = staged.map(|name| self.root.join(name)).collect();
        loop {
            folders.retain(|folder| volume::is_closed(folder));
            if folders.is_empty() || Instant::now() > deadline {
                return;
            }
            std::thread::sleep(PAUSE);
        }
    }
}
