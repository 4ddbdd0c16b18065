//! Listing what an agent would load from its folders. Nothing here reads a skill.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{AGENTS, Agent, Surroundings};
use crate::audit::volume;
use crate::skill::{MANIFEST_FILE, PLUGIN_MANIFESTS};

/// As far as any agent looks below one of its folders.
pub(super) const ANY_DEPTH: usize = 12;

/// One thing that an agent loads, and that passes or is stopped as a whole.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub kind: Kind,
    /// As the agent reaches it, which may be through a link.
    pub path: PathBuf,
    /// By its place in the agent's folder, or for an installed plugin `NAME@MARKETPLACE`.
    pub name: String,
    pub(super) place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Skill,
    Command,
    Agent,
    Plugin,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Place {
    /// In one of the user's own folders, where `setup` may move it.
    Home,
    /// The agent's settings name it.
    Installed,
    Project,
    /// The system or the agent keeps it there.
    Fixed,
}

/// Where an agent looks, unless it is configured otherwise.
#[derive(Clone, Copy)]
pub(super) struct Folder(pub Base, pub &'static str, pub Holds);

#[derive(Clone, Copy)]
pub(super) enum Base {
    /// The agent's own folder.
    Own,
    /// The same, for a folder in which nothing may be replaced by a link.
    OwnFixed,
    Home,
    /// The working folder, and each folder above it.
    Projects,
    Working,
    System,
}

#[derive(Clone, Copy)]
pub(super) enum Holds {
    /// Skills and plugins, down to this depth.
    Skills(usize),
    /// Single files with one of these endings, at any depth.
    Files(Kind, &'static [&'static str]),
    /// Every entry is a plugin.
    Plugins,
}

pub(super) const COMMANDS: Holds = Holds::Files(Kind::Command, &[".md"]);
pub(super) const SUBAGENTS: Holds = Holds::Files(Kind::Agent, &[".md"]);

impl Agent {
    /// Each path once, the user's own first.
    pub fn items(&self, here: &Surroundings) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for (folder, place, holds) in self.places(here) {
            items.extend(list(&folder, place, holds)?);
        }
        items.extend((self.more_items)(here)?);
        let mut seen = HashSet::new();
        items
            .retain(|item| !(self.is_built_in)(here, &item.path) && seen.insert(item.path.clone()));
        // What an agent or a vault keeps up itself stays, even in a folder that is read as the user's.
        let mut fixed: Vec<_> = AGENTS.iter().flat_map(|agent| agent.places(here)).collect();
        fixed.retain(|(_, place, _)| *place == Place::Fixed);
        for item in items.iter_mut().filter(|item| item.place == Place::Home) {
            let is_of_a_volume = item.path.with_file_name(volume::INDEX_FILE).exists();
            if is_of_a_volume || fixed.iter().any(|(folder, ..)| item.path.starts_with(folder)) {
                item.place = Place::Fixed;
            }
        }
        Ok(items)
    }

    /// Whether they exist or not.
    pub(super) fn places(&self, here: &Surroundings) -> Vec<(PathBuf, Place, Holds)> {
        let mut places = Vec::new();
        for &Folder(base, path, holds) in self.folders {
            let place_of =
                |base: &Path| if base == here.home { Place::Home } else { Place::Project };
            let bases = match base {
                Base::Own => vec![(here.own_folder(self), Place::Home)],
                Base::OwnFixed => vec![(here.own_folder(self), Place::Fixed)],
                Base::Home => vec![(here.home.clone(), Place::Home)],
                Base::Projects => {
                    here.projects().into_iter().map(|it| (it.into(), place_of(it))).collect()
                }
                Base::Working => vec![(here.working.clone(), Place::Project)],
                Base::System => vec![("/".into(), Place::Fixed)],
            };
            places.extend(bases.into_iter().map(|(base, place)| (base.join(path), place, holds)));
        }
        places.extend(
            here.roots.iter().map(|it| (here.working.join(it), Place::Fixed, Holds::Skills(1))),
        );
        places
    }
}

pub(super) fn list(root: &Path, place: Place, holds: Holds) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    if matches!(holds, Holds::Skills(_)) && root.join(MANIFEST_FILE).exists() {
        let name = root.file_name().unwrap_or_default().to_string_lossy().into();
        let place = if place == Place::Home { Place::Fixed } else { place };
        items.push(Item { kind: Kind::Skill, path: root.into(), name, place });
    }
    // Links are followed, as agents follow them, so a folder may be met twice.
    let mut visited = HashSet::new();
    let mut pending = vec![(root.to_owned(), 1)];
    while let Some((folder, depth)) = pending.pop() {
        if !folder.canonicalize().is_ok_and(|real| visited.insert(real)) {
            continue;
        }
        for path in entries(&folder)? {
            let relative = path.strip_prefix(root)?.to_string_lossy();
            let (found, deepest) = match holds {
                Holds::Skills(deepest) => {
                    let name = relative.rsplit('/').next().unwrap_or_default().to_owned();
                    (kind_of_folder(&path).map(|kind| (kind, name)), deepest)
                }
                Holds::Files(kind, endings) => {
                    let stem = endings.iter().find_map(|ending| relative.strip_suffix(ending));
                    let has_text = || path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
                    let file = stem.filter(|_| has_text()).map(|stem| (kind, stem));
                    let skill = || {
                        (kind == Kind::Command && has_manifest(&path))
                            .then_some((Kind::Skill, &*relative))
                    };
                    (
                        file.or_else(skill).map(|(kind, name)| (kind, name.replace('/', ":"))),
                        ANY_DEPTH,
                    )
                }
                Holds::Plugins => (path.exists().then(|| (Kind::Plugin, relative.to_string())), 1),
            };
            match found {
                Some((kind, name)) => items.push(Item { kind, path, name, place }),
                None if depth < deepest && path.is_dir() && !path.ends_with(".git") => {
                    pending.push((path, depth + 1));
                }
                None => {}
            }
        }
    }
    items.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(items)
}

/// None if there is no such folder.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = match fs::read_dir(folder) {
        // What this user cannot read, their agent cannot load.
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied
            ) =>
        {
            return Ok(Vec::new());
        }
        listing => listing,
    };
    let paths = listing.and_then(|listing| listing.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        paths.with_context(|| format!("cannot read {}", folder.display()))?;
    paths.retain(|path| !volume::is_housekeeping(path));
    Ok(paths)
}

pub(super) fn kind_of_folder(folder: &Path) -> Option<Kind> {
    if PLUGIN_MANIFESTS.iter().any(|manifest| folder.join(manifest).exists()) {
        return Some(Kind::Plugin);
    }
    has_manifest(folder).then_some(Kind::Skill)
}

fn has_manifest(folder: &Path) -> bool {
    manifest_in(folder).is_some()
}

/// Some agents take it in any letter case.
pub(super) fn manifest_in(folder: &Path) -> Option<PathBuf> {
    let is_one =
        |path: &PathBuf| path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(MANIFEST_FILE));
    let usual = Some(folder.join(MANIFEST_FILE)).filter(|path| path.exists());
    usual.or_else(|| fs::read_dir(folder).ok()?.flatten().map(|it| it.path()).find(is_one))
}
