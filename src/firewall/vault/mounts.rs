//! Noticing that a volume has been unmounted. What was written to the bare folder beneath would be
//! hidden once the volume came back.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Layout;

/// The volumes that were file systems of their own when the vault was opened.
pub(super) struct Mounts(Vec<PathBuf>);

impl Mounts {
    pub(super) fn of(layout: &Layout) -> Self {
        let volumes = [layout.origins(), layout.certified(), layout.quarantine().0, layout.state()];
        Self(volumes.into_iter().filter(|volume| is_mounted(volume).unwrap_or(false)).collect())
    }

    pub(super) fn require(&self) -> Result<()> {
        for volume in &self.0 {
            // The first use of a folder that cannot be read says why.
            let mounted = is_mounted(volume).unwrap_or(true);
            ensure!(mounted, "{} is no longer mounted", volume.display());
        }
        Ok(())
    }
}

fn is_mounted(folder: &Path) -> io::Result<bool> {
    Ok(folder.metadata()?.dev() != folder.join("..").metadata()?.dev())
}
