//! GitHub Copilot.

use super::items::Base::{Home, Own, OwnFixed, Projects};
use super::items::{Folder, Holds, SUBAGENTS};
use super::{Agent, Kind};

const SKILLS: Holds = Holds::Skills(1);

pub const AGENT: Agent = Agent {
    name: "copilot",
    program: "copilot",
    own_folder: ".copilot",
    moved_by: Some(("COPILOT_HOME", "")),
    folders: &[
        Folder(Own, "skills", SKILLS),
        Folder(Own, "agents", SUBAGENTS),
        Folder(OwnFixed, "installed-plugins", Holds::Skills(2)),
        Folder(Home, ".agents/skills", SKILLS),
        Folder(Projects, ".github/skills", SKILLS),
        Folder(Projects, ".github/agents", SUBAGENTS),
        Folder(Projects, ".github/prompts", Holds::Files(Kind::Command, &[".prompt.md"])),
        Folder(Projects, ".agents/skills", SKILLS),
        Folder(Projects, ".claude/skills", SKILLS),
    ],
    ..Agent::PLAIN
};
