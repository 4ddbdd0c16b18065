//! Bringing the volume back in line with the ledger, after a crash or an edit to the index.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::ledger::Fact;
use super::publication::name_of;
use super::volume::{self, INDEX_FILE, base_file};
use super::{Entry, Event, Lock};
use crate::audit::{Index, marketplace};
use crate::durable::{self, ASIDE};
use crate::skill::{Digest, Escaped, SkillName};

impl Lock<'_> {
    /// Undoes what a dead writer left half done, and replaces an index that is not the ledger's.
    /// Each repair is recorded. Returns whether there was any.
    pub fn recover(&self) -> Result<bool> {
        self.layout().require_current_in(&self.ledger)?;
        let volume = self.layout().certified();
        let before = self.ledger.last_sequence()?;
        let recover = || -> Result<()> {
            let names: Vec<OsString> = volume::names(&volume)?.into_iter().collect();
            // No writer is at work while this lock is held.
            let staged = names.iter().filter(|name| volume::is_staging(name));
            let (left, planted): (Vec<_>, Vec<_>) =
                staged.partition(|name| volume::is_closed(&volume.join(name)));
            for name in planted {
                let entry = Entry::new(Event::Tampered).detail("planted as a staging folder");
                self.record(Entry { source: Escaped::path(Path::new(name)), ..entry })?;
            }
            let crashed = !left.is_empty();
            if crashed {
                self.undo_unrecorded(&volume, &names)?;
            }
            self.recover_index(&volume, &names, crashed)?;
            if self.ledger.fact(Fact::ResignDue)?.is_some() {
                self.resign_volume()?;
                self.ledger.set_fact(Fact::ResignDue, None)?;
            }
            Ok(durable::remove_leftovers(&volume)?)
        };
        recover().with_context(|| format!("cannot tidy {}", volume.display()))?;
        Ok(self.ledger.last_sequence()? != before)
    }

    /// Whether changes to these names leave work for `recover`. Unlike that, it does not list the
    /// volume, so the vault's own publications cost the same however many skills there are.
    pub fn needs_recovery(&self, changed: &BTreeSet<OsString>) -> Result<bool> {
        let volume = self.layout().certified();
        let is_left = |name: &OsString| {
            volume::is_staging(name) && volume.join(name).symlink_metadata().is_ok()
        };
        let is_base = |name: &OsString| volume::is_index(name) && name != INDEX_FILE;
        Ok(changed.iter().any(|name| is_left(name) || is_base(name))
            || (changed.contains(OsStr::new(marketplace::FOLDER))
                && !marketplace_is_intact(&volume, self.ledger.index()?.as_ref()))
            || volume::read_file(&volume.join(INDEX_FILE)) != Ok(self.ledger.fact(Fact::Index)?))
    }

    /// A swap that the ledger did not record may not have passed its last check, so it is undone.
    /// Its drop is still in `inbound/`.
    fn undo_unrecorded(&self, volume: &Path, names: &[OsString]) -> Result<()> {
        let in_service = self.ledger.in_service()?;
        let keys = self.ledger.keys()?;
        let undone = |name: &SkillName| {
            Entry::new(Event::Repaired).named(name).detail("an interrupted change was undone")
        };
        let id_in = |folder: &Path| volume::sealed_in(folder).map(|it| Digest::of(&it.payload));
        let is_folder = |path: &Path| path.symlink_metadata().is_ok_and(|it| it.is_dir());

        for staging in names.iter().filter(|name| volume::is_staging(name)) {
            let aside = volume.join(staging).join(ASIDE);
            let staging = volume.join(staging);
            let kept = id_in(&aside).filter(|_| is_folder(&staging) && is_folder(&aside));
            let Some((name, _)) = in_service.iter().find(|(_, id)| Some(**id) == kept) else {
                continue;
            };
            let target = volume.join(name.as_str());
            if id_in(&target) != kept {
                match target.symlink_metadata() {
                    Ok(_) => durable::exchange(&aside, &target),
                    Err(_) => fs::rename(&aside, &target),
                }?;
                durable::sync_folder(volume)?;
                self.record(undone(name))?;
            }
        }
        for name in names.iter().filter_map(|name| name_of(name)) {
            let folder = volume.join(name.as_str());
            let ours = || volume::sealed_in(&folder).is_some_and(|it| keys.check(&it).is_ok());
            if !in_service.contains_key(&name) && ours() {
                self.withdraw(name.as_str(), undone(&name), &[])?;
            }
        }
        Ok(())
    }

    fn recover_index(&self, volume: &Path, names: &[OsString], crashed: bool) -> Result<()> {
        let index = self.ledger.index()?;
        let base = index.as_ref().and_then(|index| index.base);
        let found = volume::read_file(&volume.join(INDEX_FILE));
        let base_intact = base.is_none_or(|base| {
            let file = volume::read_file(&volume.join(base_file(base)));
            file.ok().flatten().is_some_and(|file| Digest::of(&file) == base)
        });
        let is_stray = |name: &&OsString| {
            volume::is_index(name)
                && *name != INDEX_FILE
                && base.is_none_or(|it| **name != *base_file(it))
        };
        let strays: Vec<&OsString> = names.iter().filter(is_stray).collect();
        if found == Ok(self.ledger.fact(Fact::Index)?)
            && base_intact
            && strays.is_empty()
            && marketplace_is_intact(volume, index.as_ref())
        {
            return Ok(());
        }

        let (event, detail) = match crashed {
            true => (Event::Repaired, "an interrupted change had left the index behind"),
            false => (
                Event::Tampered,
                "the index or the marketplace was missing or changed, and was written again",
            ),
        };
        tracing::warn!("{detail}");
        let staging = self.staging()?;
        for stray in strays.iter().map(|name| volume.join(name)) {
            if stray.symlink_metadata().is_ok() {
                durable::remove(&stray)?;
            }
        }
        let entry = Entry { source: INDEX_FILE.into(), ..Entry::new(event).detail(detail) };
        let change = |index: &mut Index, _| {
            if base_intact { Ok(()) } else { self.rebase(index, staging.path()) }
        };
        self.commit(entry, change)?.install()
    }
}

fn marketplace_is_intact(volume: &Path, index: Option<&Index>) -> bool {
    let plugins = index.and_then(|index| index.plugins.as_ref());
    plugins.is_none_or(|plugins| marketplace::check(volume, plugins).is_ok())
}
