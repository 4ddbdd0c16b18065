//! The fetcher's two volumes: a drop in `inbound/`, and in `origins/` where it came from.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::record_file::unless_missing;
use super::{Layout, pack};
use crate::audit::volume;
use crate::durable;
use crate::scanner::RecordedOrigin;
use crate::skill::{Digest, Entry, Finding, Limits, Listing, Node, Origin, Snapshot};

const VERSION: u32 = 1;
const MAX_RECORD_BYTES: usize = 4096;
/// The daemon may be another user, and the folders decide who gets as far as the files.
const READABLE: u32 = 0o644;
const STAGING_PREFIX: &str = ".fetching-";
/// Packing takes seconds, so anything older was left by a fetcher that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60);

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    drop: Digest,
    origin: Origin,
}

/// The part of a vault that a fetcher may touch.
pub struct InboundWriter(Layout);

impl InboundWriter {
    pub fn open(layout: Layout) -> Result<Self> {
        for folder in [layout.inbound(), layout.origins()] {
            durable::create_folder(&folder, 0o755)
                .with_context(|| format!("cannot create {}", folder.display()))?;
        }
        remove_leftovers(&layout.inbound());
        Ok(Self(layout))
    }

    /// Leaves `folder` in `inbound/` as one archive, which appears only once its origin is on
    /// record. Whoever can write to `inbound/` can remove a file, which is not so of a folder.
    pub fn deliver(&self, mut folder: Snapshot, listing: &Listing) -> Result<PathBuf> {
        let inbound = self.0.inbound();
        let cannot = || format!("cannot write to {}", inbound.display());
        // A drop's digest covers its name, so the same files from two places get two records.
        let identity = [serde_json::to_string(listing)?, folder.digest().to_string()];
        let name = format!("{}-{}.tar.gz", folder.name, Digest::of_parts(identity).short());
        // A skill that declares no name takes its folder's.
        for entry in &mut folder.entries {
            entry.path.splice(..0, format!("{}/", folder.name).into_bytes());
        }

        let staging = tempfile::Builder::new().prefix(STAGING_PREFIX).tempfile_in(&inbound);
        let packed = staging.with_context(cannot)?.into_temp_path();
        let bytes = pack::pack_repeatably(&folder, &packed)
            .and_then(|()| fs::set_permissions(&packed, Permissions::from_mode(READABLE)))
            .and_then(|()| fs::read(&packed))
            .with_context(cannot)?;
        let node = Node::File { bytes, executable: false };
        let entries = vec![Entry { path: name.as_str().into(), node }];
        let as_found = Snapshot { name: name.as_str().into(), is_folder: false, entries };
        self.record(as_found.digest(), listing)?;

        let target = inbound.join(name);
        packed.persist(&target).with_context(cannot)?;
        durable::sync_folder(&inbound).with_context(cannot)?;
        Ok(target)
    }

    fn record(&self, drop: Digest, listing: &Listing) -> Result<()> {
        let origin = Origin::Fetched(Box::new(listing.clone()));
        let json = serde_json::to_vec_pretty(&Record { version: VERSION, drop, origin })?;
        let path = record_path(&self.0, drop);
        durable::write_file(&path, READABLE, |file| file.write_all(&json))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

pub fn origin_of(layout: &Layout, drop: Digest) -> Result<RecordedOrigin> {
    let path = record_path(layout, drop);
    let found = unless_missing(path.symlink_metadata());
    if found.with_context(|| format!("cannot read {}", path.display()))?.is_none() {
        return Ok(RecordedOrigin::Known(Origin::Local));
    }
    Ok(match read(&path, drop) {
        Ok(origin) => RecordedOrigin::Known(origin),
        Err(cause) => RecordedOrigin::Damaged(
            Finding::new(rule!("origin.damaged")).because(format!("{}: {cause}", path.display())),
        ),
    })
}

/// The fetcher faces the network, so its records are read with the same care as a drop.
fn read(path: &Path, drop: Digest) -> Result<Origin> {
    let limits = Limits { drop_bytes: MAX_RECORD_BYTES, drop_files: 0, ..Limits::default() };
    let mut copy = Snapshot::read(path, &limits).map_err(|fault| anyhow!(fault.detail))?;
    let Some(Node::File { bytes, .. }) = copy.entries.pop().map(|entry| entry.node) else {
        return Err(anyhow!("it is not a regular file"));
    };
    let record: Record = serde_json::from_slice(&bytes)?;
    ensure!(record.version == VERSION, "this release does not read format {}", record.version);
    ensure!(record.drop == drop, "it is about another drop");
    Ok(record.origin)
}

fn record_path(layout: &Layout, drop: Digest) -> PathBuf {
    layout.origins().join(format!("{drop}.json"))
}

fn remove_leftovers(inbound: &Path) {
    let is_abandoned = |entry: &fs::DirEntry| -> io::Result<bool> {
        let name = entry.file_name();
        let ours = name.as_encoded_bytes().starts_with(STAGING_PREFIX.as_bytes())
            || volume::is_staging(&name);
        Ok(ours && entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > ABANDONED_AFTER))
    };
    for entry in fs::read_dir(inbound).into_iter().flatten().flatten() {
        if is_abandoned(&entry).unwrap_or(false) {
            // We may be unable to remove another user's file, which must not stop the fetch.
            let _ = fs::remove_file(entry.path());
        }
    }
}
