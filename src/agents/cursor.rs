//! Cursor.

use super::Agent;

pub const AGENT: Agent = Agent {
    name: "cursor",
    in_home_and_project: &[".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills"],
    in_home: &[],
    fixed: &[],
    moved_by: None,
    gate: None,
};
