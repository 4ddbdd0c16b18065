//! The versions that 0.1.0 kept, as `state/versions/<name>/<number>.kept`: one line of JSON, and
//! then the bytes of each file in the order of its `sizes`.
//!
//! A writer copies them all into the store in one transaction, and deletes them only afterwards. A
//! reader copies those that it is asked about into a store in memory.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{Kept, Store};
use crate::durable;
use crate::firewall::vault::Layout;
use crate::firewall::vault::record_file::{list, unless_missing};
use crate::skill::{Entry, Escaped, Node, SafePath, SkillName};

const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Format {
    version: u32,
}

#[derive(Deserialize)]
struct Sizes {
    sizes: BTreeMap<SafePath, usize>,
}

pub fn folder(layout: &Layout) -> PathBuf {
    layout.state().join("versions")
}

impl Store {
    /// The versions of one skill, for a vault that has no store yet.
    pub(in crate::firewall::vault) fn of_kept_files(
        layout: &Layout,
        name: &SkillName,
    ) -> Result<Self> {
        let store = Self::in_memory()?;
        store.import_kept_files(layout, name).map(|()| store)
    }

    pub(super) fn import_all_kept_files(&self, layout: &Layout) -> Result<()> {
        let folders = list(&folder(layout))?.into_iter().filter(|(_, path)| path.is_dir());
        let mut names = folders.filter_map(|(name, _)| SkillName::try_from(name).ok());
        names.try_for_each(|name| self.import_kept_files(layout, &name))
    }

    fn import_kept_files(&self, layout: &Layout, name: &SkillName) -> Result<()> {
        for (file, path) in list(&folder(layout).join(name.as_str()))? {
            let Some(number) = file.strip_suffix(".kept").and_then(|it| it.parse().ok()) else {
                continue;
            };
            let cannot = || format!("cannot read {}", path.display());
            let bytes = fs::read(&path).with_context(cannot)?;
            match parse(&bytes).with_context(cannot)?.filter(|(kept, _)| kept.number == number) {
                Some((kept, entries)) => self.insert(&kept, Some(&entries))?,
                // Its bytes and its number are kept all the same.
                None => {
                    tracing::warn!("{} is damaged", Escaped::path(&path));
                    self.insert_row(name, number, &bytes, None)?;
                }
            }
        }
        Ok(())
    }
}

/// The first line alone. `None` if it is missing or damaged.
pub fn head(layout: &Layout, name: &SkillName, number: u32) -> Result<Option<Kept>> {
    let path = folder(layout).join(name.as_str()).join(format!("{number}.kept"));
    let read = |path: &Path| unless_missing(fs::read(path))?.map_or(Ok(None), |it| parse(&it));
    let parsed = read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(parsed.map(|(kept, _)| kept))
}

pub(super) fn delete(layout: &Layout) -> Result<()> {
    let removed = durable::remove(&folder(layout));
    unless_missing(removed.and_then(|()| durable::sync_folder(&layout.state())))?;
    Ok(())
}

/// `None` if its first line is damaged.
fn parse(bytes: &[u8]) -> Result<Option<(Kept, Vec<Entry>)>> {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    let (line, mut rest) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let version = serde_json::from_slice(line).map_or(VERSION, |format: Format| format.version);
    ensure!(version <= VERSION, "its format {version} is from a newer release");
    let (Ok(kept), Ok(Sizes { sizes })) =
        (serde_json::from_slice::<Kept>(line), serde_json::from_slice(line))
    else {
        return Ok(None);
    };
    let entry = |(path, size): (SafePath, usize)| {
        let bytes = rest.split_off(..size.min(rest.len())).unwrap_or_default().to_vec();
        let executable = kept.certificate.files.get(&path).is_some_and(|it| it.executable);
        Entry { path: path.as_str().into(), node: Node::File { bytes, executable } }
    };
    let entries = sizes.into_iter().map(entry).collect();
    Ok(Some((kept, entries)))
}
