//! Cursor.

use super::Agent;
use super::items::Base::{Home, Own, Projects};
use super::items::{ANY_DEPTH, COMMANDS, Folder, Holds, SUBAGENTS};

const SKILLS: Holds = Holds::Skills(ANY_DEPTH);

pub const AGENT: Agent = Agent {
    name: "cursor",
    program: "cursor-agent",
    own_folder: ".cursor",
    folders: &[
        Folder(Own, "skills", SKILLS),
        Folder(Own, "commands", COMMANDS),
        Folder(Own, "agents", SUBAGENTS),
        Folder(Home, ".agents/skills", SKILLS),
        Folder(Home, ".claude/skills", SKILLS),
        Folder(Home, ".codex/skills", SKILLS),
        Folder(Projects, ".cursor/skills", SKILLS),
        Folder(Projects, ".cursor/commands", COMMANDS),
        Folder(Projects, ".cursor/agents", SUBAGENTS),
        Folder(Projects, ".agents/skills", SKILLS),
        Folder(Projects, ".claude/skills", SKILLS),
        Folder(Projects, ".codex/skills", SKILLS),
    ],
    is_built_in: super::codex::AGENT.is_built_in,
    ..Agent::PLAIN
};
