//! A Claude Code hook. Only exit code 2 blocks, and a pass prints nothing, so that the user's
//! own permission prompt still follows.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::{ArgMatches, Args};
use serde::Deserialize;
use serde_json::Value;

use super::lookup::SkillLookup;
use crate::agents::gate::{Fault, Gate, MakeScanner, Reply, parse_flags, request};
use crate::agents::judgement::{GateVerdict, Judgement};

pub const GATE: Gate = Gate { flags: Flags::augment_args, answer, refusal };

/// Answer one PreToolUse, UserPromptExpansion or ConfigChange event of Claude Code
#[derive(Args)]
struct Flags {
    /// Another folder of skills or plugins, as with --add-dir. May be given more than once
    #[arg(long, value_name = "DIR")]
    root: Vec<PathBuf>,
    /// Let this skill through if it is held, or built in with no files. Never if it is blocked.
    /// PLUGIN:* stands for every skill of a plugin
    #[arg(long, value_name = "NAME")]
    allow: Vec<String>,
    /// Block after this long. Keep it below the hook's own timeout, which lets a skill through
    #[arg(long, value_name = "SECONDS", default_value = "30")]
    timeout: NonZeroU32,
}

#[derive(Deserialize)]
struct Request {
    cwd: Option<PathBuf>,
    #[serde(flatten)]
    event: Event,
}

#[derive(Deserialize)]
#[serde(tag = "hook_event_name")]
enum Event {
    /// The model chose a skill.
    PreToolUse { tool_name: String, tool_input: Value },
    /// The user typed one, which skips the event above.
    UserPromptExpansion {
        command_name: String,
        command_source: Option<String>,
        expansion_type: Option<String>,
    },
    /// One changed on disk, and is about to be loaded again.
    ConfigChange { source: Option<String>, file_path: Option<PathBuf> },
}

fn answer(flags: &ArgMatches, make_scanner: MakeScanner) -> Result<Reply, Fault> {
    let Flags { root, allow, .. } = parse_flags(flags)?;
    let Request { cwd, event } = request()?;
    let lookup = SkillLookup::new(cwd, &root)?;
    let is_allowed = |name: &str| {
        let plugin = name.split_once(':').map(|(plugin, _)| format!("{plugin}:*"));
        allow.iter().any(|allowed| allowed == name || Some(allowed) == plugin.as_ref())
    };
    let (name, built_in) = match event {
        Event::PreToolUse { tool_name, .. } if tool_name != "Skill" => return Ok(pass()),
        Event::PreToolUse { tool_input, .. } => {
            let name = tool_input["skill"].as_str().or(tool_input["command"].as_str());
            (name.ok_or("the request names no skill")?.to_owned(), false)
        }
        Event::UserPromptExpansion { command_name, command_source, expansion_type } => {
            let built_in = matches!(command_source.as_deref(), Some("builtin" | "bundled"));
            (command_name, built_in || expansion_type.as_deref() == Some("mcp_prompt"))
        }
        Event::ConfigChange { source: Some(source), .. } if source != "skills" => return Ok(pass()),
        Event::ConfigChange { file_path, .. } => {
            let changed = lookup.changed(file_path.as_deref())?;
            let (allowed, others) = changed.into_iter().partition(|path: &PathBuf| {
                let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
                is_allowed(name.strip_suffix(".md").filter(|_| path.is_file()).unwrap_or(name))
            });
            let first = judge(others, false, make_scanner)?;
            return if first.code == 0 { judge(allowed, true, make_scanner) } else { Ok(first) };
        }
    };

    let name = name.trim().trim_start_matches('/');
    let paths = lookup.named(name)?;
    if paths.is_empty() && !built_in && !is_allowed(name) {
        return Err("it cannot find the skill's files. The user can give the hook --root DIR, \
                    or --allow NAME for a skill that is built in");
    }
    judge(paths, is_allowed(name), make_scanner)
}

fn judge(
    paths: Vec<PathBuf>,
    may_be_held: bool,
    make_scanner: MakeScanner,
) -> Result<Reply, Fault> {
    if paths.is_empty() {
        return Ok(pass());
    }
    let judgement = Judgement::of(&paths, make_scanner)?;
    if judgement.outcome <= if may_be_held { GateVerdict::Held } else { GateVerdict::Passed } {
        return Ok(pass());
    }
    let reasons = judgement.reasons().map(|(_, rule, title)| format!("\n- {title} [{rule}]"));
    Ok(block(&format!(
        "Do not read or run its files. `vault-skills scan` shows the user the evidence.{}",
        reasons.collect::<String>()
    )))
}

fn refusal(fault: Fault) -> Reply {
    block(&format!("It has no verdict: {fault}."))
}

fn block(why: &str) -> Reply {
    let stderr = format!("vault-skills blocked this skill. {why}\n");
    Reply { stdout: String::new(), stderr, code: 2 }
}

fn pass() -> Reply {
    Reply { stdout: String::new(), stderr: String::new(), code: 0 }
}
