//! Claude Code.

mod hook;
mod lookup;

use super::Agent;

const SKILLS: &str = ".claude/skills";
const MANAGED_SKILLS: &str = "/etc/claude-code/.claude/skills";

pub const AGENT: Agent = Agent {
    name: "claude-code",
    in_home_and_project: &[SKILLS],
    in_home: &[],
    fixed: &[MANAGED_SKILLS],
    moved_by: Some("CLAUDE_CONFIG_DIR"),
    gate: Some(hook::GATE),
};
