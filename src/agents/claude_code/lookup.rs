//! From the name that a Claude Code event gives to the files that it could stand for.
//!
//! Every candidate is returned, so the order in which they shadow each other does not matter.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;
use walkdir::WalkDir;

use super::{AGENT, MANAGED_SKILLS, SKILLS};
use crate::agents::gate::Fault;
use crate::agents::path_in_variable;
use crate::skill::{MANIFEST_FILE, SafePath};

/// How far down a project its nested `.claude` folders are looked for.
const MAX_DEPTH: usize = 8;
const UNREADABLE: Fault = "it cannot read a folder of skills";

pub struct SkillLookup<'a> {
    /// The user's `~/.claude`.
    user: PathBuf,
    working: Vec<PathBuf>,
    roots: &'a [PathBuf],
}

impl<'a> SkillLookup<'a> {
    pub fn new(cwd: Option<PathBuf>, roots: &'a [PathBuf]) -> Result<Self, Fault> {
        let user = AGENT.moved_folder().or_else(|| Some(env::home_dir()?.join(".claude")));
        let cwd = cwd.or_else(|| env::current_dir().ok());
        let working = path_in_variable("CLAUDE_PROJECT_DIR").into_iter().chain(cwd).collect();
        Ok(Self { user: user.ok_or("it cannot find the home folder")?, working, roots })
    }

    /// `name` is `skill`, `plugin:skill`, `folder:command` or `nested/project:skill`.
    pub fn named(&self, name: &str) -> Result<Vec<PathBuf>, Fault> {
        let as_path =
            SafePath::new(&name.replace(':', "/")).map_err(|_| "that is no skill's name")?;
        let (prefix, last) = name.rsplit_once(':').unwrap_or(("", name));
        let first = name.split(':').next().filter(|_| !prefix.is_empty());

        let mut candidates = Vec::new();
        for folder in self.claude_folders() {
            let skills = folder.join("skills");
            // A skill folder with a manifest in it is a plugin, and gives its name as a prefix.
            candidates.extend([name, last].into_iter().chain(first).map(|it| skills.join(it)));
            candidates.push(skills.join("synced").join(last));
            let commands = [as_path.as_str(), last].map(|it| format!("commands/{it}.md"));
            candidates.extend(commands.map(|command| folder.join(command)));
            let among_commands = folder.join("commands").join(as_path.as_str());
            candidates.extend(Some(among_commands).filter(|it| it.join(MANIFEST_FILE).exists()));
        }
        for root in self.roots {
            candidates.extend([name].into_iter().chain(first).map(|it| root.join(it)));
        }
        for (plugin, folder) in self.plugins()? {
            let command = folder.join(format!("commands/{name}.md"));
            let has_it = folder.join("skills").join(name).exists() || command.exists();
            candidates.extend((first == Some(&plugin) || has_it).then_some(folder));
        }
        existing(candidates)
    }

    /// The skill or command that holds `file`, or all of them if the event names none.
    pub fn changed(&self, file: Option<&Path>) -> Result<Vec<PathBuf>, Fault> {
        let Some(file) = file else {
            let folders = self.claude_folders().into_iter().map(|folder| folder.join("skills"));
            let mut skills = Vec::new();
            for folder in existing(folders.chain(self.roots.iter().cloned()).collect())? {
                for entry in fs::read_dir(folder).map_err(|_| UNREADABLE)? {
                    skills.push(entry.map_err(|_| UNREADABLE)?.path());
                }
            }
            skills.retain(|path| path.is_dir());
            return existing(skills);
        };
        let is_root = |folder: &Path| {
            folder.ends_with(SKILLS)
                || folder == self.user.join("skills")
                || self.roots.iter().any(|root| root == folder)
        };
        let in_root = file.ancestors().find(|path| path.parent().is_some_and(is_root));
        let around = || file.ancestors().find(|folder| folder.join(MANIFEST_FILE).exists());
        // What was deleted cannot be loaded.
        existing(vec![in_root.or_else(around).unwrap_or(file).to_owned()])
    }

    fn claude_folders(&self) -> BTreeSet<PathBuf> {
        let above = self.working.iter().flat_map(|folder| folder.ancestors());
        let mut folders: BTreeSet<PathBuf> = above.map(|folder| folder.join(".claude")).collect();
        folders.extend(Path::new(MANAGED_SKILLS).parent().map(Path::to_owned));
        folders.insert(self.user.clone());
        for project in self.working.iter().take(1) {
            let mut walk = WalkDir::new(project).min_depth(1).max_depth(MAX_DEPTH).into_iter();
            while let Some(entry) = walk.next() {
                let Some(entry) = entry.ok().filter(|entry| !entry.file_type().is_file()) else {
                    continue;
                };
                let name = entry.file_name().to_string_lossy();
                if name == ".claude" {
                    folders.insert(entry.path().to_owned());
                }
                if entry.file_type().is_dir() && (name.starts_with('.') || name == "node_modules") {
                    walk.skip_current_dir();
                }
            }
        }
        folders
    }

    /// Each installed plugin's name and folder, from Claude Code's own record.
    fn plugins(&self) -> Result<Vec<(String, PathBuf)>, Fault> {
        let fault = "it cannot read the list of installed plugins";
        let record: Value = match fs::read(self.user.join("plugins/installed_plugins.json")) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|_| fault)?,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            Err(_) => return Err(fault),
        };
        let mut plugins = Vec::new();
        for (id, installs) in record["plugins"].as_object().into_iter().flatten() {
            let name = id.split('@').next().unwrap_or(id);
            let installs =
                installs.as_array().map_or(std::slice::from_ref(installs), Vec::as_slice);
            let folders = installs.iter().filter_map(|install| install["installPath"].as_str());
            plugins.extend(folders.map(|folder| (name.to_owned(), folder.into())));
        }
        Ok(plugins)
    }
}

/// Those that are there, each once. An empty folder holds nothing to load.
fn existing(candidates: Vec<PathBuf>) -> Result<Vec<PathBuf>, Fault> {
    let mut found = BTreeSet::new();
    for path in candidates {
        match path.metadata() {
            Ok(_) if fs::read_dir(&path).is_ok_and(|mut entries| entries.next().is_none()) => {}
            Ok(_) => _ = found.insert(path),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(_) => return Err(UNREADABLE),
        }
    }
    Ok(found.into_iter().collect())
}
