//! A Claude Code plugin: `.claude-plugin/plugin.json`, and the folders that come alive with it.
//! Codex and Cursor bundles have the same layout under another name.

use serde_json::Value;

use super::survey::{Survey, each, inside, strings};
use super::{Label, hooks};
use crate::skill::{PackageKind, is_manifest_folder};
use crate::worker::document::Document;

/// Each is a folder, and a key of the manifest that names more.
const PROMPTS: [&str; 2] = ["commands", "agents"];

pub fn read(survey: &mut Survey) -> Option<Label> {
    // A bundle needs no manifest, and a project has the same folders under `.claude`.
    survey.prompts.extend(["commands", ".claude/commands", ".claude/agents"].map(String::from));
    let is_manifest = |path: &str| {
        path.strip_suffix("/plugin.json")
            .is_some_and(|folder| is_manifest_folder(folder) && !folder.contains('/'))
    };
    let mut label = None;
    for manifest in survey.matching(is_manifest) {
        let fields = survey.settings(manifest);
        parts(survey, manifest, "", &fields);
        if label.is_none() || manifest.path.starts_with(".claude-") {
            label = Some(Label::of(PackageKind::ClaudePlugin, &manifest.path, &fields));
        }
    }
    label
}

/// What the plugin in the folder `base` activates. A marketplace may hold its `fields`.
pub fn parts(survey: &mut Survey, manifest: &Document, base: &str, fields: &Value) {
    hooks::sections(survey, manifest, base, fields);
    let prompts = PROMPTS.iter().flat_map(|key| strings(&fields[key]).chain([*key]));
    survey.prompts.extend(prompts.filter_map(|path| inside(base, path)));

    // A command can also be a table that names its file, or that is the command.
    let tables = PROMPTS.iter().flat_map(|key| each(&fields[key])).filter_map(Value::as_object);
    for (name, command) in tables.flatten() {
        survey.prompts.extend(command["source"].as_str().and_then(|path| inside(base, path)));
        if ["content", "allowedTools"].iter().any(|key| !command[key].is_null()) {
            survey.list(manifest, format!("command:{name}"));
        }
    }

    let folder = inside(base, "bin").unwrap_or_default().to_lowercase();
    let on_path = |path: &str| path.rsplit_once('/').is_some_and(|(above, _)| above == folder);
    for program in survey.matching(on_path) {
        survey.list(program, format!("on-path:{}", program.file_name()));
    }
    let settings = inside(base, "settings.json").and_then(|path| survey.get(&path));
    if let Some(document) = settings.filter(|it| !survey.listed.contains(&it.path)) {
        let settings = survey.settings(document);
        hooks::sections(survey, document, base, &settings);
    }
}
