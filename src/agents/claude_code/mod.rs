//! Claude Code: its folders here, its plugins, its settings, its hook, and how a name leads to files.

mod hook;
mod lookup;
mod plugins;
mod settings;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use walkdir::WalkDir;

use super::items::Base::{Own, OwnFixed, Projects, System};
use super::items::{self, COMMANDS, Folder, Holds, SUBAGENTS};
use super::{Agent, Item, Kind, Place, Surroundings};

const SKILLS: Holds = Holds::Skills(1);
/// How far down a project, and through how many entries, its nested `.claude` folders are looked for.
const NESTED_DEPTH: usize = 8;
const NESTED_ENTRIES: usize = 200_000;

pub const AGENT: Agent = Agent {
    name: "claude-code",
    program: "claude",
    own_folder: ".claude",
    moved_by: Some(("CLAUDE_CONFIG_DIR", "")),
    folders: &[
        Folder(OwnFixed, "skills/synced", Holds::Skills(2)),
        Folder(Own, "skills", SKILLS),
        Folder(Own, "commands", COMMANDS),
        Folder(Own, "agents", SUBAGENTS),
        Folder(System, "etc/claude-code/.claude/skills", SKILLS),
        Folder(System, "etc/claude-code/.claude/commands", COMMANDS),
        Folder(System, "etc/claude-code/.claude/agents", SUBAGENTS),
        Folder(Projects, ".claude/skills", SKILLS),
        Folder(Projects, ".claude/commands", COMMANDS),
        Folder(Projects, ".claude/agents", SUBAGENTS),
    ],
    more_items: |here| {
        Ok([plugins::enabled(here)?, in_added_folders(here)?, nested(here)?].concat())
    },
    is_built_in: |_, _| false,
    gate: Some(hook::GATE),
    add_hooks: settings::add_hooks,
    needs_no_guard: true,
    switch_off: settings::switch_off,
    repoint_plugin: settings::repoint_plugin,
};

/// The skills of projects inside this one, which are listed once the model touches a file there. Those
/// that this passes over are checked by the hook for that touch.
fn nested(here: &Surroundings) -> Result<Vec<Item>> {
    let mut skills = Vec::new();
    let mut walk = WalkDir::new(&here.project).min_depth(1).max_depth(NESTED_DEPTH).into_iter();
    for _ in 0..NESTED_ENTRIES {
        let Some(entry) = walk.next() else { break };
        let Some(entry) = entry.ok().filter(|entry| !entry.file_type().is_file()) else { continue };
        let name = entry.file_name().to_string_lossy();
        if name == ".claude" && entry.depth() > 1 {
            skills.extend(items::list(&entry.path().join("skills"), Place::Project, SKILLS)?);
        }
        if entry.file_type().is_dir() && (name.starts_with('.') || name == "node_modules") {
            walk.skip_current_dir();
        }
    }
    Ok(skills)
}

/// What `--add-dir` and `--plugin-dir` bring in. Only a hook can tell which Claude Code is asking.
fn in_added_folders(here: &Surroundings) -> Result<Vec<Item>> {
    let process = std::env::var("CLAUDE_PID").ok().and_then(|id| id.parse::<u32>().ok());
    let line =
        process.and_then(|id| fs::read(format!("/proc/{id}/cmdline")).ok()).unwrap_or_default();
    let line = String::from_utf8_lossy(&line);
    let mut found = Vec::new();
    let mut flag = "";
    for argument in line.split('\0') {
        let value = if argument.starts_with('-') {
            let (name, value) = argument.split_once('=').unwrap_or((argument, ""));
            flag = name;
            value
        } else {
            argument
        };
        let path: PathBuf = here.project.join(value);
        match flag {
            _ if value.is_empty() || !path.exists() => {}
            "--plugin-dir" => {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into();
                found.push(Item { kind: Kind::Plugin, path, name, place: Place::Fixed });
            }
            "--add-dir" => {
                for (folder, holds) in
                    [("skills", SKILLS), ("commands", COMMANDS), ("agents", SUBAGENTS)]
                {
                    found.extend(items::list(
                        &path.join(".claude").join(folder),
                        Place::Project,
                        holds,
                    )?);
                }
            }
            _ => {}
        }
    }
    Ok(found)
}
