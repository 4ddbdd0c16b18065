//! Hooks and servers, which every host spells in nearly the same way.

use serde_json::Value;

use super::reading::{Reading, each, inside, strings};
use crate::worker::package::{Document, file_name};

/// Each key that holds things to start, and what one of them is called.
const SECTIONS: &[(&str, &str)] = &[
    ("hooks", "hook"),
    ("mcpServers", "mcp"),
    ("lspServers", "lsp"),
    ("monitors", "monitor"),
    ("statusLine", "hook"),
];
/// Keys whose value is a command line.
const HELPERS: &[&str] = &["apiKeyHelper", "headersHelper"];

/// The files that a host reads without any manifest naming them.
pub fn usual_files(reading: &mut Reading) {
    for document in reading.matching(|path| path.ends_with(".json")) {
        let path = document.path.to_lowercase();
        let in_dot_folder = path.rsplit('/').nth(1).is_some_and(|folder| folder.starts_with('.'));
        let key = match file_name(&path) {
            "hooks.json" => "hooks",
            ".mcp.json" => "mcpServers",
            "mcp.json" if in_dot_folder => "mcpServers",
            ".lsp.json" => "lspServers",
            "monitors.json" if path.ends_with("monitors/monitors.json") => "monitors",
            "settings.json" | "settings.local.json" if path.contains(".claude/") => {
                let settings = reading.settings(document);
                sections(reading, document, "", &settings);
                continue;
            }
            _ => continue,
        };
        file(reading, document, key);
    }
}

/// The sections of a manifest. Each is written out, or names files below the folder `base`.
pub fn sections(reading: &mut Reading, manifest: &Document, base: &str, fields: &Value) {
    for (key, label) in SECTIONS {
        for part in each(&fields[key]) {
            let Some(path) = part.as_str() else {
                walk(reading, manifest, label, key, part);
                continue;
            };
            match inside(base, path).and_then(|path| reading.get(&path)) {
                Some(document) => file(reading, document, key),
                None => reading.fault(rule!("plugin.settings-missing"), manifest, path),
            }
        }
    }
    helpers(reading, manifest, "hook", fields);
    if fields["settings"].is_object() {
        sections(reading, manifest, base, &fields["settings"]);
    }
}

fn file(reading: &mut Reading, document: &Document, key: &str) {
    // A manifest can name one file any number of times.
    if !reading.walked.insert(document.path.clone()) {
        return;
    }
    let label = SECTIONS.iter().find(|(known, _)| *known == key).map_or(key, |(_, label)| label);
    let content = reading.settings(document);
    walk(reading, document, label, key, &content);
}

/// Lists every command and address below `value`, whatever shape it has. The parsers have
/// bounded its depth.
pub fn walk(reading: &mut Reading, file: &Document, label: &str, section: &str, value: &Value) {
    if let Some(items) = value.as_array() {
        return items.iter().for_each(|item| walk(reading, file, label, section, item));
    }
    let Some(fields) = value.as_object() else { return };
    let words: Vec<&str> = strings(&value["command"]).chain(strings(&value["args"])).collect();
    if !words.is_empty() {
        reading.command(file, label, &words);
    }
    if let Some(url) = value["url"].as_str() {
        reading.list(file, format!("{label}:{url}"));
    } else if let Some(kind) = value["type"].as_str().filter(|_| words.is_empty()) {
        reading.list(file, format!("{label}:{kind}"));
    }
    helpers(reading, file, label, value);
    for (key, field) in fields {
        // The first key that is not the section's own is the event, or the server's name.
        let names = key != section && key != "servers" && !label.contains(':');
        let label = if names { &format!("{label}:{key}") } else { label };
        walk(reading, file, label, section, field);
    }
}

fn helpers(reading: &mut Reading, file: &Document, label: &str, fields: &Value) {
    for command in HELPERS.iter().filter_map(|key| fields[key].as_str()) {
        reading.command(file, label, &[command]);
    }
}
