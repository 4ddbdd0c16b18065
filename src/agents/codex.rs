//! OpenAI Codex.

use super::Agent;

pub const AGENT: Agent = Agent {
    name: "codex",
    in_home_and_project: &[".agents/skills", ".codex/skills"],
    in_home: &[],
    fixed: &["/etc/codex/skills"],
    moved_by: Some("CODEX_HOME"),
    gate: None,
};
