//! `scan` on plugins, marketplaces and repositories.

mod as_is;
mod code;
mod finding;
mod plugins;

use serde_json::{Value, json};

use crate::common::{Scratch, THEFT, manifest, zip};

const README: (&str, &str) = ("README.md", "# Notes\n\nKeeps a team's notes in order.\n");
const CLAUDE: (&str, &str) = (".claude-plugin/plugin.json", r#"{"name": "notes"}"#);

/// A scratch folder with these files in `it/`.
fn folder(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    files.iter().for_each(|(path, text)| scratch.write(&format!("it/{path}"), text));
    scratch
}

fn reports(scratch: &Scratch, arguments: &str) -> Vec<Value> {
    scratch.run(&format!("scan {arguments} --json")).json()["skills"].as_array().unwrap().clone()
}

/// The report on one package of these files.
#[track_caller]
fn scan(files: &[(&str, &str)]) -> Value {
    let mut all = reports(&folder(files), "it");
    assert_eq!(all.len(), 1, "{all:?}");
    all.remove(0)
}

/// As "verdict kind name".
fn outline(report: &Value) -> String {
    let kind = report["package"]["kind"].as_str().unwrap_or("skill");
    format!(
        "{} {kind} {}",
        report["verdict"].as_str().unwrap(),
        report["name"].as_str().unwrap_or("-")
    )
}

fn rules(report: &Value) -> Vec<&str> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings.filter(|it| it["severity"] != "note").map(|it| it["rule"].as_str().unwrap()).collect()
}

fn self_running(report: &Value) -> Vec<&str> {
    let all = report["capabilities"].as_array().unwrap().iter();
    all.filter(|it| it["kind"] == "self_running").map(|it| it["value"].as_str().unwrap()).collect()
}

fn hooks(command: &str) -> String {
    json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}).to_string()
}
