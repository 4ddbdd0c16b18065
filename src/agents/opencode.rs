//! opencode.

use super::Agent;
use super::items::Base::{Home, Own, Projects};
use super::items::{ANY_DEPTH, COMMANDS, Folder, Holds, SUBAGENTS};

const SKILLS: Holds = Holds::Skills(ANY_DEPTH);

/// It reads each of its own folders in the singular and in the plural.
#[rustfmt::skip]
pub const AGENT: Agent = Agent {
    name: "opencode",
    program: "opencode",
    own_folder: ".config/opencode",
    moved_by: Some(("XDG_CONFIG_HOME", "opencode")),
    folders: &[
        Folder(Own, "skill", SKILLS), Folder(Own, "skills", SKILLS),
        Folder(Own, "command", COMMANDS), Folder(Own, "commands", COMMANDS),
        Folder(Own, "agent", SUBAGENTS), Folder(Own, "agents", SUBAGENTS),
        Folder(Own, "plugin", Holds::Plugins), Folder(Own, "plugins", Holds::Plugins),
        Folder(Home, ".claude/skills", SKILLS), Folder(Home, ".agents/skills", SKILLS),
        Folder(Projects, ".claude/skills", SKILLS), Folder(Projects, ".agents/skills", SKILLS),
        Folder(Projects, ".opencode/skill", SKILLS), Folder(Projects, ".opencode/skills", SKILLS),
        Folder(Projects, ".opencode/command", COMMANDS), Folder(Projects, ".opencode/commands", COMMANDS),
        Folder(Projects, ".opencode/agent", SUBAGENTS), Folder(Projects, ".opencode/agents", SUBAGENTS),
        Folder(Projects, ".opencode/plugin", Holds::Plugins), Folder(Projects, ".opencode/plugins", Holds::Plugins),
    ],
    ..Agent::PLAIN
};
