//! opencode.

use super::Agent;

pub const AGENT: Agent = Agent {
    name: "opencode",
    in_home_and_project: &[
        ".claude/skills",
        ".agents/skills",
        ".opencode/skill",
        ".opencode/skills",
    ],
    in_home: &[".config/opencode/skill", ".config/opencode/skills"],
    fixed: &[],
    moved_by: None,
    gate: None,
};
