//! The agents that load skills: where each keeps them, and how it is kept from loading a bad one.
//!
//! An agent is one file with an `AGENT`, and a line in `AGENTS`. `items.rs` lists what it would load,
//! and `judge.rs` says whether each may be loaded. `gate` answers an agent's hooks, `guard` checks
//! before it starts, and `setup/` makes the changes to a user's home that bring both about.

mod claude_code;
mod codex;
mod copilot;
mod cursor;
pub mod gate;
mod gemini_cli;
pub mod guard;
mod hermes;
pub mod installed;
mod items;
mod judge;
mod judgement;
mod openclaw;
mod opencode;
pub mod setup;
mod surroundings;

use std::path::Path;

use anyhow::Result;

use self::gate::Gate;
use self::items::{Folder, Place};
pub use self::items::{Item, Kind};
pub use self::judge::{Checked, Judge};
use self::setup::Edit;
pub use self::surroundings::Surroundings;
use crate::skill::SkillName;

pub const AGENTS: &[&Agent] = &[
    &claude_code::AGENT,
    &codex::AGENT,
    &openclaw::AGENT,
    &opencode::AGENT,
    &gemini_cli::AGENT,
    &cursor::AGENT,
    &copilot::AGENT,
    &hermes::AGENT,
];

pub struct Agent {
    /// As `--agent` spells it.
    pub name: &'static str,
    /// The command that starts it.
    pub program: &'static str,
    /// Its own folder, below the home folder.
    own_folder: &'static str,
    /// A variable that moves that folder, and the folder's place below what the variable names.
    moved_by: Option<(&'static str, &'static str)>,
    folders: &'static [Folder],
    /// What it loads that no folder shows, such as the plugins that its settings name.
    more_items: fn(&Surroundings) -> Result<Vec<Item>>,
    /// Whether the agent itself put this in one of its folders.
    is_built_in: fn(&Surroundings, &Path) -> bool,
    /// If it has a hook that can ask for a verdict.
    pub gate: Option<Gate>,
    /// The changes to its settings that make it run `gate`, which this command line begins.
    add_hooks: fn(&Surroundings, &[String]) -> Result<Vec<Edit>>,
    /// Its hooks keep a stopped skill from the model however it is started.
    needs_no_guard: bool,
    /// The changes that make it pass over one item. `None` if it has no such setting.
    switch_off: fn(&Surroundings, &Item, &Judge) -> Result<Option<SwitchOff>>,
    /// How it is made to load the certified plugin of this name in place of an installed one.
    repoint_plugin: fn(&Surroundings, &Item, &SkillName, &Path) -> Option<Repointing>,
}

struct SwitchOff {
    edits: Vec<Edit>,
    /// A session that has begun takes no notice of them.
    needs_restart: bool,
}

enum Repointing {
    Settings(Vec<Edit>),
    /// The agent follows no link there, so it gets a copy. `off` holds while there is none to give.
    Copy {
        off: Edit,
    },
}

impl Agent {
    /// For an agent with nothing but folders.
    const PLAIN: Self = Self {
        name: "",
        program: "",
        own_folder: "",
        moved_by: None,
        folders: &[],
        more_items: |_| Ok(Vec::new()),
        is_built_in: |_, _| false,
        gate: None,
        add_hooks: |_, _| Ok(Vec::new()),
        needs_no_guard: false,
        switch_off: |_, _, _| Ok(None),
        repoint_plugin: |_, _, _, _| None,
    };

    pub fn named(name: &str) -> Option<&'static Self> {
        AGENTS.iter().copied().find(|agent| agent.name == name)
    }

    /// Whether this user seems to have it.
    pub fn is_present(&self, here: &Surroundings) -> bool {
        here.own_folder(self).is_dir() || here.has_program(self.program)
    }
}
