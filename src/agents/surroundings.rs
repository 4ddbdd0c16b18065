//! The user's home, the folder that an agent works in, and the variables that move either.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Agent;

#[derive(Clone)]
pub struct Surroundings {
    pub home: PathBuf,
    /// Where the agent was started.
    pub project: PathBuf,
    /// Where it is now.
    pub working: PathBuf,
    /// More folders of skills or plugins, which the user has named.
    pub roots: Vec<PathBuf>,
}

impl Surroundings {
    pub fn of_this_process() -> Result<Self> {
        let home = env::home_dir().filter(|home| home.is_absolute());
        let working = env::current_dir().context("cannot tell the working folder")?;
        let home = home.context("cannot tell the home folder; set HOME")?;
        Ok(Self { home, project: working.clone(), working, roots: Vec::new() })
    }

    pub(super) fn own_folder(&self, agent: &Agent) -> PathBuf {
        let moved =
            agent.moved_by.and_then(|(name, below)| Some(path_in_variable(name)?.join(below)));
        // Joining nothing would leave a slash at the end.
        self.working
            .join(moved.unwrap_or_else(|| self.home.join(agent.own_folder)))
            .components()
            .collect()
    }

    /// The folders whose own skills count: the two above, and each folder above those.
    pub(super) fn projects(&self) -> Vec<&Path> {
        let mut folders: Vec<&Path> = self.working.ancestors().collect();
        folders.extend(self.project.ancestors().filter(|it| !self.working.starts_with(it)));
        folders
    }

    pub(super) fn has_program(&self, name: &str) -> bool {
        let path = env::var_os("PATH").unwrap_or_default();
        env::split_paths(&path).any(|folder| folder.is_absolute() && folder.join(name).is_file())
    }
}

pub(super) fn path_in_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
