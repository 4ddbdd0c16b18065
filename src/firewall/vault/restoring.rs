//! Reading a backup into a vault. It adds what is missing, and never takes the vault back.
//!
//! The vault keeps its ledger if that goes on from the backup's, and either is then
//! brought up to the volume. The ledger is put in
//! place last, so a restore that was cut off can be run again.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use flate2::read::GzDecoder;
use jiff::Timestamp;

use super::backup::{HEADING_FILE, Heading, SETTINGS_FILES, VERSION, is_of_a_case};
use super::catching_up::{
    has_a_damaged_ledger, lock_without_a_daemon, require_a_key_for_the_volume, set_aside,
};
use super::record_file::{list, unless_missing};
use super::{CaughtUp, Entry, Event, Layout, Store, Vault, key_files};
use crate::audit::{Index, KeyHistory, PublicKey};
use crate::durable;

const STATE_FILES: [&str; 4] = ["ledger.sqlite", "store.sqlite", "private.pem", "public.pem"];

impl Vault {
    pub fn open_and_restore(layout: Layout, archive: impl Read) -> Result<(Self, CaughtUp)> {
        let file = lock_without_a_daemon(&layout)?;
        let staging = durable::staging_folder(&layout.state())?;
        let backup = Layout::new(staging.path());
        let unusable = "the backup is damaged, or is not one; nothing was changed";
        let time = unpack(archive, &backup).context(unusable)?;
        let theirs = backup.started_ledger()?.context(unusable)?;
        theirs.verify().context(unusable)?;

        let ours = if has_a_damaged_ledger(&layout)? { None } else { layout.started_ledger()? };
        let on_volume = layout.index_file().and_then(|file| Index::open(&file).ok());
        require_a_key_for_the_volume(&layout, ours.as_ref(), &theirs)?;
        let mut histories = Vec::from_iter(on_volume.map(|it| (it.serial, it.checkpoint.keys)));
        histories
            .extend(ours.as_ref().map(|it| anyhow::Ok((it.serial()?, it.keys()?))).transpose()?);
        let later_keys = later_keys(histories, &theirs.keys()?)?;
        let keeps_its_ledger = ours.as_ref().map(|it| it.goes_on_from(&theirs)).transpose()?;
        let keeps_its_ledger = keeps_its_ledger == Some(true) && later_keys.is_some();
        let is_new = ours.is_some() && later_keys.is_none();
        drop((ours, theirs));

        let mut caught_up = CaughtUp { changed: true, ..CaughtUp::default() };
        restore_store(&backup, &layout, &mut caught_up)?;
        restore_files(&backup, &layout)?;
        restore_keys(&backup, &layout, later_keys.as_ref(), is_new, &mut caught_up)?;
        if !keeps_its_ledger {
            if layout.ledger_file().exists() {
                caught_up.set_aside.push(set_aside(&layout.ledger_file())?);
            }
            replace(&backup.ledger_file(), &layout.ledger_file())?;
        }
        drop(staging);
        let entry = Entry::new(Event::Restored).detail(format!("from the backup of {time:.0}"));
        Self::catch_up(layout, file, caught_up, entry)
    }
}

/// Gives the time of the backup.
fn unpack(archive: impl Read, into: &Layout) -> Result<Timestamp> {
    for folder in [into.state(), into.quarantine().0, into.packed_originals()] {
        durable::create_folder(&folder, 0o700)?;
    }
    let mut tar = tar::Archive::new(GzDecoder::new(archive));
    let mut members = tar.entries()?;
    let first = members.next().context("it is empty")??;
    ensure!(
        *first.path_bytes() == *HEADING_FILE.as_bytes(),
        "it does not begin with {HEADING_FILE}"
    );
    let Heading { version, time } = serde_json::from_reader(first)?;
    ensure!(version <= VERSION, "its format {version} is from a newer release");
    for member in members {
        let mut member = member?;
        let path = String::from_utf8_lossy(&member.path_bytes()).into_owned();
        let is_expected = match path.rsplit_once('/') {
            Some(("state", name)) => STATE_FILES.contains(&name) || SETTINGS_FILES.contains(&name),
            Some(("quarantine" | "state/originals", name)) => is_of_a_case(name),
            _ => false,
        };
        ensure!(is_expected, "it holds {path:?}");
        let mode = member.header().mode()? & 0o644 | 0o600;
        durable::write_file(&into.root().join(path), mode, |it| {
            io::copy(&mut member, it).map(drop)
        })?;
    }
    // The checksum is at the very end.
    io::copy(&mut tar.into_inner(), &mut io::sink())?;
    Ok(time)
}

/// Of the keys that the vault shows, each with its serial, the latest that are related to the backup's.
/// Another vault's are an error, unless that vault was only just made.
fn later_keys(shown: Vec<(u64, KeyHistory)>, backup: &KeyHistory) -> Result<Option<KeyHistory>> {
    let is_related = |keys: &KeyHistory| keys.records().any(|it| backup.get(it.key.id()).is_some());
    if !shown.iter().any(|(_, keys)| is_related(keys))
        && shown.iter().any(|(serial, _)| *serial > 0)
    {
        bail!("the backup is of another vault than this one, which is in use; nothing was changed");
    }
    let related = shown.into_iter().filter(|(_, keys)| is_related(keys));
    let latest = related.max_by_key(|(serial, _)| *serial).map(|(_, keys)| keys);
    Ok(latest.map(|keys| if keys.extends(backup) { keys } else { backup.clone() }))
}

/// The backup's store takes the place of the vault's, with all that only the vault's had.
fn restore_store(backup: &Layout, layout: &Layout, caught_up: &mut CaughtUp) -> Result<()> {
    let merged = Store::open(&backup.store_file())?.context("the backup has no store")?;
    let ours = Store::open(&layout.store_file());
    if ours.and_then(|ours| ours.map_or(Ok(()), |ours| merged.take_from(&ours))).is_err() {
        caught_up.set_aside.push(set_aside(&layout.store_file())?);
    }
    drop(merged);
    replace(&backup.store_file(), &layout.store_file())
}

fn restore_files(backup: &Layout, layout: &Layout) -> Result<()> {
    let mut files = Vec::from(SETTINGS_FILES.map(|name| backup.state().join(name)));
    for folder in [backup.quarantine().0, backup.packed_originals()] {
        files.extend(list(&folder)?.into_iter().map(|(_, path)| path));
    }
    // A case exists only once its original is safe.
    files.sort_by_key(|path| path.extension().is_some_and(|it| it == "json"));
    for from in files.iter().filter(|path| path.exists()) {
        let to = layout.root().join(from.strip_prefix(backup.root())?);
        if !to.exists() {
            copy(from, &to).with_context(|| format!("cannot write {}", to.display()))?;
        }
    }
    Ok(())
}

/// The vault keeps a key that is as new as the backup's, or newer.
fn restore_keys(
    backup: &Layout,
    layout: &Layout,
    later_keys: Option<&KeyHistory>,
    is_new: bool,
    caught_up: &mut CaughtUp,
) -> Result<()> {
    let ours = key_files::read_private(layout).ok().flatten().map(|key| key.public());
    let theirs = backup.check_key().ok().flatten();
    let known = backup.ledger()?.keys()?;
    let is_kept = |key: &PublicKey| match later_keys {
        _ if layout.has_given_key() || theirs.as_ref() == Some(key) => true,
        Some(keys) => keys.current() == key,
        // It came after the backup, so the backup's own may have been revoked.
        None => !is_new && known.get(key.id()).is_none(),
    };
    if let Some(key) = ours.filter(is_kept) {
        return key_files::write_public(layout, &key);
    }
    if !layout.has_given_key() && layout.private_key().exists() {
        caught_up.set_aside.push(set_aside(&layout.private_key())?);
    }
    if theirs.is_some() && !layout.has_given_key() {
        replace(&backup.private_key(), &layout.private_key())?;
    }
    replace(&backup.public_key(), &layout.public_key())
}

/// Within `state/`.
fn replace(from: &Path, to: &Path) -> Result<()> {
    let replace = || {
        // It would be played back into the new file.
        unless_missing(fs::remove_file(format!("{}-journal", to.display())))?;
        fs::rename(from, to)?;
        durable::sync_folder(to.parent().unwrap_or(to))
    };
    replace().with_context(|| format!("cannot write {}", to.display()))
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let mut source = File::open(from)?;
    durable::create_folder(to.parent().unwrap_or(to), 0o700)?;
    let mode = source.metadata()?.permissions().mode() & 0o777;
    durable::write_file(to, mode, |file| io::copy(&mut source, file).map(drop))
}
