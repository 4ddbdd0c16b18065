//! What `setup` would do, worked out with no change to anything.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use super::GATE_SECONDS;
use super::edit::{Edit, check_writable, read_settings};
use crate::agents::items::kind_of_folder;
use crate::agents::{AGENTS, Agent, Item, Judge, Place, Surroundings};
use crate::audit::volume::INDEX_FILE;
use crate::firewall::vault::Layout;

/// Each is edited only if the user has it.
const SHELL_FILES: [&str; 3] = [".bashrc", ".zshrc", ".config/fish/config.fish"];

const MARK: &str = "# vault-skills setup";

pub struct Plan {
    pub agents: Vec<AgentPlan>,
    /// To be certified, each with an agent that loads it.
    pub to_certify: Vec<(&'static Agent, Item)>,
    /// To be scanned where they lie.
    pub to_scan: Vec<Item>,
    pub already_certified: usize,
    pub(super) program: String,
}

pub struct AgentPlan {
    pub agent: &'static Agent,
    /// The files that get its hooks, or why none can.
    pub hook_files: Result<Vec<PathBuf>>,
    /// The files that get an alias, through which it starts.
    pub shell_files: Vec<PathBuf>,
    /// It has no hook for all that it lists, and no alias could be added.
    pub lacks_a_guard: bool,
}

impl Plan {
    pub fn new(
        agents: &[&'static Agent],
        here: &Surroundings,
        vault: &Layout,
        judge: &Judge,
    ) -> Result<Self> {
        let program = std::env::current_exe().context("cannot tell where this program is")?;
        let program = program.to_str().context("this program's path is not UTF-8")?.to_owned();
        let mut plan = Self {
            agents: Vec::new(),
            to_certify: Vec::new(),
            to_scan: Vec::new(),
            already_certified: 0,
            program,
        };

        let mut items = Vec::new();
        for &agent in agents {
            items.extend(agent.items(here)?.into_iter().map(|item| (agent, item)));
            let hook_files = plan.hooks(agent, here, vault).and_then(files_to_change);
            let aliases = plan.aliases(agent, here, vault)?;
            let lacks_a_guard = aliases.is_empty() && !agent.needs_no_guard;
            plan.agents.push(AgentPlan {
                agent,
                hook_files,
                shell_files: files_to_change(aliases)?,
                lacks_a_guard,
            });
        }
        let mut seen = HashSet::new();
        items.retain(|(agent, item)| {
            seen.insert((
                entry_of(&item.path),
                (item.place == Place::Installed).then_some(agent.name),
            ))
        });
        let own_folders: HashSet<PathBuf> = items
            .iter()
            .filter(|(_, it)| it.place == Place::Home && !it.path.is_symlink())
            .map(|(_, it)| entry_of(&it.path))
            .collect();
        for (agent, item) in items {
            // An installer's link to its one copy goes on leading there.
            let follows = item.path.is_symlink()
                && item.path.canonicalize().is_ok_and(|it| own_folders.contains(&it));
            let is_a_package = kind_of_folder(&item.path).is_some();
            match item.place {
                _ if follows => {}
                _ if judge.certificate(&item.path).is_ok() => plan.already_certified += 1,
                Place::Home if is_worked_on(&item, here) => plan.to_scan.push(item),
                Place::Home | Place::Installed if is_a_package => {
                    plan.to_certify.push((agent, item))
                }
                _ => plan.to_scan.push(item),
            }
        }
        Ok(plan)
    }

    pub(super) fn hooks(
        &self,
        agent: &Agent,
        here: &Surroundings,
        vault: &Layout,
    ) -> Result<Vec<Edit>> {
        let seconds = GATE_SECONDS.to_string();
        let gate = [
            &self.program,
            "gate",
            agent.name,
            "--vault",
            as_text(vault.root())?,
            "--timeout",
            &seconds,
        ];
        (agent.add_hooks)(here, &gate.map(String::from))
    }

    pub(super) fn aliases(
        &self,
        agent: &Agent,
        here: &Surroundings,
        vault: &Layout,
    ) -> Result<Vec<Edit>> {
        let guard = [
            &self.program,
            "guard",
            "--vault",
            as_text(vault.root())?,
            "--agent",
            agent.name,
            "--",
            agent.program,
        ];
        let command = shlex::try_join(guard)?;
        let line = format!("alias {}={} {MARK}", agent.program, shlex::try_quote(&command)?);
        // The user's own alias or function may carry options that matter, such as a sandbox.
        let files = || SHELL_FILES.iter().map(|it| here.home.join(it));
        let has_their_own =
            files().chain([here.home.join(".bash_aliases")]).any(|it| defines(&it, agent.program));
        let is_wanted = !agent.needs_no_guard && !has_their_own;
        let files = files().filter(|it| is_wanted && it.is_file() && check_writable(it).is_ok());
        Ok(files.map(|file| Edit::append(&file, &[], json!(line))).collect())
    }
}

fn defines(shell_file: &Path, command: &str) -> bool {
    let is_one = |line: &str| {
        let mut words = line.split([' ', '\t', '=', '(', '{']).filter(|it| !it.is_empty());
        match words.next() {
            Some("abbr" | "alias" | "function") => {
                words.find(|it| !it.starts_with('-')) == Some(command)
            }
            first => first == Some(command) && line.contains("()"),
        }
    };
    let lines = read_settings(shell_file).unwrap_or_default();
    let mut lines = lines.as_array().into_iter().flatten().filter_map(|it| it.as_str());
    lines.any(|line| is_one(line) && !line.ends_with(MARK))
}

/// Fails now for a file that could not be changed later.
fn files_to_change(edits: Vec<Edit>) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for edit in edits {
        if !edit.is_in_effect()? && edit.made()?.is_some() && !files.contains(&edit.file) {
            check_writable(&edit.file)?;
            files.push(edit.file);
        }
    }
    Ok(files)
}

/// A clone, a part of a repository, or a link to the user's own work. A certified copy would not follow it.
fn is_worked_on(item: &Item, here: &Surroundings) -> bool {
    let Ok(real) = item.path.canonicalize() else { return false };
    let home = here.home.canonicalize().unwrap_or_default();
    let is_in_a_repository =
        real.ancestors().take_while(|it| *it != home).any(|it| it.join(".git").exists());
    let mut places = AGENTS.iter().flat_map(|agent| agent.places(here));
    let is_installed =
        places.any(|(folder, ..)| folder.canonicalize().is_ok_and(|it| real.starts_with(it)));
    let is_our_link = real.with_file_name(INDEX_FILE).exists();
    !is_our_link && (is_in_a_repository || !is_installed)
}

/// The same for two ways to one entry of one folder, whether or not the entry is a link.
fn entry_of(path: &Path) -> PathBuf {
    let folder = path.parent().and_then(|it| it.canonicalize().ok());
    folder.zip(path.file_name()).map_or(path.into(), |(folder, name)| folder.join(name))
}

fn as_text(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("{} is not UTF-8", path.display()))
}
