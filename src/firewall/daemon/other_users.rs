//! What others may be doing with a drop: still writing it, or owning folders that we cannot empty.

use std::fs::File;
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use nix::fcntl::OFlag;
use nix::sys::statfs::{FsType, NFS_SUPER_MAGIC, statfs};
use nix::unistd::{AccessFlags, access, geteuid};
use walkdir::WalkDir;

use super::fingerprint::walk;
use crate::sandbox::is_open_for_writing;
use crate::skill::{Escaped, Limits};

/// NFS, CIFS and SMB2, which refuse a lease whether or not anyone is writing.
const REMOTE: [FsType; 3] = [NFS_SUPER_MAGIC, FsType(0xff53_4d42), FsType(0xfe53_4d42)];

/// Whether any process has a file of the drop open for writing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Writers {
    None,
    Unknown,
    Some,
}

impl Writers {
    pub fn of(drop: &Path, limits: &Limits) -> Self {
        let inbound = drop.parent().unwrap_or(drop);
        if statfs(inbound).is_ok_and(|it| REMOTE.contains(&it.filesystem_type())) {
            return Self::Unknown;
        }
        let flags = OFlag::O_NOFOLLOW | OFlag::O_NONBLOCK | OFlag::O_NOCTTY;
        let of_file = |entry: walkdir::DirEntry| {
            let file = File::options().read(true).custom_flags(flags.bits()).open(entry.path());
            match file.ok().and_then(is_open_for_writing) {
                Some(true) => Self::Some,
                Some(false) => Self::None,
                None => Self::Unknown,
            }
        };
        let files = walk(drop, limits).filter(|entry| entry.file_type().is_file());
        files.map(of_file).max().unwrap_or(Self::None)
    }
}

/// Asked first, so that a drop is never left half deleted under a name that no one looks at.
pub fn require_removable(drop: &Path) -> io::Result<()> {
    for entry in WalkDir::new(drop).follow_root_links(false).into_iter().flatten() {
        let Ok(found) = entry.path().symlink_metadata() else { continue };
        let is_closed = || access(entry.path(), AccessFlags::W_OK | AccessFlags::X_OK).is_err();
        if found.is_dir() && found.uid() != geteuid().as_raw() && is_closed() {
            let (folder, owner) = (Escaped::path(entry.path()), found.uid());
            return Err(io::Error::other(format!("the folder {folder} belongs to user {owner}")));
        }
    }
    Ok(())
}
