//! Claude Code's hook.
//!
//! A skill's description enters the prompt with no event of its own, so the start of a session and
//! each prompt have a check of all that is listed. Every other event is about one thing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::Args;
use serde::Deserialize;
use serde_json::{Value, json};

use super::AGENT;
use super::lookup::{self, Found};
use crate::agents::gate::{Fault, Gate, Options, Reply, TimeoutFlag, fault, understand};
use crate::agents::setup::Session;
use crate::agents::surroundings::path_in_variable;
use crate::agents::{Checked, Judge, Kind, Surroundings};

pub const GATE: Gate = Gate { flags: Flags::augment_args, answer, refusal: Reply::refusal };

/// Answer one hook event of Claude Code
#[derive(Args)]
struct Flags {
    /// Another folder of skills or plugins. May be given more than once
    #[arg(long, value_name = "DIR")]
    root: Vec<PathBuf>,
    /// Let this skill through if its scan holds it. Never if it is blocked, or cannot be found.
    /// PLUGIN:* stands for every skill of a plugin
    #[arg(long, value_name = "NAME")]
    allow: Vec<String>,
    #[command(flatten)]
    timeout: TimeoutFlag,
}

#[derive(Deserialize)]
struct Request {
    cwd: Option<PathBuf>,
    #[serde(default)]
    session_id: String,
    #[serde(flatten)]
    event: Event,
}

#[derive(Deserialize)]
#[serde(tag = "hook_event_name")]
enum Event {
    SessionStart {
        source: Option<String>,
    },
    /// `agent_type` is there if the whole session runs as an agent.
    UserPromptSubmit {
        agent_type: Option<String>,
    },
    /// The model chose a skill or a subagent, or is about to touch a file.
    PreToolUse {
        tool_name: String,
        tool_input: Value,
    },
    /// The user typed one, which skips the event above.
    UserPromptExpansion {
        command_name: String,
        command_source: Option<String>,
        expansion_type: Option<String>,
    },
    /// A skill or a file of settings changed on disk, and is about to be loaded again.
    ConfigChange {
        source: Option<String>,
        file_path: Option<PathBuf>,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Load {
    Skill(String),
    Subagent(String),
}

struct Hook<'a> {
    here: Surroundings,
    judge: &'a Judge<'a>,
    allow: &'a [String],
}

fn answer(request: Value, options: &Options, judge: &Judge) -> Result<Reply, Fault> {
    let Request { cwd, session_id, event } = understand(request)?;
    let mut here = options.surroundings(cwd)?;
    here.project = path_in_variable("CLAUDE_PROJECT_DIR").unwrap_or(here.project);
    let hook = Hook { here, judge, allow: &options.allow };
    // What a process has loaded outlasts `/clear`, which begins a new session.
    let process = env::var("CLAUDE_PID").unwrap_or(session_id);
    let session = Session::new(&AGENT, &hook.here, judge, &process);
    match event {
        Event::SessionStart { source } => {
            session.begin(source.as_deref()).map_err(fault)?;
            let notice = session.switch_off_what_is_stopped().map_err(fault)?;
            let again = json!({"hookEventName": "SessionStart", "reloadSkills": true});
            let output = notice.map(|it| json!({"systemMessage": it, "hookSpecificOutput": again}));
            Ok(Reply {
                stdout: output.map(|it| it.to_string()).unwrap_or_default(),
                ..Reply::pass()
            })
        }
        Event::UserPromptSubmit { agent_type } => match session.before_a_prompt().map_err(fault)? {
            reply if !reply.is_a_pass() => Ok(reply),
            reply => agent_type.map_or(Ok(reply), |name| hook.load(Load::Subagent(name), true)),
        },
        Event::PreToolUse { tool_name, tool_input } => {
            let text = |key: &str| tool_input[key].as_str().map(str::to_owned);
            match tool_name.as_str() {
                "Skill" => {
                    let name =
                        text("skill").or(text("command")).ok_or("the request names no skill")?;
                    hook.load(Load::Skill(name), false)
                }
                "Agent" | "Task" => hook.load(
                    Load::Subagent(text("subagent_type").unwrap_or("general-purpose".into())),
                    true,
                ),
                _ => match text("file_path")
                    .or(text("notebook_path"))
                    .and_then(|it| hook.nested_project_of(&it))
                {
                    Some(there) => {
                        Session::new(&AGENT, &there, judge, &process).before_a_file().map_err(fault)
                    }
                    None => Ok(Reply::pass()),
                },
            }
        }
        Event::UserPromptExpansion { command_name, command_source, expansion_type } => {
            let has_no_files = matches!(command_source.as_deref(), Some("builtin" | "bundled"))
                || expansion_type.as_deref() == Some("mcp_prompt");
            hook.load(Load::Skill(command_name), has_no_files)
        }
        Event::ConfigChange { source: Some(source), file_path } if source != "skills" => {
            file_path.iter().for_each(|file| session.has_noticed(file));
            Ok(Reply::pass())
        }
        Event::ConfigChange { file_path, .. } => {
            let reply = hook.reload(file_path.as_deref())?;
            if !reply.is_a_pass() {
                // Otherwise the next change to any skill would bring it in.
                session.switch_off_what_is_stopped().map_err(fault)?;
            }
            Ok(reply)
        }
    }
}

impl Hook<'_> {
    /// Judges it, and all that comes with it: a subagent's skills, and the subagent that a skill runs in.
    fn load(&self, first: Load, may_have_no_files: bool) -> Result<Reply, Fault> {
        let mut seen = HashSet::from([first.clone()]);
        let mut pending = vec![first];
        while let Some(load) = pending.pop() {
            let (name, found) = self.find(&load)?;
            if found.is_empty()
                && seen.len() == 1
                && !may_have_no_files
                && !lookup::is_built_in(name)
            {
                return Err(
                    "it cannot find the skill's files. If it is built in, the user can type its \
                            name after a slash; otherwise give the hook its folder with --root DIR",
                );
            }
            for (item, page) in found {
                let checked = self.judge.check(&item).map_err(fault)?;
                let reply = Reply::on(&item, &checked, self.is_allowed(name), self.judge);
                if !reply.is_a_pass() {
                    return Ok(reply);
                }
                let more = page.map(|page| self.loaded_with(&page, &checked)).transpose()?;
                pending.extend(more.into_iter().flatten().filter(|it| seen.insert(it.clone())));
            }
        }
        Ok(Reply::pass())
    }

    fn find<'l>(&self, load: &'l Load) -> Result<(&'l str, Vec<Found>), Fault> {
        let (Load::Skill(name) | Load::Subagent(name)) = load;
        let name = name.trim().trim_start_matches('/');
        let found = match load {
            Load::Skill(_) => lookup::skill(&self.here, self.judge, name),
            Load::Subagent(_) => lookup::subagent(&self.here, self.judge, name),
        };
        Ok((name, found.map_err(fault)?))
    }

    fn loaded_with(&self, page: &Path, checked: &Checked) -> Result<Vec<Load>, Fault> {
        // The rebuild spells each key one way, so most certified pages need no worker for this.
        let has_neither = |text: String| !text.contains("\nagent:") && !text.contains("\nskills:");
        if matches!(checked, Checked::Certified(_))
            && fs::read_to_string(page).is_ok_and(has_neither)
        {
            return Ok(Vec::new());
        }
        let heading = self.judge.heading(page).map_err(fault)?;
        let skills = heading.skills.iter().map(|name| Load::Skill(name.to_string()));
        Ok(skills.chain(heading.agent.map(|name| Load::Subagent(name.to_string()))).collect())
    }

    fn reload(&self, file: Option<&Path>) -> Result<Reply, Fault> {
        let mut items = lookup::changed(&self.here, file).map_err(fault)?;
        items.retain(|item| file.is_some() || item.kind == Kind::Skill);
        for item in items {
            let checked = self.judge.check(&item).map_err(fault)?;
            let reply = Reply::on(&item, &checked, self.is_allowed(&item.name), self.judge);
            if !reply.is_a_pass() {
                return Ok(reply);
            }
        }
        Ok(Reply::pass())
    }

    /// To touch a file brings in the skills of each folder between it and the project.
    fn nested_project_of(&self, file: &str) -> Option<Surroundings> {
        let file = self.here.working.join(file);
        let mut between = file
            .ancestors()
            .take_while(|it| it.starts_with(&self.here.project) && *it != self.here.project);
        let innermost = between.find(|folder| folder.join(".claude/skills").is_dir())?;
        Some(Surroundings { working: innermost.into(), ..self.here.clone() })
    }

    fn is_allowed(&self, name: &str) -> bool {
        let plugin = name.split_once(':').map(|(plugin, _)| format!("{plugin}:*"));
        self.allow.iter().any(|allowed| allowed == name || Some(allowed) == plugin.as_ref())
    }
}
