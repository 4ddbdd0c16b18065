//! What the file system says of a drop, without a byte of it being read.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use walkdir::WalkDir;

use crate::skill::{Digest, Limits, Snapshot};

/// What browsers and copy tools call a file that they are still writing.
pub const DOWNLOAD_ENDINGS: &[&str] =
    &[".part", ".partial", ".crdownload", ".download", ".opdownload", ".filepart", ".aria2"];

pub const HALF_FILLED_LOOKS: u32 = 15;

/// When an inode last changed, in seconds and nanoseconds. A copy or a rename cannot keep this time.
pub type Changed = (i64, i64);

/// Differs whenever a name, size, mode or time in the drop does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint {
    /// The same after a restart, so the ledger knows an arrival by it.
    pub digest: Digest,
    /// A drop has arrived when the last part of it has.
    pub changed: Changed,
    pub bytes: u64,
    pub has_an_archive: bool,
    /// How many looks in a row must find it so, before it counts as complete.
    pub looks_needed: u32,
}

impl Fingerprint {
    /// `None` if the drop is gone.
    pub fn of(inbound: &Path, name: &OsStr, limits: &Limits) -> Option<Self> {
        let root = inbound.join(name);
        let mut changed = changed(&root)?;
        let mut parts = Vec::new();
        let mut bytes = 0_u64;
        let (mut may_hold_a_skill, mut downloading, mut has_an_archive) = (false, false, false);
        for entry in walk(&root, limits) {
            let name = entry.file_name().to_string_lossy();
            let is_lone_file = entry.depth() == 0 && !entry.file_type().is_dir();
            may_hold_a_skill |= is_lone_file || Snapshot::may_mark_a_skill(&name);
            has_an_archive |= Snapshot::is_archive_name(&name);
            downloading |= DOWNLOAD_ENDINGS.iter().any(|ending| name.ends_with(ending));
            let state = entry.path().symlink_metadata().map_or(String::new(), |it| {
                changed = changed.max((it.ctime(), it.ctime_nsec()));
                bytes = bytes.saturating_add(it.size());
                format!(
                    "{} {} {} {} {}",
                    it.ino(),
                    it.size(),
                    it.mode(),
                    it.ctime(),
                    it.ctime_nsec()
                )
            });
            let path = entry.path().strip_prefix(inbound).unwrap_or(entry.path());
            parts.push(Digest::of_parts([path.as_os_str().as_bytes(), state.as_bytes()]));
        }
        // A folder that looks half filled gets longer, but not for ever.
        let looks_needed = match (downloading, may_hold_a_skill) {
            (true, _) => 60,
            (false, false) => HALF_FILLED_LOOKS,
            (false, true) => 2,
        };
        let digest = Digest::of_parts(parts.into_iter().map(String::from));
        Some(Self { digest, changed, bytes, has_an_archive, looks_needed })
    }
}

/// `None` if nothing is there.
pub fn changed(path: &Path) -> Option<Changed> {
    path.symlink_metadata().ok().map(|it| (it.ctime(), it.ctime_nsec()))
}

/// One entry past the limits is enough: that drop will be refused whatever else it holds.
pub fn walk(root: &Path, limits: &Limits) -> impl Iterator<Item = walkdir::DirEntry> {
    let walk =
        WalkDir::new(root).follow_root_links(false).max_depth(limits.nesting.saturating_add(2));
    walk.into_iter().take(limits.drop_files.saturating_add(2)).flatten()
}
