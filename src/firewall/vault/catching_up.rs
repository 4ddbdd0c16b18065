//! Bringing a ledger that is old, empty or damaged up to what the volume's signed index says.
//!
//! The index is believed only if a key of this vault leads to it. What it lists is in service, all
//! else is out, and its keys are the vault's.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rusqlite::ErrorCode;

use super::record_file::unless_missing;
use super::staleness::is_signed_for;
use super::volume::{self, base_file};
use super::{
    Behind, DaemonState, Entry, Event, Layout, Ledger, Store, Vault, key_files, lock_and_tidy,
};
use crate::audit::{Index, KeyHistory, Listing};
use crate::firewall::signing::PrivateKey;
use crate::skill::SkillName;

#[derive(Default)]
pub struct CaughtUp {
    /// False if there was nothing to do.
    pub changed: bool,
    /// The volume had a version that the ledger did not.
    pub taken_over: Vec<SkillName>,
    /// The volume no longer had them.
    pub taken_out: Vec<SkillName>,
    /// Listed by an index that no key of this vault vouches for, and so not in service.
    pub unvouched: Vec<SkillName>,
    /// The newest private key was lost, so every verifier needs the new public one.
    pub has_new_key: bool,
    /// Files that were in the way, and are kept as evidence.
    pub set_aside: Vec<PathBuf>,
}

/// An index that is later than the ledger.
pub(super) struct Later {
    pub index: Index,
    pub listing: Listing,
    pub is_vouched: bool,
}

impl Vault {
    pub fn open_and_catch_up(layout: Layout) -> Result<(Self, CaughtUp)> {
        let file = lock_without_a_daemon(&layout)?;
        let mut caught_up = CaughtUp::default();
        if has_a_damaged_ledger(&layout)? {
            caught_up.set_aside.push(set_aside(&layout.ledger_file())?);
        }
        if is_damaged(Store::open(&layout.store_file()), Store::is_whole)? {
            caught_up.set_aside.push(set_aside(&layout.store_file())?);
        }
        if let Some(ledger) = layout.started_ledger()? {
            require_a_key_for_the_volume(&layout, None, &ledger)?;
        }
        caught_up.changed = match layout.require_current() {
            Err(error) if !error.is::<Behind>() => return Err(error),
            current => current.is_err() || !caught_up.set_aside.is_empty(),
        };
        Self::catch_up(layout, file, caught_up, Entry::new(Event::Recovered))
    }

    /// Rulings are also taken from any ledger that was set aside.
    pub(super) fn catch_up(
        layout: Layout,
        file: fs::File,
        mut caught_up: CaughtUp,
        entry: Entry,
    ) -> Result<(Self, CaughtUp)> {
        let ledger = layout.started_ledger()?;
        let later = later_index(&layout, ledger.as_ref(), &caught_up.set_aside)?;
        let keys = match &later {
            Some(later) => Some(later.index.checkpoint.keys.clone()),
            None => ledger.as_ref().map(Ledger::keys).transpose()?,
        };
        let had_key = layout.check_key()?.is_some();
        let (key, was_replaced) = usable_key(&layout, keys.as_ref())?;
        caught_up.has_new_key = was_replaced || !had_key;
        caught_up.changed |= was_replaced;
        Self::open_locked(layout, file, key, |lock| {
            if caught_up.changed {
                lock.follow(later, keys, entry, &mut caught_up)?;
            }
            Ok(caught_up)
        })
    }
}

pub(super) fn lock_without_a_daemon(layout: &Layout) -> Result<fs::File> {
    let file = lock_and_tidy(layout)?;
    let is_alone = DaemonState::of(layout)? == DaemonState::Absent;
    ensure!(is_alone, "a daemon is watching this vault; stop it first");
    Ok(file)
}

/// A vault that has lost its key began again with one that an `older` ledger cannot vouch for. To pass
/// over its index would undo its removals and revocations, and to believe it would trust anyone.
pub(super) fn require_a_key_for_the_volume(
    layout: &Layout,
    own: Option<&Ledger>,
    older: &Ledger,
) -> Result<()> {
    let Some(index) = layout.index_file().and_then(|file| Index::open(&file).ok()) else {
        return Ok(());
    };
    let key = older.keys()?.current().clone();
    let is_later = index.serial > older.serial()? && index.checkpoint.keys.get(key.id()).is_some();
    ensure!(
        !is_later || is_signed_for(&index, &[layout.anchors(own), vec![key]].concat()),
        "the volume is later than this state, and signed by a key that it does not know. Name a copy of \
         the vault's latest public key in VAULT_SKILLS_PUBLIC_KEY_FILE, and run this again"
    );
    Ok(())
}

pub(super) fn has_a_damaged_ledger(layout: &Layout) -> Result<bool> {
    is_damaged(layout.started_ledger(), Ledger::is_whole)
}

/// A fault of the machine, or a newer format, is an error.
fn is_damaged<T>(opened: Result<Option<T>>, is_whole: fn(&T) -> bool) -> Result<bool> {
    let is_damage = |error: &anyhow::Error| {
        let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
        matches!(code, Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
    };
    match opened {
        Err(error) if is_damage(&error) => Ok(true),
        opened => Ok(opened?.is_some_and(|it| !is_whole(&it))),
    }
}

/// Renames a file, with any journal of SQLite's that belongs to it.
pub(super) fn set_aside(path: &Path) -> Result<PathBuf> {
    let aside = path.with_added_extension(format!("before-{}", Timestamp::now().as_millisecond()));
    let journal = |path: &Path| PathBuf::from(format!("{}-journal", path.display()));
    let rename = || -> io::Result<_> {
        fs::rename(path, &aside)?;
        unless_missing(fs::rename(journal(path), journal(&aside)))
    };
    rename().with_context(|| format!("cannot move {} aside", path.display()))?;
    Ok(aside)
}

/// The latest that the volume shows, or a ledger that was set aside, if it is later than `ledger`.
fn later_index(
    layout: &Layout,
    ledger: Option<&Ledger>,
    set_aside: &[PathBuf],
) -> Result<Option<Later>> {
    let mut anchors = layout.anchors(ledger);
    anchors.extend(layout.check_key()?);
    let of_volume = layout.index_file().and_then(|file| Index::open(&file).ok()).map(|index| {
        let base =
            index.base.map(|base| volume::read_file(&layout.certified().join(base_file(base))));
        let listing = base.transpose().and_then(|base| index.listing(base.flatten().as_deref()));
        (index, listing.context("cannot read the volume's index"))
    });
    let of_ledger = |file: &PathBuf| {
        let other = Ledger::open(file).ok()?;
        let index = other.index().ok()?.filter(|index| is_signed_for(index, &anchors))?;
        Some((index, Ok(other.in_service().ok()?)))
    };
    let shown = set_aside.iter().filter_map(of_ledger).chain(of_volume);
    let latest = shown.max_by_key(|(index, _)| (is_signed_for(index, &anchors), index.serial));
    let Some((index, listing)) = latest else { return Ok(None) };
    let is_vouched = is_signed_for(&index, &anchors);
    if let Some(ledger) = ledger
        && !(is_vouched && index.serial > ledger.serial()?)
    {
        return Ok(None);
    }
    Ok(Some(Later { index, listing: listing?, is_vouched }))
}

/// The vault's key, or a new one if `keys` shows it to be retired or revoked, and which it is.
fn usable_key(layout: &Layout, keys: Option<&KeyHistory>) -> Result<(PrivateKey, bool)> {
    let key = key_files::load_or_create(layout)?;
    let public = key.public();
    if keys.is_none_or(|keys| *keys.current() == public || keys.get(public.id()).is_none()) {
        return Ok((key, false));
    }
    ensure!(
        !layout.has_given_key(),
        "{} was rotated out or revoked; give the vault its newest key, or a new one",
        layout.private_key().display()
    );
    // Otherwise a crash just here would leave two halves that do not agree.
    unless_missing(fs::remove_file(layout.public_key()))?;
    let key = PrivateKey::generate()?;
    key_files::write_private(layout, &key).map(|()| (key, true))
}
