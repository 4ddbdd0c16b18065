//! The agents that load skills: where each keeps them, and how it asks for a verdict.
//!
//! An agent is one file with an `AGENT`, and a line in `AGENTS`. `guard` checks an agent's folders
//! against the public key, and `gate` answers its hooks with a scan.

mod claude_code;
mod codex;
mod cursor;
mod gate;
mod gemini_cli;
pub mod guard;
mod judgement;
mod openclaw;
mod opencode;

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use self::gate::Gate;

pub const AGENTS: &[&Agent] = &[
    &claude_code::AGENT,
    &openclaw::AGENT,
    &opencode::AGENT,
    &codex::AGENT,
    &gemini_cli::AGENT,
    &cursor::AGENT,
];

/// Where an agent loads skills from, unless it is configured otherwise.
pub struct Agent {
    /// As `--agent` spells it.
    pub name: &'static str,
    /// Below the home folder, the working folder, and each folder above that.
    in_home_and_project: &'static [&'static str],
    in_home: &'static [&'static str],
    /// Absolute, or below the working folder alone.
    fixed: &'static [&'static str],
    /// A variable that moves the agent's own folder, which has `skills/` in it.
    moved_by: Option<&'static str>,
    /// If it has a hook that can ask for a verdict.
    pub gate: Option<Gate>,
}

impl Agent {
    pub fn named(name: &str) -> Option<&'static Self> {
        AGENTS.iter().copied().find(|agent| agent.name == name)
    }

    /// For this user and this working folder, whether they exist or not.
    fn skill_folders(&self) -> Result<Vec<PathBuf>> {
        let home = env::home_dir().context("cannot tell the home folder; set HOME")?;
        let here = env::current_dir().context("cannot tell the working folder")?;
        let mut folders = Vec::new();
        for base in here.ancestors().chain([home.as_path()]) {
            folders.extend(self.in_home_and_project.iter().map(|folder| base.join(folder)));
        }
        folders.extend(self.in_home.iter().map(|folder| home.join(folder)));
        folders.extend(self.fixed.iter().map(PathBuf::from));
        folders.extend(self.moved_folder().map(|own| own.join("skills")));
        Ok(folders)
    }

    fn moved_folder(&self) -> Option<PathBuf> {
        path_in_variable(self.moved_by?)
    }
}

fn path_in_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
