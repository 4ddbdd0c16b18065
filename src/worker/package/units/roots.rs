//! Which folders of a drop are skills, and which are plugins.
//!
//! The outermost folder wins, with two exceptions: a plugin that a marketplace lists is its own,
//! and so are the skills in a repository that has a `SKILL.md` at its top.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Unit;
use super::files::Files;
use crate::skill::{Entry, MARKETPLACE_FILE, Node, PLUGIN_MANIFESTS, Scope, SkillName, Snapshot};
use crate::worker::package::adapters::local_source;
use crate::worker::package::mend::Additions;
use crate::worker::package::{Contents, is_manifest, litter, name_of};
use crate::worker::path::{file_name, folder_of, folders_above, join, within};

/// The keys of a marketplace's entry that are about the listing, and not about the plugin.
const LISTING_KEYS: [&str; 4] = ["source", "strict", "category", "tags"];
/// ClawHub adds it to what was published as one skill.
const REGISTRY_MARK: &str = "_meta.json";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Skill,
    Plugin,
}

impl Kind {
    pub fn contents(self, folder: Snapshot) -> Contents {
        match self {
            Self::Skill => Contents::Skill(folder),
            Self::Plugin => Contents::Other(folder),
        }
    }
}

pub struct Roots {
    kinds: BTreeMap<String, Kind>,
    /// Every folder that has a unit somewhere within it.
    parents: BTreeSet<String>,
    /// The path of each skill's `SKILL.md`, as it is spelt.
    manifests: BTreeMap<String, String>,
    /// For each plugin's folder, its entry in a marketplace.
    listed: BTreeMap<String, Value>,
}

impl Roots {
    pub fn among(files: &Files, scope: Scope) -> Self {
        let paths = files.iter().map(|(path, _)| path);
        let paths: Vec<&str> =
            paths.filter(|it| !litter::by_name(it) && !files.is_a_dependency(it)).collect();
        let manifests = paths.iter().filter(|path| is_manifest(file_name(path).as_bytes()));
        let manifests: BTreeMap<String, String> =
            manifests.map(|path| (folder_of(path).into(), (*path).into())).collect();
        let folders_with = |file: &'static str| {
            let has_it = move |path: &&&str| **path == file || path.ends_with(&format!("/{file}"));
            paths.iter().filter(has_it).map(|path| folder_of(folder_of(path)).to_owned())
        };

        let mut plugins: BTreeSet<String> =
            PLUGIN_MANIFESTS.into_iter().flat_map(folders_with).collect();
        let mut listed = BTreeMap::new();
        for marketplace in folders_with(MARKETPLACE_FILE) {
            let mut own = listed_in(files, &marketplace);
            let name = files.json(&join(&marketplace, PLUGIN_MANIFESTS[0]))["name"].take();
            let lists_it = own.contains_key(&marketplace);
            // Its own manifest then only repeats that of a folder within it.
            if !lists_it && own.values().any(|entry| entry["name"] == name) {
                plugins.remove(&marketplace);
            }
            // A list that only groups the repository's skills makes no plugin of it.
            if !has_more_than_skills(files, &marketplace) {
                own.remove(&marketplace);
            }
            plugins.extend(own.keys().cloned());
            listed.append(&mut own);
        }
        // Many a lone skill has a manifest only so that a marketplace can list it.
        plugins.retain(|root| {
            !manifests.contains_key(root)
                || has_pages(files, root, "skills")
                || has_more_than_skills(files, root)
        });

        let mut found: BTreeMap<String, Kind> =
            manifests.keys().map(|root| (root.clone(), Kind::Skill)).collect();
        found.extend(plugins.into_iter().map(|root| (root, Kind::Plugin)));
        let mut roots =
            Self { kinds: BTreeMap::new(), parents: BTreeSet::new(), manifests, listed };
        let repository = roots.repository(files, &found).filter(|_| scope == Scope::Units);
        // In this order a folder comes before those within it.
        for (root, kind) in found {
            let is_own = roots.owner(&root).is_none_or(|outer| match roots.kinds[outer] {
                Kind::Plugin => {
                    roots.listed.contains_key(&root) && files.has(&join(outer, MARKETPLACE_FILE))
                }
                Kind::Skill => Some(outer) == repository.as_deref(),
            });
            if is_own {
                roots.parents.extend(folders_above(&root).map(str::to_owned));
                roots.kinds.insert(root, kind);
            }
        }
        roots
    }

    /// The skill that holds all the others, if its folder looks like a repository of them.
    fn repository(&self, files: &Files, found: &BTreeMap<String, Kind>) -> Option<String> {
        let mut roots = found.keys();
        let top = roots.next().filter(|top| !top.contains('/'))?;
        let inner: Vec<&String> = roots.collect();
        let has = |name| files.has(&join(top, name));
        let is_a_repository = has(".git")
            || has(".github")
            || (has("README.md") && has("LICENSE"))
            || inner.iter().any(|root| folder_of(root) == join(top, "skills"));
        let holds_all = inner.iter().all(|root| folders_above(root).any(|it| it == top));
        (self.manifests.contains_key(top) && holds_all && is_a_repository && !has(REGISTRY_MARK))
            .then(|| top.clone())
    }

    /// The kind of a drop that is one unit as it lies, with no manifest to be made for it.
    pub fn only_the_top(&self) -> Option<Kind> {
        self.kinds.get("").copied().filter(|_| self.kinds.len() == 1 && self.listed.is_empty())
    }

    /// The innermost unit above `path`.
    pub fn owner<'a>(&self, path: &'a str) -> Option<&'a str> {
        folders_above(path).find(|folder| self.kinds.contains_key(*folder))
    }

    /// The unit that `path` is, or lies in.
    pub fn at_or_above<'a>(&self, path: &'a str) -> Option<&'a str> {
        Some(path).filter(|it| self.kinds.contains_key(*it)).or_else(|| self.owner(path))
    }

    pub fn holds_a_unit(&self, folder: &str) -> bool {
        self.parents.contains(folder)
    }

    /// The largest folder around `path` that holds no unit, or else `path`.
    pub fn outermost_free<'a>(&self, path: &'a str) -> &'a str {
        let is_free = |folder: &&str| !folder.is_empty() && !self.holds_a_unit(folder);
        folders_above(path).take_while(is_free).last().unwrap_or(path)
    }

    pub fn units(&self, files: &Files) -> Vec<Unit> {
        let mut entries: BTreeMap<&str, Vec<Entry>> = BTreeMap::new();
        for (name, Entry { path, node }) in files.iter() {
            let Some(root) = self.owner(name) else { continue };
            let entry = Entry { path: within(root, path).into(), node: node.clone() };
            entries.entry(root).or_default().push(entry);
        }
        entries.into_iter().map(|(root, entries)| self.unit(root, entries, files)).collect()
    }

    fn unit(&self, root: &str, entries: Vec<Entry>, files: &Files) -> Unit {
        let kind = self.kinds[root];
        let additions = Additions::default();
        let mut unit = Unit { root: root.into(), kind, name: None, entries, additions };
        if kind == Kind::Skill {
            let manifest = files.document(&self.manifests[root]);
            unit.name = manifest.and_then(|it| name_of(&it, file_name(root)));
            return unit;
        }
        let own = PLUGIN_MANIFESTS.iter().map(|it| join(root, it)).find(|it| files.has(it));
        let mut fields = own.as_ref().map(|path| files.json(path)).unwrap_or_default();
        if let (None, Some(Value::Object(entry))) = (own, self.listed.get(root)) {
            let mut entry = entry.clone();
            entry.retain(|key, _| !LISTING_KEYS.contains(&key.as_str()));
            fields = entry.into();
            let node = Node::File { bytes: format!("{fields:#}\n").into(), executable: false };
            unit.entries.push(Entry { path: PLUGIN_MANIFESTS[0].into(), node });
            unit.additions.added.insert(PLUGIN_MANIFESTS[0].into(), MARKETPLACE_FILE.into());
        }
        unit.name = fields["name"].as_str().and_then(SkillName::slug);
        unit
    }
}

/// The entries of a marketplace whose folders are in the drop.
fn listed_in(files: &Files, marketplace: &str) -> BTreeMap<String, Value> {
    let fields = files.json(&join(marketplace, MARKETPLACE_FILE));
    let entries = fields["plugins"].as_array().into_iter().flatten();
    let placed = entries.filter_map(|entry| {
        let folder = join(marketplace, &local_source(&fields, entry)?);
        files.below(&folder).next().map(|_| (folder, entry.clone()))
    });
    placed.collect()
}

/// Whether a plugin manifest brings commands, agents, hooks or servers to life in this folder.
fn has_more_than_skills(files: &Files, root: &str) -> bool {
    let mut manifests = PLUGIN_MANIFESTS.iter().map(|it| files.json(&join(root, it)));
    ["commands", "agents"].iter().any(|part| has_pages(files, root, part))
        || ["hooks/hooks.json", ".mcp.json", ".lsp.json"]
            .iter()
            .any(|it| files.has(&join(root, it)))
        || manifests
            .any(|it| ["hooks", "mcpServers", "lspServers"].iter().any(|key| !it[key].is_null()))
}

fn has_pages(files: &Files, root: &str, folder: &str) -> bool {
    files.below(&join(root, folder)).any(|(path, _)| path.ends_with(".md"))
}
