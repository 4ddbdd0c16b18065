//! The changes to Claude Code's settings: its hooks, a skill switched off, a plugin exchanged.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::{AGENT, plugins};
use crate::agents::setup::{Edit, HOOK_SECONDS, hook_command, read_settings};
use crate::agents::{Item, Judge, Kind, Place, Repointing, Surroundings, SwitchOff};
use crate::audit::marketplace;
use crate::skill::{PLUGIN_MANIFESTS, SkillName};

const MANAGED: &str = "/etc/claude-code/managed-settings.json";
const LOCAL: &str = ".claude/settings.local.json";
/// Each with the tools that it is for.
const EVENTS: [(&str, Option<&str>); 5] = [
    ("SessionStart", None),
    ("UserPromptSubmit", None),
    ("UserPromptExpansion", None),
    ("PreToolUse", Some("Skill|Agent|Task|Read|Edit|Write|NotebookEdit")),
    ("ConfigChange", None),
];

fn users(here: &Surroundings) -> PathBuf {
    here.own_folder(&AGENT).join("settings.json")
}

/// The user's own for one project, which comes before the project's and is not shared. The one at
/// the root of a repository comes first.
fn local(here: &Surroundings) -> PathBuf {
    let mut folders = here.project.ancestors().take_while(|it| *it != here.home);
    folders.find(|it| it.join(".git").exists()).unwrap_or(&here.project).join(LOCAL)
}

/// Those that win come first. Like Claude Code, this passes over a file that does not parse.
pub fn layers(here: &Surroundings) -> [Value; 5] {
    let shared = here.project.join(".claude/settings.json");
    [MANAGED.into(), local(here), here.project.join(LOCAL), shared, users(here)]
        .map(|file| read_settings(&file).unwrap_or_default())
}

pub fn add_hooks(here: &Surroundings, gate: &[String]) -> Result<Vec<Edit>> {
    let hooks =
        json!([{"type": "command", "command": hook_command(gate)?, "timeout": HOOK_SECONDS}]);
    let edit = |(event, matcher): (&str, Option<&str>)| {
        let group =
            matcher.map_or(json!({"hooks": hooks}), |it| json!({"matcher": it, "hooks": hooks}));
        Edit::append(&users(here), &["hooks", event], group)
    };
    Ok(EVENTS.map(edit).into())
}

pub fn switch_off(here: &Surroundings, item: &Item, judge: &Judge) -> Result<Option<SwitchOff>> {
    let [_, of_the_project @ .., _] = layers(here);
    let file_unless = |is_overruled: bool| {
        let is_the_users = matches!(item.place, Place::Home | Place::Installed);
        if is_the_users && (!is_overruled || here.project == here.home) {
            users(here)
        } else {
            local(here)
        }
    };
    let set = |key: &str, name: &str, value| {
        let is_overruled = of_the_project.iter().any(|layer| !layer[key][name].is_null());
        Edit::set(&file_unless(is_overruled), &[key, name], value)
    };
    let skill_off = || set("skillOverrides", &item.name, json!("off"));
    let edits = match (item.kind, item.place) {
        (Kind::Skill | Kind::Command, _) => vec![skill_off()],
        (Kind::Agent, _) => {
            let Some(name) = judge.heading(&item.path)?.name else {
                // Claude Code does not load an agent that has no name.
                return Ok(Some(SwitchOff { edits: Vec::new(), needs_restart: false }));
            };
            // No later setting can lift a denial.
            vec![Edit::append(
                &file_unless(false),
                &["permissions", "deny"],
                json!(format!("Agent({name})")),
            )]
        }
        (Kind::Plugin, Place::Installed) => vec![set("enabledPlugins", &item.name, json!(false))],
        (Kind::Plugin, Place::Fixed) => return Ok(None),
        (Kind::Plugin, _) => {
            let id = format!("{}@skills-dir", plugin_name(item));
            vec![set("enabledPlugins", &id, json!(false)), skill_off()]
        }
    };
    Ok(Some(SwitchOff { edits, needs_restart: item.kind == Kind::Plugin }))
}

/// What comes before the names of its skills.
pub fn plugin_name(plugin: &Item) -> String {
    let manifest = read_settings(&plugin.path.join(PLUGIN_MANIFESTS[0])).unwrap_or_default();
    let listed = || plugin.name.split('@').next().unwrap_or_default();
    manifest["name"].as_str().unwrap_or_else(listed).into()
}

/// Only for a plugin that the user has switched on for every project.
pub fn repoint_plugin(
    here: &Surroundings,
    plugin: &Item,
    name: &SkillName,
    volume: &Path,
) -> Option<Repointing> {
    let (file, own) = (users(here), here.own_folder(&AGENT));
    let id = format!("{name}@{}", marketplace::NAME);
    let source = json!({"source": {"source": "directory", "path": volume.to_str()?}});
    (read_settings(&file).ok()?["enabledPlugins"][&plugin.name] == true).then(|| {
        Repointing::Settings(vec![
            Edit::set(&file, &["extraKnownMarketplaces", marketplace::NAME], source),
            Edit::set(&file, &["enabledPlugins", &id], json!(true)),
            Edit::set(&file, &["enabledPlugins", &plugin.name], json!(false)),
            Edit::expect(&own.join(plugins::MARKETPLACES), &[marketplace::NAME]),
            Edit::expect(&own.join(plugins::INSTALLED), &["plugins", &id]),
        ])
    })
}
