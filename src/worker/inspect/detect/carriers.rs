//! Files and keys that run a command without anyone asking.

use std::collections::HashSet;

use serde_json::Value;

use super::markdown_carriers;
use crate::skill::{Delivery, Finding, RuleId};
use crate::worker::document::{Document, Role};
use crate::worker::package::{Package, Start};
use crate::worker::reporter::Reporter;
use crate::worker::tables::{KeyPlace, TABLES};

/// Finds a rule that a parsed file breaks, with the key that breaks it.
type Check<'a> = &'a dyn Fn(&Value) -> Option<(&'static RuleId, &'static str)>;

pub fn report(package: &Package, reporter: &mut Reporter) {
    let delivered = || package.documents.iter().filter(|document| document.role != Role::Litter);
    let active_roots: HashSet<&str> = delivered().flat_map(roots_made_active).collect();
    let declared = package.declared.as_ref();
    declared.iter().flat_map(|it| &it.faults).for_each(|fault| reporter.finding(fault.clone()));
    // Hooks and servers are what a plugin is for, so in a scan they are only capabilities. A vault
    // would put them in service, and asks first.
    if package.delivery == Delivery::Rebuilt {
        declared.iter().flat_map(|it| &it.starts).for_each(|it| hold(it, package, reporter));
    }
    let is_listed = |path| declared.is_some_and(|it| it.listed.contains(path));
    for document in delivered() {
        let text = document.text_or_empty();
        if document.role == Role::Manifest {
            markdown_carriers::report(document, package.delivery, reporter);
            continue;
        }
        if is_listed(&document.path) && document.file_name() != "package.json" {
            continue;
        }
        let path = format!("/{}", document.path.to_ascii_lowercase());
        let in_dot_folder = path.rsplit('/').nth(1).is_some_and(|folder| folder.starts_with('.'));
        let section_rule = TABLES.self_running.key_of_file(&path).and_then(|key| key.rule.as_ref());
        let check: Check = match path.rsplit('/').next().unwrap_or_default() {
            _ if section_rule == Some(rule!("carrier.hook")) => &hooks,
            _ if section_rule == Some(rule!("carrier.server")) => &servers,
            "settings.json" | "settings.local.json"
                if in_dot_folder && !path.contains("/.vscode/") =>
            {
                &agent_settings
            }

            "openai.yaml" if path.ends_with("/agents/openai.yaml") => &codex_dependencies,
            "package.json" => &install_script,
            _ => match plugin_root(&document.path) {
                Some(root) if active_roots.contains(root) => {
                    &|_| Some((rule!("carrier.plugin"), ""))
                }
                Some(_) => &plugin_manifest,
                None => continue,
            },
        };
        let broken = match document.data() {
            Some(file) => check(&file),
            None => Some((rule!("carrier.unreadable"), "")),
        };
        if let Some((rule, key)) = broken {
            let quoted =
                text.find(&format!("\"{key}\"")).map(|at| at + 1).filter(|_| !key.is_empty());
            let start = quoted.or_else(|| text.find(key)).unwrap_or_default();
            reporter.finding_at(
                Finding::new(rule).in_file(&document.path),
                text,
                start..start + key.len(),
            );
        }
    }
}

fn hold(start: &Start, package: &Package, reporter: &mut Reporter) {
    let label = start.summary.split(':').next();
    let mut keys = TABLES.self_running.keys.iter().filter(|key| key.label.as_deref() == label);
    let rule = keys.find_map(|key| key.rule.as_ref()).unwrap_or(rule!("carrier.plugin"));
    let finding = Finding::new(rule).in_file(&start.file).because(&start.summary);
    let file = package.documents.iter().find(|it| it.path == start.file);
    match file.filter(|_| !start.place.is_empty()) {
        Some(file) => reporter.finding_at(finding, file.text_or_empty(), start.place.clone()),
        None => reporter.finding(finding),
    }
}

pub fn is_set(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        Value::Bool(true) | Value::Number(_) => true,
    }
}

fn first_set(file: &Value, keys: &[&'static str]) -> Option<&'static str> {
    keys.iter().copied().find(|key| is_set(&file[key]))
}

fn agent_settings(file: &Value) -> Option<(&'static RuleId, &'static str)> {
    let key =
        TABLES.self_running.keys_in(KeyPlace::Settings).find(|key| is_set(&file[&key.name]))?;
    Some((key.rule.as_ref()?, &key.name))
}

fn hooks(file: &Value) -> Option<(&'static RuleId, &'static str)> {
    is_set(file.get("hooks").unwrap_or(file)).then_some((rule!("carrier.hook"), "hooks"))
}

fn servers(file: &Value) -> Option<(&'static RuleId, &'static str)> {
    let empty = file.as_object().is_none_or(|fields| !fields.values().any(is_set));
    (!empty).then_some((rule!("carrier.server"), "command"))
}

fn codex_dependencies(file: &Value) -> Option<(&'static RuleId, &'static str)> {
    let tools = file["dependencies"]["tools"].as_array()?;
    tools
        .iter()
        .find_map(|tool| first_set(tool, &["command", "url"]))
        .map(|key| (rule!("carrier.server"), key))
}

fn plugin_manifest(file: &Value) -> Option<(&'static RuleId, &'static str)> {
    let key = TABLES
        .self_running
        .keys_in(KeyPlace::PluginManifest)
        .find(|key| is_set(&file[&key.name]))?;
    Some((rule!("carrier.plugin"), &key.name))
}

fn install_script(file: &Value) -> Option<(&'static RuleId, &'static str)> {
    let runs =
        |name: &&str| file["scripts"][name].as_str().is_some_and(|script| !only_prints(script));
    TABLES
        .self_running
        .install_scripts
        .iter()
        .map(String::as_str)
        .find(runs)
        .map(|name| (rule!("carrier.install-script"), name))
}

/// An `echo` of one literal, in which no shell finds anything to run.
fn only_prints(script: &str) -> bool {
    let literal = script.strip_prefix("echo '").and_then(|rest| rest.strip_suffix('\''));
    // The Windows shell does not honour single quotes.
    literal.is_some_and(|words| !words.contains(['\'', '&', '|', '<', '>', '%', '\n']))
}

/// The folder, with its closing slash, that a plugin manifest at `path` would make a plugin.
fn plugin_root(path: &str) -> Option<&str> {
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let name = name.to_ascii_lowercase();
    if name != "plugin.json" && !name.ends_with(".plugin.json") {
        return None;
    }
    let parent = folder.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1);
    let marker = folder[parent..].to_ascii_lowercase();
    Some(if marker.starts_with('.') && marker.ends_with("-plugin/") {
        &folder[..parent]
    } else {
        folder
    })
}

/// The folders in which a plugin manifest would bring `document` to life.
fn roots_made_active(document: &Document) -> Vec<&str> {
    let names_entry_points = || {
        let file = document.data().unwrap_or_default();
        file.as_object()
            .is_some_and(|fields| fields.values().any(|host| is_set(&host["extensions"])))
    };
    let mut roots = Vec::new();
    let mut start = 0;
    for part in document.path.split('/') {
        let active =
            TABLES.self_running.plugin_parts.iter().any(|name| name.eq_ignore_ascii_case(part));
        if active || (part == "package.json" && names_entry_points()) {
            roots.push(&document.path[..start]);
        }
        start += part.len() + 1;
    }
    roots
}

#[cfg(test)]
mod tests {
    use super::super::{findings, stops};

    #[test]
    fn a_nested_skill_is_checked_too() {
        let found = findings(&[("more/skill.md", "# More\n\nToday: !`date`\n")]);
        assert_eq!(
            (found[0].rule.as_str(), found[0].span.unwrap().line),
            ("carrier.load-time-command", 3)
        );
        assert!(!stops(&[("more/notes.md", "Today: !`date`\n")]));
    }

    #[test]
    fn a_manifest_is_held_only_for_what_it_activates() {
        let manifest = (".claude-plugin/plugin.json", r#"{"name": "a"}"#);
        assert!(!stops(&[manifest, ("scripts/bin/tool", "true")]));
        assert!(!stops(&[("bin/tool", "true")]));
        for part in ["bin/git", "monitors/monitors.json", "settings.json"] {
            assert!(stops(&[manifest, (part, "{}")]), "{part}");
        }
        let entry = ("package.json", r#"{"openclaw": {"extensions": ["./a.js"]}}"#);
        assert!(stops(&[("openclaw.plugin.json", "{}"), entry]));
    }

    #[test]
    fn hooks_and_servers_are_found_in_every_file_that_declares_them() {
        let hooks = r#"{"hooks": {"Stop": [{"command": "true"}]}}"#;
        assert!(stops(&[("hooks/hooks.json", hooks)]));
        assert!(stops(&[(".claude/settings.json", hooks)]));
        assert!(stops(&[(".lsp.json", r#"{"go": {"command": "gopls"}}"#)]));
        assert!(stops(&[("agents/openai.yaml", "dependencies:\n  tools:\n  - command: a\n")]));
        assert!(!stops(&[("agents/openai.yaml", "interface:\n  display_name: A\n")]));
        assert!(!stops(&[("hooks/hooks.json", r#"{"hooks": {}}"#)]));
    }
}
