//! Signing the certificates on the volume again, with the current key.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nix::fcntl::{AT_FDCWD, OFlag, open, renameat};
use nix::sys::stat::Mode;

use super::indexing::write_readable;
use super::{Lock, volume};
use crate::durable;
use crate::skill::{CERTIFICATE_FILE, Digest};

/// Past this many files, one sync of their file system is quicker than one for each.
const MANY: usize = 64;

impl Lock<'_> {
    /// Only the ledger's own payloads are signed, so nothing that a thief put on the volume gains.
    /// Returns how many needed it.
    pub(super) fn resign_volume(&self) -> Result<usize> {
        let staging = self.staging()?;
        let signer = self.key.public().id();
        let mut files = Vec::new();
        let mut folders = Vec::new();
        for (name, id) in self.ledger.in_service()? {
            let folder = self.layout().certified().join(name.as_str());
            let is_folder = folder.symlink_metadata().is_ok_and(|it| it.is_dir());
            let Some(found) = volume::sealed_in(&folder).filter(|_| is_folder) else { continue };
            if Digest::of(&found.payload) == id && found.signer != signer {
                let file = staging.path().join(files.len().to_string());
                write_readable(&file, &self.key.seal(&found.payload)?)
                    .with_context(|| format!("cannot sign {} again", folder.display()))?;
                files.push(file);
                folders.push(folder);
            }
        }
        sync(&files)?;
        for (file, folder) in files.iter().zip(&folders) {
            replace_certificate(file, folder)
                .with_context(|| format!("cannot sign {} again", folder.display()))?;
        }
        sync(&folders)?;
        Ok(files.len())
    }
}

fn replace_certificate(file: &Path, folder: &Path) -> nix::Result<()> {
    let flags = OFlag::O_DIRECTORY | OFlag::O_NOFOLLOW | OFlag::O_CLOEXEC;
    renameat(AT_FDCWD, file, open(folder, flags, Mode::empty())?, CERTIFICATE_FILE)
}

fn sync(paths: &[PathBuf]) -> io::Result<()> {
    if paths.len() > MANY {
        return Ok(nix::unistd::syncfs(fs::File::open(&paths[0])?)?);
    }
    durable::sync_all(paths)
}
