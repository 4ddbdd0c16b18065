//! Gemini CLI.

use super::Agent;

pub const AGENT: Agent = Agent {
    name: "gemini-cli",
    in_home_and_project: &[".gemini/skills", ".agents/skills"],
    in_home: &[],
    fixed: &[],
    moved_by: None,
    gate: None,
};
