//! OpenAI Codex. No hook of its sees a skill load, so each prompt has a check of all that it lists.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::Deserialize;
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::gate::{Fault, Gate, Options, Reply, TimeoutFlag, fault, understand};
use super::items::Base::{Home, Own, OwnFixed, Projects, System};
use super::items::{self, COMMANDS, Folder, Holds};
use super::setup::{Edit, HOOK_SECONDS, Session, hook_command, read_settings};
use super::{Agent, Item, Judge, Kind, Place, Repointing, Surroundings, SwitchOff};
use crate::skill::{Digest, MANIFEST_FILE};

const SKILLS: Holds = Holds::Skills(6);

pub const AGENT: Agent = Agent {
    name: "codex",
    program: "codex",
    own_folder: ".codex",
    moved_by: Some(("CODEX_HOME", "")),
    folders: &[
        Folder(OwnFixed, SYSTEM_FOLDER, SKILLS),
        Folder(Own, "skills", SKILLS),
        Folder(Own, "prompts", COMMANDS),
        Folder(Home, ".agents/skills", SKILLS),
        Folder(Projects, ".agents/skills", SKILLS),
        Folder(Projects, ".codex/skills", SKILLS),
        Folder(System, "etc/codex/skills", SKILLS),
    ],
    more_items: plugins,
    is_built_in,
    gate: Some(Gate { flags: Flags::augment_args, answer, refusal: Reply::refusal }),
    add_hooks,
    needs_no_guard: false,
    switch_off,
    repoint_plugin: |here, item, _, _| Some(Repointing::Copy { off: plugin_off(here, item) }),
};

/// Codex writes these at each start. Anything else in that folder is scanned where it lies.
#[rustfmt::skip]
const BUILT_IN: &[&str] = &[
    "create-statusline", "imagegen", "openai-docs", "plugin-creator", "review-agent",
    "skill-creator", "skill-installer",
];
const MARKER: &str = ".codex-system-skills.marker";
const SYSTEM_FOLDER: &str = "skills/.system";

/// Answer one SessionStart or UserPromptSubmit event of Codex
#[derive(Args)]
struct Flags {
    #[command(flatten)]
    timeout: TimeoutFlag,
}

#[derive(Deserialize)]
struct Request {
    hook_event_name: Event,
    session_id: String,
    cwd: Option<PathBuf>,
    source: Option<String>,
}

#[derive(Deserialize)]
enum Event {
    SessionStart,
    UserPromptSubmit,
}

fn answer(request: Value, options: &Options, judge: &Judge) -> Result<Reply, Fault> {
    let Request { hook_event_name, session_id, cwd, source } = understand(request)?;
    let here = options.surroundings(cwd)?;
    let session = Session::new(&AGENT, &here, judge, &session_id);
    match hook_event_name {
        Event::SessionStart => session.begin(source.as_deref()).map(|()| Reply::pass()),
        Event::UserPromptSubmit => session.before_a_prompt(),
    }
    .map_err(fault)
}

fn is_built_in(here: &Surroundings, path: &Path) -> bool {
    let folders = [here.own_folder(&AGENT), here.home.join(AGENT.own_folder)];
    let is_one =
        |own: &PathBuf| BUILT_IN.iter().any(|name| path == own.join(SYSTEM_FOLDER).join(name));
    folders.iter().any(is_one) && !was_changed_since_codex_wrote_it(path)
}

/// Codex writes the marker last, and writes them all again if there is none.
fn was_changed_since_codex_wrote_it(skill: &Path) -> bool {
    let changed = |path: &Path| path.symlink_metadata().and_then(|it| it.modified()).ok();
    let marked = changed(&skill.with_file_name(MARKER));
    let files = WalkDir::new(skill).into_iter().flatten().filter(|it| !it.file_type().is_dir());
    let mut own = files.filter(|it| it.path().extension().is_none_or(|it| it != "pyc"));
    marked.is_some() && own.any(|file| changed(file.path()) > marked)
}

fn config(here: &Surroundings) -> PathBuf {
    here.own_folder(&AGENT).join("config.toml")
}

/// Codex loads its own copy of each.
fn plugins(here: &Surroundings) -> Result<Vec<Item>> {
    let settings = read_settings(&config(here))?;
    let mut plugins = Vec::new();
    for marketplace in items::entries(&here.own_folder(&AGENT).join("plugins/cache"))? {
        for plugin in items::entries(&marketplace)? {
            let [market, name] =
                [&marketplace, &plugin].map(|it| it.file_name().unwrap_or_default().display());
            let name = format!("{name}@{market}");
            if settings["plugins"][&name]["enabled"] != false {
                let versions = items::entries(&plugin)?.into_iter().filter(|path| path.is_dir());
                let item = |path| Item {
                    kind: Kind::Plugin,
                    path,
                    name: name.clone(),
                    place: Place::Installed,
                };
                plugins.extend(versions.map(item));
            }
        }
    }
    Ok(plugins)
}

fn plugin_off(here: &Surroundings, plugin: &Item) -> Edit {
    Edit::set(&config(here), &["plugins", &plugin.name, "enabled"], json!(false))
}

fn switch_off(here: &Surroundings, item: &Item, _: &Judge) -> Result<Option<SwitchOff>> {
    let edits = match item.kind {
        _ if item.place == Place::Installed => vec![plugin_off(here, item)],
        Kind::Skill | Kind::Plugin => {
            let files =
                WalkDir::new(&item.path).follow_links(true).max_depth(items::ANY_DEPTH).into_iter();
            let manifests =
                files.flatten().filter(|it| it.file_name().eq_ignore_ascii_case(MANIFEST_FILE));
            let off = |manifest: walkdir::DirEntry| {
                let entry = json!({"path": serde_json::to_value(manifest.path().canonicalize()?)?, "enabled": false});
                Ok(Edit::overrule(&config(here), &["skills", "config"], entry))
            };
            manifests.map(off).collect::<Result<_>>()?
        }
        Kind::Command | Kind::Agent => return Ok(None),
    };
    Ok(Some(SwitchOff { edits, needs_restart: true }))
}

/// Codex runs a hook only once its settings have the hook's digest, as its own review would write it.
fn add_hooks(here: &Surroundings, gate: &[String]) -> Result<Vec<Edit>> {
    let own = here.own_folder(&AGENT);
    let file = own.canonicalize().unwrap_or(own).join("hooks.json");
    let command = hook_command(gate)?;
    let mut edits = Vec::new();
    for (event, label) in
        [("SessionStart", "session_start"), ("UserPromptSubmit", "user_prompt_submit")]
    {
        let group =
            json!({"hooks": [{"type": "command", "command": command, "timeout": HOOK_SECONDS}]});
        let hook = Edit::append(&file, &["hooks", event], group.clone());
        let groups = hook.present_value()?.as_array().cloned().unwrap_or_default();
        let place = groups.iter().position(|it| *it == group).unwrap_or(groups.len());
        // Its keys are in order of name.
        let handler =
            json!({"async": false, "command": command, "timeout": HOOK_SECONDS, "type": "command"});
        let identity = json!({"event_name": label, "hooks": [handler]});
        let digest = format!("sha256:{}", Digest::of(identity.to_string().as_bytes()));
        let key = format!("{}:{label}:{place}:0", file.display());
        edits.extend([
            hook,
            Edit::set(&config(here), &["hooks", "state", &key, "trusted_hash"], json!(digest)),
        ]);
    }
    Ok(edits)
}
