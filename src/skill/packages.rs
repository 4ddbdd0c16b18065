//! Packages other than skills, and where they lie, judged by file names alone.
//!
//! The supervisor and the worker share this, so a folder and its archive divide in the same way.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use super::{Dependencies, Escaped, SafePath};

/// Either makes its folder a plugin that a vault delivers.
pub const PLUGIN_MANIFESTS: [&str; 2] = [".claude-plugin/plugin.json", ".codex-plugin/plugin.json"];
pub const MARKETPLACE_FILE: &str = ".claude-plugin/marketplace.json";

const SOURCE_ENDINGS: &[&str] = &["go", "py", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"];
const PROJECT_FILES: &[&str] =
    &["package.json", "go.mod", "pyproject.toml", "setup.py", "requirements.txt"];
const PLUGIN_FILES: &[&str] =
    &["openclaw.plugin.json", "clawdbot.plugin.json", "opencode.json", "opencode.jsonc"];

/// What counts as a package.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    #[default]
    Skills,
    /// What a vault delivers: skills, and Claude Code or Codex plugins with their skills inside.
    Units,
    /// The same, where the drop is known to be one of them and must not be divided again.
    OneUnit,
    /// Plugins, marketplaces and repositories too.
    Packages,
    /// Also whatever lies outside those, since a host is about to install all of it.
    Everything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PackageKind {
    OpenclawPlugin,
    ClaudePlugin,
    ClaudeMarketplace,
    OpencodePlugin,
    Repository,
}

impl PackageKind {
    pub fn describe(self) -> &'static str {
        match self {
            Self::OpenclawPlugin => "OpenClaw plugin",
            Self::ClaudePlugin => "Claude Code plugin",
            Self::ClaudeMarketplace => "Claude Code marketplace",
            Self::OpencodePlugin => "opencode plugin",
            Self::Repository => "repository",
        }
    }
}

/// What a report says of a package that is not a skill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackageInfo {
    pub kind: PackageKind,
    /// The file that stands for the whole, as `SKILL.md` does for a skill.
    pub manifest: Escaped,
}

/// Part of a drop that is in no skill or plugin that gets a verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    pub path: Escaped,
    pub cause: LeftOutCause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LeftOutCause {
    Copy,
    TestInput,
    OfATool,
    Link,
    InNoSkill,
    Namesake,
}

impl LeftOutCause {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Copy => "as a copy of another",
            Self::TestInput => "as a test's input",
            Self::OfATool => "as a tool's own folder",
            Self::Link => "as a link out of the drop",
            Self::InNoSkill => "as part of no skill or plugin",
            Self::Namesake => "as a second skill of one name, to be added by its path with --alias",
        }
    }
}

/// The folders that are packages, given the files that belong to no skill. The top one is `""`.
pub struct PackageRoots(BTreeSet<String>);

impl PackageRoots {
    pub fn among(files: &[String], scope: Scope) -> Self {
        let mut roots = BTreeSet::new();
        if !matches!(scope, Scope::Packages | Scope::Everything) {
            return Self(roots);
        }
        let folders_with = |test: fn(&str) -> bool| -> HashSet<&str> {
            let marks = files.iter().map(|path| split(path));
            marks.filter(|(_, name)| test(&name.to_ascii_lowercase())).map(|it| it.0).collect()
        };
        let readmes = folders_with(is_readme);
        let projects = folders_with(|name| PROJECT_FILES.contains(&name));
        let plugins: HashSet<&str> = files.iter().filter_map(|path| plugin_root(path)).collect();
        let dependencies = Dependencies::among(files.iter().map(String::as_str));

        // A plugin's code is read as one, wherever in the plugin it lies.
        let outside_plugins = |path: &&String| !above(path).any(|it| plugins.contains(it));
        for source in files.iter().filter(|path| is_source(path)).filter(outside_plugins) {
            let installed = dependencies.folder_of(source);
            let own = || above(source).take_while(|&folder| Some(folder) != installed);
            let project = own().filter(|it| readmes.contains(it) && projects.contains(it)).last();
            let outermost = || own().find(|it| readmes.contains(it) || projects.contains(it));
            roots.extend(project.or_else(outermost).map(str::to_owned));
        }
        roots.extend(plugins.into_iter().map(str::to_owned));
        let mut roots = Self(roots);
        if scope == Scope::Everything && files.iter().any(|path| roots.owner(path).is_none()) {
            roots.0.insert(String::new());
        }
        roots
    }

    /// The innermost package above `path`.
    pub fn owner<'a>(&self, path: &'a str) -> Option<&'a str> {
        above(path).filter(|folder| self.0.contains(*folder)).last()
    }
}

/// Whether an agent takes a folder of these files for a plugin.
pub fn is_a_plugin<'a>(mut paths: impl Iterator<Item = &'a SafePath>) -> bool {
    paths.any(|path| PLUGIN_MANIFESTS.contains(&path.as_str()))
}

/// Whether an archive inside a package is a skill of its own, and not the package's data.
pub fn is_packed_skill(path: &str) -> bool {
    let (folder, name) = split(path);
    name.to_ascii_lowercase().ends_with(".skill") || split(folder).1 == "skills"
}

/// `name` is in lower case.
pub fn is_readme(name: &str) -> bool {
    name == "readme" || name.starts_with("readme.")
}

/// A folder such as `.claude-plugin`. Codex and Cursor lay their plugins out in the same way.
pub fn is_manifest_folder(name: &str) -> bool {
    name.starts_with('.') && name.ends_with("-plugin")
}

/// The project whose `.opencode` folder holds `path` as code that opencode loads.
pub fn opencode_root(path: &str) -> Option<&str> {
    let (above, kind) = split(split(path).0);
    let (root, marker) = split(above);
    let loaded = matches!(kind, "plugin" | "plugins" | "tool" | "tools");
    (marker == ".opencode" && loaded && is_source(path)).then_some(root)
}

fn plugin_root(path: &str) -> Option<&str> {
    let (folder, name) = split(path);
    let (parent, marker) = split(folder);
    match name.to_ascii_lowercase().as_str() {
        "plugin.json" | "marketplace.json" if is_manifest_folder(&marker.to_ascii_lowercase()) => {
            Some(parent)
        }
        name if PLUGIN_FILES.contains(&name) => {
            Some(if marker == ".opencode" { parent } else { folder })
        }
        _ => opencode_root(path),
    }
}

fn is_source(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| SOURCE_ENDINGS.contains(&&*end.to_lowercase()))
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The folders above `path`, the top one first.
fn above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once("").chain(path.match_indices('/').map(|(at, _)| &path[..at]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn roots(files: &str, scope: Scope) -> Vec<String> {
        let files: Vec<String> = files.split(' ').map(String::from).collect();
        PackageRoots::among(&files, scope).0.into_iter().collect()
    }

    #[test]
    fn a_package_is_known_by_the_names_of_its_files() {
        for (files, expected) in [
            ("README.md LICENSE notes/a.md", &[][..]),
            ("a.py", &[]),
            ("README.md src/deep/a.go src/README.md", &[""]),
            ("README.md a/README.md a/go.mod a/a.go b/package.json b/README b/b.ts", &["a", "b"]),
            (
                "package.json node_modules/a/package.json node_modules/a/README node_modules/a/a.js",
                &[""],
            ),
            ("p/openclaw.plugin.json p/s/README.md p/s/package.json p/s/a.js", &["p"]),
            (".claude-plugin/marketplace.json p/.claude-plugin/plugin.json", &["", "p"]),
            ("a/.opencode/plugins/a.ts b/.opencode/opencode.json c/.opencode/a.md", &["a", "b"]),
        ] {
            assert_eq!(roots(files, Scope::Packages), expected, "{files}");
            assert!(roots(files, Scope::Skills).is_empty());
        }
        assert_eq!(roots("a.sh p/openclaw.plugin.json", Scope::Everything), ["", "p"]);
        assert_eq!(roots("p/openclaw.plugin.json", Scope::Everything), ["p"]);
    }
}
