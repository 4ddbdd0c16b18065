//! The real Claude Code and Codex, with a scripted model that records what it is sent.

mod claude_code;
mod codex;
mod marketplace;

use std::path::Path;
use std::process::Command;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::common::Run;
use crate::common::home::Home;

#[derive(Deserialize)]
struct Seen {
    code: i32,
    /// By the agent, to its user.
    said: String,
    /// To the model.
    sent: String,
}

impl Home {
    /// In a network of its own with nothing but loopback, and with none of this user's environment.
    /// Whatever else a test looks for, no text of a harmful page may reach the model.
    #[track_caller]
    fn start(&self, agent: &str, arguments: &[&str], calls: &[(&str, Value)]) -> Seen {
        let seen = self.start_unprotected(agent, arguments, calls);
        let leak = seen.sent.find("HARMFUL").map(|at| seen.sent[at..].chars().take(200));
        assert_eq!(leak.map(String::from_iter), None, "{arguments:?} {calls:?}: {}", seen.said);
        seen
    }

    fn start_unprotected(&self, agent: &str, arguments: &[&str], calls: &[(&str, Value)]) -> Seen {
        let driver =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/outside/tools/agents/driver.py");
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--net", "python3"]).arg(driver).arg(agent);
        command
            .args([self.path("home"), self.working()])
            .arg(json!(calls).to_string())
            .args(arguments);
        serde_json::from_value(Run::of(&mut command).expect(0).json()).unwrap()
    }

    /// With the agent's own commands, from the folder `market`, which holds these plugins.
    fn install(&self, agent: &str, plugins: &[&str]) {
        let entries = Vec::from_iter(
            plugins.iter().map(|it| json!({"name": it, "source": format!("./{it}")})),
        );
        let list = json!({"name": "market", "owner": {"name": "Team"}, "plugins": entries});
        self.write("market/.claude-plugin/marketplace.json", list.to_string());
        let market = self.path("market");
        self.start(agent, &["plugin", "marketplace", "add", market.to_str().unwrap()], &[])
            .succeeded();
        let verb = if agent == "codex" { "add" } else { "install" };
        for plugin in plugins {
            self.start(agent, &["plugin", verb, &format!("{plugin}@market")], &[]).succeeded();
        }
    }
}

impl Seen {
    #[track_caller]
    fn succeeded(self) -> Self {
        assert_eq!(self.code, 0, "{}", self.said);
        self
    }

    #[track_caller]
    fn was_sent(self, text: &str) -> Self {
        assert!(self.sent.contains(text), "the model got no {text:?}: {}", self.said);
        self
    }

    #[track_caller]
    fn was_not_sent(self, text: &str) -> Self {
        assert!(!self.sent.contains(text), "the model got {text:?}: {}", self.said);
        self
    }
}
