//! The inbound folder: what counts as a drop, and its removal.
//!
//! To remove a drop, the daemon renames it aside, compares it with what was certified, and renames it
//! again to delete it. The two names tell the next start which step a crash interrupted.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

use super::fingerprint::{DOWNLOAD_ENDINGS, Fingerprint};
use super::other_users::{Writers, require_removable};
use crate::durable;
use crate::skill::{Digest, Escaped, Limits, Snapshot};

/// No drop has such a name, but inside a skill it is only clutter.
const TEMPORARY_ENDINGS: &[&str] = &[".tmp", ".temp", "~"];
/// A drop moved aside to be compared with what was certified. After a crash, the next start does that.
const CHECKING: &str = ".vault-checking-";
/// A drop found unchanged and being deleted. A crash finishes the deletion.
const DELETING: &str = ".vault-deleting-";
const KEPT_NAME_BYTES: usize = 200;

pub struct Inbound {
    path: PathBuf,
    limits: Limits,
}

impl Inbound {
    /// Completes or undoes the removals that a crash interrupted.
    pub fn open(path: &Path, limits: Limits) -> Result<Self> {
        let cannot = || format!("cannot read {}", path.display());
        let inbound = Self { path: path.canonicalize().with_context(cannot)?, limits };
        for entry in fs::read_dir(path).with_context(cannot)? {
            let (aside, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
            let mended = if let Some(rest) = name.as_bytes().strip_prefix(CHECKING.as_bytes()) {
                inbound.resume_removal(&aside, rest)
            } else if name.as_bytes().starts_with(DELETING.as_bytes()) {
                durable::reopen(&aside);
                durable::remove(&aside)
            } else {
                Ok(())
            };
            if let Err(error) = mended {
                tracing::warn!(path = %Escaped::path(&aside), "cannot tidy: {error}");
            }
        }
        Ok(inbound)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn names(&self) -> io::Result<Vec<OsString>> {
        drops_in(&self.path)
    }

    /// The drop that `path` is part of, and whether `path` is the drop itself.
    pub fn drop_of(&self, path: &Path) -> Option<(OsString, bool)> {
        let mut parts = path.strip_prefix(&self.path).ok()?.iter();
        let name = parts.next().filter(|name| is_drop(name))?;
        Some((name.to_owned(), parts.next().is_none()))
    }

    /// Some downloaders make the final name at once, and keep a partial one beside it.
    pub fn is_downloading(&self, name: &OsStr) -> bool {
        [".part", ".aria2"].iter().any(|ending| {
            let mut partial = name.to_owned();
            partial.push(ending);
            self.path.join(partial).exists()
        })
    }

    /// `None` if the drop is gone.
    pub fn fingerprint(&self, name: &OsStr) -> Option<Fingerprint> {
        Fingerprint::of(&self.path, name, &self.limits)
    }

    pub fn writers(&self, name: &OsStr) -> Writers {
        Writers::of(&self.path.join(name), &self.limits)
    }

    /// Removes the drop if it still has the bytes `handled`, and says whether it did.
    ///
    /// It is moved aside first, so that nothing can take its name between the comparison and
    /// the deletion.
    pub fn remove_if_unchanged(&self, name: &OsStr, handled: Digest) -> io::Result<bool> {
        require_removable(&self.path.join(name))?;
        let mut aside = OsString::from(format!("{CHECKING}{}.{}-", random()?, handled.short()));
        aside.push(OsStr::from_bytes(
            &name.as_bytes()[name.len().saturating_sub(KEPT_NAME_BYTES)..],
        ));
        let aside = self.path.join(aside);
        fs::rename(self.path.join(name), &aside)?;
        self.delete_or_put_back(&aside, name, |found| found == handled)
    }

    /// `rest` follows the prefix: a number, a dot, the start of the digest, a hyphen and the name.
    fn resume_removal(&self, aside: &Path, rest: &[u8]) -> io::Result<()> {
        let mut parts = rest.splitn(2, |&byte| byte == b'-');
        let label = parts.next().unwrap_or_default();
        let own = parts.next().unwrap_or_default();
        let is_handled = |found: Digest| label.ends_with(format!(".{}", found.short()).as_bytes());
        self.delete_or_put_back(aside, OsStr::from_bytes(own), is_handled).map(drop)
    }

    fn delete_or_put_back(
        &self,
        aside: &Path,
        name: &OsStr,
        is_handled: impl FnOnce(Digest) -> bool,
    ) -> io::Result<bool> {
        let unchanged = Snapshot::read(aside, &self.limits).is_ok_and(|mut now| {
            // A lone file's digest covers its name.
            if let (false, Some(file)) = (now.is_folder, now.entries.first_mut()) {
                file.path = name.as_bytes().to_vec();
            }
            is_handled(now.digest())
        });
        if !unchanged || Writers::of(aside, &self.limits) == Writers::Some {
            return self.put_back(aside, name).map(|()| false);
        }
        let deleting = self.path.join(format!("{DELETING}{}", random()?));
        fs::rename(aside, &deleting)?;
        // Otherwise a power cut could bring half of the drop back under its own name.
        durable::sync_folder(&self.path)?;
        durable::reopen(&deleting);
        durable::remove(&deleting).map(|()| true)
    }

    /// Under its own name, or with a number before it if a newer drop has taken that.
    fn put_back(&self, aside: &Path, name: &OsStr) -> io::Result<()> {
        let numbered = (1..1000).map(|number| {
            let mut numbered = OsString::from(format!("{number}-"));
            numbered.push(name);
            numbered
        });
        let mut candidates =
            [name.to_owned()].into_iter().chain(numbered).map(|it| self.path.join(it));
        let free = candidates.find(|path| path.symlink_metadata().is_err());
        fs::rename(aside, free.ok_or(io::ErrorKind::AlreadyExists)?)
    }
}

fn random() -> io::Result<u64> {
    getrandom::u64().map_err(|error| io::Error::other(error.to_string()))
}

pub fn drops_in(inbound: &Path) -> io::Result<Vec<OsString>> {
    let names = fs::read_dir(inbound)?.map(|entry| Ok(entry?.file_name()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| is_drop(name));
    names.sort();
    Ok(names)
}

/// What the daemon began to delete and could not.
pub fn is_undeleted(entry: &fs::DirEntry) -> bool {
    entry.file_name().as_bytes().starts_with(DELETING.as_bytes())
        && require_removable(&entry.path()).is_err()
}

/// A dot-name is some tool's work in progress, ours included.
fn is_drop(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    let partial =
        DOWNLOAD_ENDINGS.iter().chain(TEMPORARY_ENDINGS).any(|ending| name.ends_with(ending));
    !(partial || name.starts_with('.') || name == "lost+found")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inbound_with(files: &[(&str, &str)]) -> (tempfile::TempDir, Inbound) {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let inbound = Inbound::open(folder.path(), Limits::default()).unwrap();
        (folder, inbound)
    }

    #[test]
    fn a_drop_is_removed_only_if_it_is_unchanged() {
        for (name, file) in [("notes", "notes/SKILL.md"), ("SKILL.md", "SKILL.md")] {
            let (folder, inbound) = inbound_with(&[(file, "one")]);
            let digest =
                || Snapshot::read(&folder.path().join(name), &Limits::default()).unwrap().digest();
            let handled = digest();
            fs::write(folder.path().join(file), "two").unwrap();
            assert!(!inbound.remove_if_unchanged(name.as_ref(), handled).unwrap());
            assert_eq!(fs::read_to_string(folder.path().join(file)).unwrap(), "two");

            assert!(inbound.remove_if_unchanged(name.as_ref(), digest()).unwrap());
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
        }
    }

    #[test]
    fn a_folder_that_looks_half_filled_is_given_longer() {
        let (_folder, inbound) = inbound_with(&[
            ("whole/SKILL.md", ""),
            ("bare/a.py", ""),
            ("slow/SKILL.md", ""),
            ("slow/a.py.part", ""),
        ]);
        let looks = ["whole", "bare", "slow"]
            .map(|name| inbound.fingerprint(name.as_ref()).unwrap().looks_needed);
        assert_eq!(looks, [2, 15, 60]);
    }

    #[test]
    fn a_comparison_that_a_crash_cut_off_is_finished() {
        let (folder, _) = inbound_with(&[("notes/SKILL.md", "handled")]);
        let handled = Snapshot::read(&folder.path().join("notes"), &Limits::default()).unwrap();
        let aside = |name| format!("{CHECKING}7.{}-{name}/SKILL.md", handled.digest().short());
        let (folder, inbound) =
            inbound_with(&[(&aside("same"), "handled"), (&aside("edited"), "newer")]);
        assert_eq!(inbound.names().unwrap(), ["edited"]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_crash_in_mid_removal_loses_nothing_and_revives_no_fragment() {
        let (folder, inbound) = inbound_with(&[
            (".vault-checking-7-my-notes/SKILL.md", "moved aside"),
            ("my-notes/SKILL.md", "newer"),
            (".vault-deleting-8/SKILL.md", "half deleted"),
        ]);
        assert_eq!(inbound.names().unwrap(), ["1-my-notes", "my-notes"]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
