//! Copying a drop into memory without following a link or opening a special file.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::io::Read;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use nix::dir::Dir;
use nix::fcntl::{AT_FDCWD, AtFlags, OFlag, openat, readlinkat};
use nix::sys::stat::{Mode, SFlag, fstatat};

use crate::skill::{Entry, Escaped, Finding, Limits, Node, Snapshot};

/// Each name is opened relative to its open folder, so a swap in mid-read cannot redirect it.
const OPEN: OFlag =
    OFlag::O_NOFOLLOW.union(OFlag::O_NONBLOCK).union(OFlag::O_NOCTTY).union(OFlag::O_CLOEXEC);

impl Snapshot {
    /// If `path` is itself a link, the snapshot is of the link.
    pub fn read(path: &Path, limits: &Limits) -> Result<Snapshot, Finding> {
        Self::read_without(path, &BTreeSet::new(), limits)
    }

    /// The same, less the parts of a folder that are read on their own.
    pub fn read_without(
        path: &Path,
        without: &BTreeSet<PathBuf>,
        limits: &Limits,
    ) -> Result<Snapshot, Finding> {
        let name = path.file_name().unwrap_or(path.as_os_str());
        let mut copy = Copy { limits, without, entries: Vec::new(), names: 0, bytes: 0 };
        let is_folder =
            kind(AT_FDCWD, path.as_os_str()).map_err(unreadable(b""))? == SFlag::S_IFDIR;
        if is_folder {
            copy.folder(AT_FDCWD, path.as_os_str(), b"", 0)?;
        } else {
            copy.entry(AT_FDCWD, path.as_os_str(), name.as_bytes().to_vec(), 0)?;
        }
        copy.entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Snapshot { name: Escaped::path(Path::new(name)), is_folder, entries: copy.entries })
    }
}

struct Copy<'a> {
    limits: &'a Limits,
    without: &'a BTreeSet<PathBuf>,
    entries: Vec<Entry>,
    names: usize,
    bytes: usize,
}

impl Copy<'_> {
    fn folder(
        &mut self,
        parent: BorrowedFd,
        name: &OsStr,
        path: &[u8],
        depth: usize,
    ) -> Result<(), Finding> {
        if depth > self.limits.nesting {
            return Err(Finding::limit("nesting", self.limits.nesting));
        }
        let mut folder = Dir::openat(parent, name, OPEN | OFlag::O_DIRECTORY, Mode::empty())
            .map_err(unreadable(path))?;
        let mut names = Vec::new();
        for child in folder.iter() {
            let child = child.map_err(unreadable(path))?.file_name().to_bytes().to_vec();
            if child != b"." && child != b".." {
                self.names += 1;
                names.push(child);
            }
            if self.names > self.limits.drop_files {
                return Err(Finding::limit("drop_files", self.limits.drop_files));
            }
        }
        names.iter().try_for_each(|child| {
            let path = if path.is_empty() { child.clone() } else { [path, b"/", child].concat() };
            if self.without.contains(Path::new(OsStr::from_bytes(&path))) {
                return Ok(());
            }
            self.entry(folder.as_fd(), OsStr::from_bytes(child), path, depth)
        })
    }

    fn entry(
        &mut self,
        parent: BorrowedFd,
        name: &OsStr,
        path: Vec<u8>,
        depth: usize,
    ) -> Result<(), Finding> {
        let node = match kind(parent, name).map_err(unreadable(&path))? {
            SFlag::S_IFDIR => return self.folder(parent, name, &path, depth + 1),
            SFlag::S_IFREG => self.file(parent, name, &path)?,
            SFlag::S_IFLNK => Node::Link {
                target: readlinkat(parent, name).map_err(unreadable(&path))?.into_vec(),
            },
            _ => Node::Special,
        };
        self.bytes += path.len() + node.content().len();
        if self.bytes > self.limits.drop_bytes {
            return Err(self.too_large());
        }
        self.entries.push(Entry { path, node });
        Ok(())
    }

    fn file(&self, parent: BorrowedFd, name: &OsStr, path: &[u8]) -> Result<Node, Finding> {
        let file =
            fs::File::from(openat(parent, name, OPEN, Mode::empty()).map_err(unreadable(path))?);
        // What was opened is judged, not what the name stood for a moment ago.
        let opened = file.metadata().map_err(unreadable(path))?;
        if !opened.is_file() {
            return Ok(Node::Special);
        }
        let room = self.limits.drop_bytes - self.bytes;
        let size = usize::try_from(opened.len()).ok().filter(|&size| size <= room);
        let mut bytes = Vec::with_capacity(size.ok_or_else(|| self.too_large())?);
        file.take((room as u64).saturating_add(1))
            .read_to_end(&mut bytes)
            .map_err(unreadable(path))?;
        Ok(Node::File { bytes, executable: opened.permissions().mode() & 0o111 != 0 })
    }

    fn too_large(&self) -> Finding {
        Finding::limit("drop_bytes", self.limits.drop_bytes)
    }
}

fn kind(parent: BorrowedFd, name: &OsStr) -> nix::Result<SFlag> {
    let mode = fstatat(parent, name, AtFlags::AT_SYMLINK_NOFOLLOW)?.st_mode;
    Ok(SFlag::from_bits_truncate(mode) & SFlag::S_IFMT)
}

fn unreadable<E: ToString>(path: &[u8]) -> impl Fn(E) -> Finding {
    |cause| {
        Finding::new(rule!("package.unreadable"))
            .in_file(&String::from_utf8_lossy(path))
            .because(cause)
    }
}
