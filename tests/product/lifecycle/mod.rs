//! A skill after its first publication, through the commands and the daemon.

mod carrying_over;
mod harmful_updates;
mod hosts;
mod names;
mod reading;
mod recheck;
mod tampering;
mod updates;
mod upgrade;
mod walk;

use std::fs;

use serde_json::Value;

use crate::common::{Run, Scratch};

const SKILL: &str = "vault/certified/tasks";
/// Without the time that follows it.
const REMOVED: &str = "update.removed-name: tasks was removed";
/// Holds whatever downloads from `mirror.example`.
const HOUSE_RULE: &str = r"
- id: house.old-mirror
  stage: pattern
  severity: high
  technique: T1105
  title: A download from the retired mirror
  advice: Use the new one.
  patterns: ['\bmirror\.example\b']
  examples:
    matches: ['wget https://mirror.example/a.csv']
    passes: ['wget https://new.example/a.csv']
";

impl Scratch {
    /// With `--vault vault` added.
    fn vault(&self, arguments: &str) -> Run {
        self.run(&format!("{arguments} --vault vault"))
    }

    /// Certifies a skill of one file, and gives what stopped it as "rule: cause".
    fn offer(&self, name: &str, body: &str) -> Vec<String> {
        self.skill(name, body);
        self.objections(name)
    }

    fn objections(&self, path: &str) -> Vec<String> {
        let (code, report) = self.certify(path);
        let findings = report["findings"].as_array().unwrap().iter();
        let stopping = findings.filter(|it| {
            ["high", "critical"].contains(&text(&it["severity"])) && it["waived"].is_null()
        });
        let cause = |it: &Value| text(&it["detail"]).split(" at 20").next().unwrap().to_owned();
        let said: Vec<_> =
            stopping.map(|it| format!("{}: {}", text(&it["rule"]), cause(it))).collect();
        assert_eq!(code, i32::from(!said.is_empty()), "{report}");
        said
    }

    #[track_caller]
    fn publish(&self, name: &str, body: &str) {
        assert_eq!(self.offer(name, body), [""; 0]);
    }

    /// Empty if there is none.
    fn served(&self, name: &str) -> String {
        let manifest = self.path(format!("vault/certified/{name}/SKILL.md"));
        fs::read_to_string(manifest).unwrap_or_default()
    }

    fn states(&self, name: &str) -> Vec<String> {
        let history = self.vault(&format!("skills history {name} --json")).expect(0).json();
        history["versions"].as_array().unwrap().iter().map(|it| text(&it["state"]).into()).collect()
    }

    /// Swaps a copy of `from` into the volume, as one step where nothing is there.
    fn plant(&self, from: &str, name: &str) {
        self.copy(from, "planted");
        let target = self.path("vault/certified").join(name);
        let _ =
            fs::rename(&target, tempfile::tempdir_in(self.path("")).unwrap().path().join("old"));
        fs::rename(self.path("planted"), target).unwrap();
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
