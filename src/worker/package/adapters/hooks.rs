//! Hooks and servers, which every host spells in nearly the same way.

use serde_json::Value;

use super::survey::{Survey, each, inside, strings};
use crate::worker::document::Document;
use crate::worker::path::file_name;
use crate::worker::tables::{SelfRunningKey, TABLES};

/// The files that a host reads without any manifest naming them.
pub fn usual_files(survey: &mut Survey) {
    for document in survey.matching(|path| path.ends_with(".json")) {
        let path = document.path.to_lowercase();
        if let Some(key) = TABLES.self_running.key_of_file(&path) {
            file(survey, document, key);
        } else if matches!(file_name(&path), "settings.json" | "settings.local.json")
            && path.contains(".claude/")
        {
            let settings = survey.settings(document);
            sections(survey, document, "", &settings);
        }
    }
}

/// The sections of a manifest. Each is written out, or names files below the folder `base`.
pub fn sections(survey: &mut Survey, manifest: &Document, base: &str, fields: &Value) {
    for key in &TABLES.self_running.keys {
        let Some(label) = &key.label else { continue };
        for part in each(&fields[&key.name]) {
            let Some(path) = part.as_str() else {
                walk(survey, manifest, label, &key.name, part);
                continue;
            };
            match inside(base, path).and_then(|path| survey.get(&path)) {
                Some(document) => file(survey, document, key),
                None => survey.fault(rule!("plugin.settings-missing"), manifest, path),
            }
        }
    }
    helpers(survey, manifest, "hook", fields);
    if fields["settings"].is_object() {
        sections(survey, manifest, base, &fields["settings"]);
    }
}

fn file(survey: &mut Survey, document: &Document, key: &SelfRunningKey) {
    // A manifest can name one file any number of times.
    if !survey.walked.insert(document.path.clone()) {
        return;
    }
    let label = key.label.as_ref().unwrap_or(&key.name);
    let content = survey.settings(document);
    walk(survey, document, label, &key.name, &content);
}

/// Lists every command and address below `value`, whatever shape it has. The parsers have
/// bounded its depth.
pub fn walk(survey: &mut Survey, file: &Document, label: &str, section: &str, value: &Value) {
    if let Some(items) = value.as_array() {
        return items.iter().for_each(|item| walk(survey, file, label, section, item));
    }
    let Some(fields) = value.as_object() else { return };
    let words: Vec<&str> = strings(&value["command"]).chain(strings(&value["args"])).collect();
    if !words.is_empty() {
        survey.command(file, label, &words);
    }
    if let Some(url) = value["url"].as_str() {
        survey.list(file, format!("{label}:{url}"));
    } else if let Some(kind) = value["type"].as_str().filter(|_| words.is_empty()) {
        survey.list(file, format!("{label}:{kind}"));
    }
    helpers(survey, file, label, value);
    for (key, field) in fields {
        // The first key that is not the section's own is the event, or the server's name.
        let names = key != section && key != "servers" && !label.contains(':');
        let label = if names { &format!("{label}:{key}") } else { label };
        walk(survey, file, label, section, field);
    }
}

fn helpers(survey: &mut Survey, file: &Document, label: &str, fields: &Value) {
    for command in TABLES.self_running.keys_of_commands().filter_map(|key| fields[key].as_str()) {
        survey.command(file, label, &[command]);
    }
}
