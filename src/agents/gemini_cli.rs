//! Gemini CLI, and its `BeforeTool` hook.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde::Deserialize;
use serde_json::{Value, json};

use super::gate::{Fault, Gate, Options, Reply, TimeoutFlag, fault, understand};
use super::items::Base::{Home, Own, Projects};
use super::items::{Folder, Holds, SUBAGENTS};
use super::setup::{Edit, HOOK_SECONDS, hook_command};
use super::{Agent, Judge, Kind, Surroundings};

const SKILLS: Holds = Holds::Skills(1);
const COMMANDS: Holds = Holds::Files(Kind::Command, &[".toml"]);

pub const AGENT: Agent = Agent {
    name: "gemini-cli",
    program: "gemini",
    own_folder: ".gemini",
    moved_by: Some(("GEMINI_CLI_HOME", ".gemini")),
    folders: &[
        Folder(Own, "skills", SKILLS),
        Folder(Own, "commands", COMMANDS),
        Folder(Own, "agents", SUBAGENTS),
        Folder(Own, "extensions", Holds::Plugins),
        Folder(Home, ".agents/skills", SKILLS),
        Folder(Projects, ".gemini/skills", SKILLS),
        Folder(Projects, ".gemini/commands", COMMANDS),
        Folder(Projects, ".gemini/agents", SUBAGENTS),
        Folder(Projects, ".agents/skills", SKILLS),
    ],
    is_built_in: |_, path| path.ends_with("extensions/extension-enablement.json"),
    gate: Some(Gate { flags: Flags::augment_args, answer, refusal: Reply::refusal }),
    add_hooks,
    ..Agent::PLAIN
};

const TOOL: &str = "activate_skill";
const BUILT_IN: &[&str] = &["skill-creator"];

/// Answer one BeforeTool event of Gemini CLI
#[derive(Args)]
struct Flags {
    #[command(flatten)]
    timeout: TimeoutFlag,
}

#[derive(Deserialize)]
struct Request {
    cwd: Option<PathBuf>,
    tool_name: String,
    tool_input: Value,
}

fn answer(request: Value, options: &Options, judge: &Judge) -> Result<Reply, Fault> {
    let Request { cwd, tool_name, tool_input } = understand(request)?;
    if tool_name != TOOL {
        return Ok(Reply::pass());
    }
    let name = tool_input["name"].as_str().ok_or("the request names no skill")?;
    let items = AGENT.items(&options.surroundings(cwd)?).map_err(fault)?;
    let found = judge.declaring(name, items).map_err(fault)?;
    if found.is_empty() && !BUILT_IN.contains(&name) {
        return Err("it cannot find the skill's files");
    }
    for (item, _) in &found {
        let reply = Reply::on(item, &judge.check(item).map_err(fault)?, false, judge);
        if !reply.is_a_pass() {
            return Ok(reply);
        }
    }
    Ok(Reply::pass())
}

fn add_hooks(here: &Surroundings, gate: &[String]) -> Result<Vec<Edit>> {
    let hook =
        json!({"type": "command", "command": hook_command(gate)?, "timeout": HOOK_SECONDS * 1000});
    let group = json!({"matcher": TOOL, "hooks": [hook]});
    Ok(vec![Edit::append(
        &here.own_folder(&AGENT).join("settings.json"),
        &["hooks", "BeforeTool"],
        group,
    )])
}
