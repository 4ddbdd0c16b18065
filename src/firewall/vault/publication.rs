//! Putting skills in service, and taking one out.
//!
//! The volume changes first, with the old folder kept in a staging folder. Then the ledger commits.
//! If that fails the old folder is put back, here or, after a crash, by `recovery.rs`.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::indexing::Committed;
use super::{Entry, Lock, Update, volume};
use crate::audit::{self, Certificate, Index, Problem, Sealed, marketplace};
use crate::durable::{self, ASIDE, Swap};
use crate::firewall::signing::Signed;
use crate::skill::{
    CERTIFICATE_FILE, Digest, File, Finding, Limits, SafePath, SkillName, Snapshot, Tree,
};

/// A signed skill, with what the ledger is to say of it.
pub(in crate::firewall) struct Release<'a> {
    pub skill: &'a Signed,
    pub entry: Entry,
    pub updates: Vec<Update<'a>>,
}

/// A folder as it goes into the volume.
struct Incoming<'a> {
    tree: Cow<'a, Tree>,
    payload: Vec<u8>,
    certificate: &'a Certificate,
    entry: Entry,
    updates: &'a [Update<'a>],
}

impl Lock<'_> {
    /// Swaps in the skills, whose names must differ, and has `check` look at each result. Where that
    /// finds a fault, or if the ledger cannot be written, the version before is put back. Returns
    /// the faults of each.
    pub fn publish(
        &self,
        releases: &[Release],
        check: impl Fn(&Path, &Certificate) -> Vec<Finding>,
    ) -> Result<Vec<Vec<Finding>>> {
        let mut all = Vec::new();
        for Release { skill, entry, updates } in releases {
            let file = skill.tree().files().get(&SafePath::new(CERTIFICATE_FILE)?);
            let Sealed { payload, signer, .. } =
                Sealed::parse(&file.ok_or(Problem::NoCertificate)?.bytes)?;
            let mut tree = Cow::Borrowed(skill.tree());
            if signer != self.key.public().id() {
                // The key was rotated while the skill was on its way here.
                tree = Cow::Owned(self.sealed_again(&tree.to_snapshot(""), &payload)?);
            }
            let (certificate, entry) = (skill.certificate(), entry.clone());
            all.push(Incoming { tree, payload, certificate, entry, updates });
        }
        self.swap_in(&all, check)
    }

    /// Publishes a kept copy of a folder that this vault once published, under today's key.
    pub fn republish(&self, kept: &Snapshot, entry: Entry, updates: &[Update]) -> Result<()> {
        // The ledger vouches for it, not the signature, whose key may have been revoked since.
        let payload = payload_in(kept)?;
        let known = self.ledger.has_published(Digest::of(&payload))?;
        ensure!(known, "this vault never published the kept copy");
        let certificate = audit::read_payload(&payload)?;
        let mut tree = self.sealed_again(kept, &payload)?;
        let verify = |copy: &Snapshot| audit::verify(copy, &self.key.public());
        if let Err(problems) = tree.lend(certificate.name.as_str(), verify) {
            let problems: Vec<String> = problems.iter().map(ToString::to_string).collect();
            bail!("the kept copy is damaged: {}", problems.join("; "));
        }
        let (tree, certificate) = (Cow::Owned(tree), &certificate);
        let copy = Incoming { tree, payload, certificate, entry, updates };
        self.swap_in(&[copy], |_, _| Vec::new()).map(drop)
    }

    /// Takes a name out of service, and whatever lies under it out of the volume.
    pub fn withdraw(
        &self,
        folder: impl AsRef<OsStr>,
        mut entry: Entry,
        updates: &[Update],
    ) -> Result<()> {
        let target = self.child(folder.as_ref())?;
        let name = name_of(folder.as_ref());
        if let Some(serving) =
            name.as_ref().map(|it| self.ledger.serving(it)).transpose()?.flatten()
        {
            entry = describe(entry, serving.id, &serving.certificate);
        }
        let cannot = || format!("cannot withdraw {}", target.display());
        let staging = self.staging()?;
        let aside = staging.path().join(ASIDE);
        let moved = match fs::rename(&target, &aside) {
            Err(error) if error.kind() == ErrorKind::NotFound => false,
            moved => moved.map(|()| true).with_context(cannot)?,
        };
        let committed =
            durable::sync_folder(&self.layout().certified()).with_context(cannot).and_then(|()| {
                self.commit(entry, |index, _| {
                    if let Some(name) =
                        name.filter(|it| !matches!(self.ledger.serving(it), Ok(None)))
                    {
                        self.ledger.retire(&name)?;
                        index.retire(&name);
                    }
                    self.ledger.apply(updates)
                })
            });
        if committed.is_err() && moved {
            fs::rename(&aside, &target).with_context(cannot)?;
        }
        committed?.install()
    }

    /// Every name that is on the volume or should be, but for the vault's own files.
    pub fn folders(&self) -> Result<BTreeSet<OsString>> {
        let path = self.layout().certified();
        let mut names =
            volume::names(&path).with_context(|| format!("cannot read {}", path.display()))?;
        names.retain(|name| !self.is_own_file(name));
        names.extend(self.ledger.in_service()?.keys().map(|name| name.as_str().into()));
        Ok(names)
    }

    /// Whether `folders` would have this name.
    pub fn has_folder(&self, folder: &OsStr) -> Result<bool> {
        let present = self.layout().certified().join(folder).symlink_metadata().is_ok();
        if present && !self.is_own_file(folder) {
            return Ok(true);
        }
        Ok(name_of(folder).map(|name| self.ledger.serving(&name)).transpose()?.flatten().is_some())
    }

    fn is_own_file(&self, name: &OsStr) -> bool {
        let has_a_marketplace =
            || matches!(self.ledger.index(), Ok(Some(it)) if it.plugins.is_some());
        (name == marketplace::FOLDER && has_a_marketplace())
            || volume::is_index(name)
            || volume::is_housekeeping(&self.layout().certified().join(name))
    }

    /// How one of `folders` differs from what the ledger says should be there.
    pub fn check(&self, folder: impl AsRef<OsStr>, limits: &Limits) -> Result<Vec<Problem>> {
        let serving =
            name_of(folder.as_ref()).map(|name| self.ledger.serving(&name)).transpose()?;
        let found = volume::examine(&self.child(folder.as_ref())?, &self.ledger.keys()?, limits);
        let listed = serving.flatten().map(|serving| serving.id);
        Ok(audit::check_listed(found, listed).err().unwrap_or_default())
    }

    fn child(&self, folder: &OsStr) -> Result<PathBuf> {
        let direct = Path::new(folder).file_name() == Some(folder);
        ensure!(direct, "{} is not a name in the certified volume", folder.display());
        Ok(self.layout().certified().join(folder))
    }

    fn sealed_again(&self, copy: &Snapshot, payload: &[u8]) -> Result<Tree> {
        let mut tree = copy.clone().without_certificate().into_tree()?;
        let certificate = File { bytes: self.key.seal(payload)?, executable: false };
        tree.insert(SafePath::new(CERTIFICATE_FILE)?, certificate)?;
        Ok(tree)
    }

    fn swap_in(
        &self,
        all: &[Incoming],
        check: impl Fn(&Path, &Certificate) -> Vec<Finding>,
    ) -> Result<Vec<Vec<Finding>>> {
        let volume = self.layout().certified();
        let trees: Vec<_> =
            all.iter().map(|it| (OsStr::new(it.certificate.name.as_str()), &*it.tree)).collect();
        let cannot = |verb: &str| {
            let paths = trees.iter().map(|(name, _)| volume.join(name).display().to_string());
            format!("cannot {verb} {}", paths.collect::<Vec<_>>().join(", "))
        };
        let swaps = Swap::all(&volume, &trees).with_context(|| cannot("publish"))?;

        let (mut faults, mut passed) = (Vec::new(), Vec::new());
        let (mut sound, mut faulty) = (Vec::new(), Vec::new());
        for (incoming, swap) in all.iter().zip(swaps) {
            let found = check(swap.target(), incoming.certificate);
            if found.is_empty() {
                passed.push(incoming);
                sound.push(swap);
            } else {
                faulty.push(swap);
            }
            faults.push(found);
        }
        let committed = Swap::undo_all(faulty)
            .with_context(|| cannot("withdraw"))
            .and_then(|()| (!passed.is_empty()).then(|| self.commit_served(&passed)).transpose());
        if committed.is_err() {
            Swap::undo_all(std::mem::take(&mut sound)).with_context(|| cannot("withdraw"))?;
        }
        committed?.map_or(Ok(()), Committed::install).map(|()| faults)
    }

    fn commit_served(&self, all: &[&Incoming]) -> Result<Committed> {
        self.commit_all(all.iter().map(
            |Incoming { payload, certificate, entry, updates, .. }| {
                let id = Digest::of(payload);
                let change = move |index: &mut Index, sequence| {
                    index.serve(certificate, id);
                    self.ledger.serve(&certificate.name, payload, sequence)?;
                    self.ledger.apply(updates)
                };
                (describe(entry.clone(), id, certificate), change)
            },
        ))
    }
}

pub(in crate::firewall) fn name_of(folder: &OsStr) -> Option<SkillName> {
    SkillName::try_from(folder.to_str()?.to_owned()).ok()
}

/// What the certificate in a published folder says.
pub(super) fn payload_in(folder: &Snapshot) -> Result<Vec<u8>> {
    let file = folder.entries.iter().find(|entry| entry.path == CERTIFICATE_FILE.as_bytes());
    Ok(Sealed::parse(file.ok_or(Problem::NoCertificate)?.node.content())?.payload)
}

pub(super) fn describe(entry: Entry, id: Digest, certificate: &Certificate) -> Entry {
    Entry {
        original: entry.original.or(Some(certificate.provenance.original)),
        rebuilt: Some(certificate.digest),
        certificate: Some(id),
        origin: Some(certificate.provenance.origin.clone()),
        ..entry.named(&certificate.name)
    }
}
