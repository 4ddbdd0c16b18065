//! Making a folder the volume that a vault has pushed, with its public key alone.
//!
//! All that has changed is downloaded and verified in a staging folder. Only then does each skill
//! take its place, in one step, and the index last. The folder itself stays, as it may be a mount.

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use serde::Serialize;

use super::{Access, Reference, Registry, TRANSFERS_AT_ONCE, layer};
use crate::audit::volume::{self, INDEX_FILE};
use crate::audit::{self, Index, Listing, PublicKey, Pushed, marketplace};
use crate::durable;
use crate::scanner::on_threads;
use crate::skill::{Digest, Escaped, Limits, SkillName};

pub struct Puller<'a> {
    pub reference: &'a Reference,
    pub key: PublicKey,
    pub folder: &'a Path,
    pub limits: Limits,
    pub timeout: Duration,
    /// The last pull's manifest and its index, which need not be downloaded again.
    pub known: Option<(String, Vec<u8>)>,
}

#[derive(Serialize)]
pub struct Pulled {
    pub serial: u64,
    pub expires: Timestamp,
    pub added: Vec<SkillName>,
    /// Also those whose copy was damaged.
    pub replaced: Vec<SkillName>,
    pub removed: Vec<SkillName>,
    pub unchanged: usize,
    /// Of the skills' layers.
    pub downloaded_bytes: usize,
    /// What someone else has put in the folder. It is left, and `guard` refuses it.
    pub foreign: Vec<Escaped>,
}

/// An index that has passed every check.
struct Accepted {
    file: Vec<u8>,
    index: Index,
    pushed: Pushed,
    listing: Listing,
}

impl Puller<'_> {
    pub fn pull(&mut self) -> Result<Pulled> {
        let registry = Registry::connect(self.reference, Access::Pull, self.timeout)?;
        let manifest = registry.manifest_digest()?;
        let file = match self.known.take() {
            Some((known, file)) if known == manifest => file,
            _ => registry.index_file()?,
        };
        let new = self.accept(file).context("its index is refused")?;

        let _lock = self.lock_folder()?;
        let earlier = self.earlier_index()?;
        earlier.iter().try_for_each(|earlier| self.check_follows(&new, earlier))?;
        let pulled = self.install(&registry, &new, earlier.as_ref())?;
        self.known = Some((manifest, new.file));
        Ok(pulled)
    }

    fn accept(&self, file: Vec<u8>) -> Result<Accepted> {
        let index = Index::open(&file)?;
        index.accept(&self.key)?;
        let pushed = index.pushed.clone().context("it was not signed for a registry")?;
        Ok(Accepted { listing: index.listing(None)?, file, index, pushed })
    }

    /// Two pulls into one folder take turns.
    fn lock_folder(&self) -> Result<fs::File> {
        let lock = || {
            durable::create_folder(self.folder, 0o755)?;
            let folder = fs::File::open(self.folder)?;
            folder.lock().map(|()| folder)
        };
        lock().with_context(|| format!("cannot write in {}", self.folder.display()))
    }

    fn earlier_index(&self) -> Result<Option<Index>> {
        let path = self.folder.join(INDEX_FILE);
        let read = || volume::read_file(&path)?.map(|file| Index::open(&file)).transpose();
        let advice = || format!("{} is damaged; delete it to pull afresh", path.display());
        let earlier = read().with_context(advice)?;
        ensure!(
            earlier.as_ref().is_none_or(|it| it.pushed.is_some()),
            "{} is a vault's own volume, or a copy of one; give an empty folder",
            self.folder.display()
        );
        Ok(earlier)
    }

    fn check_follows(&self, new: &Accepted, earlier: &Index) -> Result<()> {
        // A thief can sign any serial. That binds a host only until it is given the new key.
        let signer = new.index.checkpoint.keys.get(earlier.checkpoint.keys.current().id());
        let was_stolen = signer.is_some_and(|it| it.revoked.is_some());
        if !(was_stolen && earlier.checkpoint.keys.accept(&self.key).is_err()) {
            new.index.follows(earlier).context("its index is older than the folder's")?;
        }
        let group = earlier.pushed.as_ref().and_then(|it| it.group.as_ref());
        let said = |group: Option<&SkillName>| {
            group.map_or("all skills".into(), |it| format!("the group {it}"))
        };
        ensure!(
            new.pushed.group.as_ref() == group,
            "it has {}, and the folder {}; if you mean that, delete the folder's {INDEX_FILE}",
            said(new.pushed.group.as_ref()),
            said(group)
        );
        Ok(())
    }

    fn install(
        &self,
        registry: &Registry,
        new: &Accepted,
        earlier: Option<&Index>,
    ) -> Result<Pulled> {
        let cannot = || format!("cannot write in {}", self.folder.display());
        durable::remove_leftovers(self.folder).with_context(cannot)?;
        let before = earlier.map(|it| it.listing(None)).transpose()?.unwrap_or_default();
        let (pulled_before, foreign) = self.contents(new, &before).with_context(cannot)?;
        if let Some(name) = new.listing.keys().find(|it| foreign.contains(&it.as_str().into())) {
            let path = self.folder.join(name.as_str());
            return Err(anyhow!("{} was not pulled, and is in the way; move it", path.display()));
        }
        let wanted = self.not_in_place(new)?;
        let removed: Vec<_> =
            pulled_before.iter().filter(|it| !new.listing.contains_key(*it)).cloned().collect();

        let staging = durable::staging_folder(self.folder).with_context(cannot)?;
        let staged = |name: &SkillName| staging.path().join(name.as_str());
        let mut downloaded_bytes = 0;
        on_threads(
            TRANSFERS_AT_ONCE,
            &wanted,
            |name| {
                let size = stage(registry, new, name, &staged(name));
                size.with_context(|| format!("the layer of {name}"))
            },
            |size| {
                downloaded_bytes += size;
                Ok(())
            },
        )?;

        let place = |name: &SkillName| self.folder.join(name.as_str());
        let swap = || {
            removed.iter().try_for_each(|name| fs::rename(place(name), staged(name)))?;
            for name in &wanted {
                durable::put_in_place(&staged(name), &place(name))?;
            }
            self.write_index(new)
        };
        swap().with_context(cannot)?;

        let unchanged = new.listing.len() - wanted.len();
        let (replaced, added) = wanted.into_iter().partition(|it| pulled_before.contains(it));
        Ok(Pulled {
            serial: new.index.serial,
            expires: new.pushed.expires,
            added,
            replaced,
            removed,
            unchanged,
            downloaded_bytes,
            foreign: foreign.iter().map(|name| Escaped::path(name.as_ref())).collect(),
        })
    }

    /// The skills that some pull has put in the folder, even one that was cut short, and all else.
    fn contents(
        &self,
        new: &Accepted,
        before: &Listing,
    ) -> Result<(Vec<SkillName>, Vec<OsString>)> {
        let (mut skills, mut foreign) = (Vec::new(), Vec::new());
        for name in volume::names(self.folder)? {
            let path = self.folder.join(&name);
            let is_ours = name == INDEX_FILE
                || (name == marketplace::FOLDER && new.index.plugins.is_some())
                || volume::is_housekeeping(&path);
            let skill = name.to_str().and_then(|it| SkillName::try_from(it.to_owned()).ok());
            let is_pulled = |skill: &SkillName| {
                let keys = &new.index.checkpoint.keys;
                before.contains_key(skill)
                    || volume::examine(&path, keys, &self.limits).is_some_and(|it| it.is_ok())
            };
            match skill.filter(is_pulled) {
                Some(skill) => skills.push(skill),
                None if is_ours => {}
                None => foreign.push(name),
            }
        }
        Ok((skills, foreign))
    }

    fn not_in_place(&self, new: &Accepted) -> Result<Vec<SkillName>> {
        let check = |&(name, id): &(&SkillName, &Digest)| {
            let folder = self.folder.join(name.as_str());
            let found = volume::examine(&folder, &new.index.checkpoint.keys, &self.limits);
            Ok(audit::check_listed(found, Some(*id)).is_err().then(|| name.clone()))
        };
        let mut names = Vec::new();
        on_threads(TRANSFERS_AT_ONCE, &Vec::from_iter(&new.listing), check, |name| {
            names.extend(name);
            Ok(())
        })?;
        Ok(names)
    }

    fn write_index(&self, new: &Accepted) -> std::io::Result<()> {
        let is_stale = |plugins: &&_| marketplace::check(self.folder, plugins).is_err();
        if let Some(plugins) = new.index.plugins.as_ref().filter(is_stale) {
            let place = self.folder.join(marketplace::FOLDER);
            durable::Swap::new(&place, &marketplace::folder(plugins))?;
        }
        let path = self.folder.join(INDEX_FILE);
        if fs::read(&path).is_ok_and(|file| file == new.file) {
            return durable::sync_folder(self.folder);
        }
        durable::write_file(&path, 0o644, |file| file.write_all(&new.file))
    }
}

/// Downloads one skill, checks it against its certificate and the index, and writes it at `path`.
fn stage(registry: &Registry, new: &Accepted, name: &SkillName, path: &Path) -> Result<usize> {
    let blob = *new.pushed.layers.get(name).context("the index does not say where it is")?;
    let mut tree = layer::unpack(name, &registry.download(blob)?)?;
    let verified =
        tree.lend(name.as_str(), |folder| audit::verify_with(folder, &new.index.checkpoint.keys));
    audit::check_listed(Some(verified), new.listing.get(name).copied())
        .map_err(|problems| anyhow!("{}", problems[0]))?;
    durable::write_tree(path, &tree)?;
    Ok(blob.size)
}
