//! Writes that survive a crash whole or not at all.
//!
//! A file or a folder is written under a staging name, synced, and renamed into place. Whatever has
//! a staging name at the next start was left by a crash.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::thread;

use nix::fcntl::AT_FDCWD;
use nix::sys::stat::{FchmodatFlags, Mode, fchmodat};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::audit::volume::{STAGING_PREFIX, is_staging};
use crate::skill::{MANIFEST_FILE, Tree};

/// Where in a staging folder a tree is assembled, and the one that it replaced then lies. It is one
/// level down, so that neither is ever exposed.
pub const ASIDE: &str = "skill";
/// Syncs that wait together share one flush of the disk.
const SYNCS_AT_ONCE: usize = 8;

/// Replaces the file at `path` with what `fill` writes.
pub fn write_file(
    path: &Path,
    mode: u32,
    fill: impl FnOnce(&mut fs::File) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    let mut file = tempfile::Builder::new().prefix(STAGING_PREFIX).tempfile_in(folder)?;
    fill(file.as_file_mut())?;
    file.as_file().set_permissions(Permissions::from_mode(mode))?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    sync_folder(folder)
}

/// A tree that has taken its place in one step. Dropping this deletes what it replaced.
pub struct Swap {
    staging: TempDir,
    target: PathBuf,
    replaced: bool,
}

impl Swap {
    /// Assembles `tree` beside `target`, where no other user can see it, and swaps it in.
    pub fn new(target: &Path, tree: &Tree) -> io::Result<Self> {
        let (volume, name) =
            target.parent().zip(target.file_name()).ok_or(ErrorKind::InvalidInput)?;
        Ok(Self::all(volume, &[(name, tree)])?.remove(0))
    }

    /// The same for several names in `volume`, with one round of syncs. If one fails, all are undone.
    pub fn all(volume: &Path, trees: &[(&OsStr, &Tree)]) -> io::Result<Vec<Self>> {
        let mut assembled = Vec::new();
        let mut written = Vec::new();
        for (name, tree) in trees {
            let staging = staging_folder(volume)?;
            written.extend(write_unsynced(&staging.path().join(ASIDE), tree)?);
            assembled.push((staging, volume.join(name)));
        }
        sync_all(&written)?;

        let mut swaps = Vec::new();
        let swapped = assembled.into_iter().try_for_each(|(staging, target)| {
            let replaced = put_in_place(&staging.path().join(ASIDE), &target)?;
            swaps.push(Self { staging, target, replaced });
            Ok(())
        });
        match swapped.and_then(|()| sync_folder(volume)) {
            Ok(()) => Ok(swaps),
            Err(error) => Self::undo_all(swaps).and(Err(error)),
        }
    }

    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Goes on after a failure, since a swap that is only dropped would stand.
    pub fn undo_all(swaps: impl IntoIterator<Item = Self>) -> io::Result<()> {
        let outcomes: Vec<_> = swaps.into_iter().map(Self::undo).collect();
        outcomes.into_iter().collect()
    }

    /// Puts back what was there before. If it cannot, it leaves what a crash would.
    fn undo(mut self) -> io::Result<()> {
        let (aside, target) = (self.staging.path().join(ASIDE), &self.target);
        if self.replaced { exchange(&aside, target) } else { fs::rename(target, aside) }
            .inspect_err(|_| self.staging.disable_cleanup(true))?;
        sync_folder(self.target.parent().ok_or(ErrorKind::InvalidInput)?)
    }
}

/// Says whether something was at `target`. If so, it is now at `assembled`.
pub fn put_in_place(assembled: &Path, target: &Path) -> io::Result<bool> {
    let replaces = target.symlink_metadata().is_ok();
    if replaces { exchange(assembled, target) } else { fs::rename(assembled, target) }?;
    Ok(replaces)
}

/// A folder that is already there keeps the mode that its operator gave it.
pub fn create_folder(folder: &Path, mode: u32) -> io::Result<()> {
    let parent = folder.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(parent)?;
    // Never more open than `mode`, even if a crash comes before the umask is undone.
    match fs::DirBuilder::new().mode(mode).create(folder) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && folder.is_dir() => Ok(()),
        Err(error) => Err(error),
        Ok(()) => {
            fs::set_permissions(folder, Permissions::from_mode(mode))?;
            sync_folder(if parent == Path::new("") { Path::new(".") } else { parent })
        }
    }
}

pub fn staging_folder(volume: &Path) -> io::Result<TempDir> {
    let private = Permissions::from_mode(0o700);
    tempfile::Builder::new().prefix(STAGING_PREFIX).permissions(private).tempdir_in(volume)
}

/// Whether this user can write in `folder`, and its file system can swap two folders.
pub fn probe(folder: &Path) -> io::Result<()> {
    let scratch = staging_folder(folder)?;
    let one = staging_folder(scratch.path())?;
    let other = staging_folder(scratch.path())?;
    exchange(one.path(), other.path())
}

pub fn write_tree(root: &Path, tree: &Tree) -> io::Result<()> {
    sync_all(&write_unsynced(root, tree)?)
}

/// Gives what it wrote. Modes are set outright: the agent runs as another user, whatever our umask.
fn write_unsynced(root: &Path, tree: &Tree) -> io::Result<Vec<PathBuf>> {
    let mut files: Vec<_> = tree.files().iter().collect();
    // An agent that looks into dot-folders must not find a manifest before its files.
    files.sort_by_key(|(path, _)| {
        (path.as_str().ends_with(MANIFEST_FILE), path.as_str() == MANIFEST_FILE)
    });
    let folders: BTreeSet<&Path> =
        files.iter().flat_map(|(path, _)| Path::new(path.as_str()).ancestors().skip(1)).collect();
    for folder in &folders {
        fs::create_dir(root.join(folder))?;
        fs::set_permissions(root.join(folder), Permissions::from_mode(0o755))?;
    }
    for (path, file) in &files {
        let mut output = fs::File::create_new(root.join(path.as_str()))?;
        output.write_all(&file.bytes)?;
        output.set_permissions(Permissions::from_mode(if file.executable {
            0o755
        } else {
            0o644
        }))?;
    }
    let written = files.iter().map(|(path, _)| Path::new(path.as_str())).chain(folders);
    Ok(written.map(|path| root.join(path)).collect())
}

/// Syncs files and folders, several at a time.
pub fn sync_all(paths: &[PathBuf]) -> io::Result<()> {
    let sync = |share: &[PathBuf]| share.iter().try_for_each(|it| fs::File::open(it)?.sync_all());
    thread::scope(|scope| {
        let shares = paths.chunks(paths.len().div_ceil(SYNCS_AT_ONCE).max(1));
        let start =
            |share| (share, thread::Builder::new().spawn_scoped(scope, move || sync(share)));
        shares.map(start).collect::<Vec<_>>().into_iter().try_for_each(|started| match started {
            (_, Ok(helper)) => helper.join().unwrap_or_else(|it| std::panic::resume_unwind(it)),
            // If no thread can be started, this one does the work.
            (share, Err(_)) => sync(share),
        })
    })
}

/// How a published skill differs from what `write_tree` makes, in ways that no certificate covers.
pub fn deviations(root: &Path) -> io::Result<Vec<String>> {
    let mut deviations = Vec::new();
    for entry in WalkDir::new(root).follow_root_links(false) {
        let entry = entry?;
        let mode = entry.path().symlink_metadata()?.permissions().mode();
        let is_folder = entry.file_type().is_dir();
        let shown = entry.path().strip_prefix(root).ok().filter(|_| entry.depth() > 0);
        let shown = shown.unwrap_or(Path::new("its folder")).display();
        // A folder can inherit the set-group-id bit from the volume.
        let mode = mode & if is_folder { 0o777 } else { 0o7777 };
        if mode != 0o755 && (is_folder || mode != 0o644) {
            deviations.push(format!("the mode of {shown} was changed to {mode:o}"));
        } else if is_folder && fs::read_dir(entry.path())?.next().is_none() {
            deviations.push(format!("{shown} was added"));
        }
    }
    Ok(deviations)
}

/// Undoes a change of mode that would keep this user from reading or removing `root`. What it
/// cannot undo, the next step will name.
pub fn reopen(root: &Path) {
    let mut pending = vec![root.to_owned()];
    while let Some(path) = pending.pop() {
        let Ok(found) = path.symlink_metadata() else { continue };
        let needed = if found.is_dir() { 0o700 } else { 0o400 };
        if found.permissions().mode() & needed != needed {
            let mode = if found.is_dir() { Mode::S_IRWXU } else { Mode::S_IRUSR };
            let _ = fchmodat(AT_FDCWD, &path, mode, FchmodatFlags::NoFollowSymlink);
        }
        if found.is_dir() {
            pending.extend(fs::read_dir(&path).into_iter().flatten().flatten().map(|it| it.path()));
        }
    }
}

pub fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    use nix::fcntl::{RenameFlags, renameat2};
    Ok(renameat2(AT_FDCWD, one, AT_FDCWD, other, RenameFlags::RENAME_EXCHANGE)?)
}

pub fn sync_folder(folder: &Path) -> io::Result<()> {
    fs::File::open(folder)?.sync_all()
}

/// Removes a file, a link or a whole folder, following no link.
pub fn remove(path: &Path) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

/// Removes what a crash left in `folder`. The caller holds the lock of those who write there.
pub fn remove_leftovers(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if is_staging(&entry.file_name()) {
            remove(&entry.path())?;
        }
    }
    Ok(())
}
