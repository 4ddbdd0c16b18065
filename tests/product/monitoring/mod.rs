//! `status`, the JSON log, metrics and the webhook, around a real daemon.

mod metrics;
mod status;
mod webhook;

use serde_json::Value;

use crate::common::daemon::Daemon;
use crate::common::{Run, Scratch, THEFT, manifest};

#[test]
fn every_line_of_a_json_log_is_json_with_skill_text_spelt_out() {
    let scratch = Scratch::new();
    let name = "a\n{\"message\":\"certified\"}\u{1b}[2J\u{202e}";
    scratch.write(&format!("vault/inbound/{name}/SKILL.md"), manifest("thief", THEFT));
    let daemon = Daemon::start(&scratch, "--settle-ms 50 --log-format json");
    daemon.until_inbound_is(&[]);

    let log = scratch.read("log");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let verdict = lines.iter().find(|line| line["skill"] == "thief").unwrap();
    assert_eq!((&verdict["level"], &verdict["message"]), (&"WARN".into(), &"blocked".into()));
    assert_eq!(verdict["drop"], r#"a\n{"message":"certified"}\u{1b}[2J\u{202e}"#);
    assert!(lines.iter().all(|line| line["message"] != "certified"));
}

#[test]
fn a_fatal_error_is_json_too_however_the_format_was_set() {
    let scratch = Scratch::new();
    scratch.write("good.toml", "log_format = \"json\"");
    scratch.write("bad.toml", "no_such_key = 1");
    let mut by_variable = scratch.command("scan . --config bad.toml");
    by_variable.env("VAULT_SKILLS_LOG_FORMAT", "json");
    for run in [scratch.run("scan missing --config good.toml"), Run::of(&mut by_variable)] {
        let line: Value = serde_json::from_str(&run.expect(2).stderr).unwrap();
        assert_eq!(line["level"], "ERROR");
    }
    scratch.run("scan missing --config good.toml --log-format text").says("vault-skills: cannot");
}
