//! Trying a rule on its own examples.

use anyhow::Result;

use super::{Arrival, Scanner};
use crate::skill::{Entry, Example, MANIFEST_FILE, Node, Origin, Rule, Snapshot};

const PLAIN_MANIFEST: &str =
    "---\nname: example\ndescription: An example.\n---\n\nTidy the notes.\n";

pub struct RuleFault<'a> {
    pub cause: &'static str,
    /// The text of the example that shows it, if one does.
    pub example: Option<&'a str>,
}

impl Scanner {
    /// Empty if the rule does as its examples say. A rule with patterns needs one that it matches.
    pub fn test_rule<'a>(&self, rule: &'a Rule) -> Result<Vec<RuleFault<'a>>> {
        let mut faults = Vec::new();
        if !rule.patterns.is_empty() && !rule.each_example().any(|example| example.matches) {
            faults.push(RuleFault { cause: "has no example that it matches", example: None });
        }
        for example in rule.each_example() {
            let cause = self.try_example(rule, &example)?;
            faults.extend(cause.map(|cause| RuleFault { cause, example: Some(example.text) }));
        }
        Ok(faults)
    }

    /// Scans the example as a skill of its own, and says what is wrong with the result, if anything.
    fn try_example(&self, rule: &Rule, example: &Example) -> Result<Option<&'static str>> {
        let manifest = (example.path != MANIFEST_FILE).then_some((MANIFEST_FILE, PLAIN_MANIFEST));
        let files = manifest.into_iter().chain([(example.path, example.text)]);
        let entries = files.map(|(path, text)| Entry {
            path: path.into(),
            node: Node::File { bytes: text.into(), executable: false },
        });
        let skill =
            Snapshot { name: "example".into(), is_folder: true, entries: entries.collect() };

        let mut raised = false;
        let mut unchecked = false;
        let drop = Arrival { source: skill.name.clone(), snapshot: Ok(skill) };
        self.inspect(drop, Origin::Local.into(), |skill| {
            unchecked |= skill.identity().is_none();
            for found in skill.report().findings {
                // A mention has a lower severity.
                raised |= found.rule == rule.id && found.severity == rule.severity;
                unchecked |= found.rule == *rule!("worker.failed");
            }
            Ok(())
        })?;
        Ok(match (example.matches, raised) {
            (true, true) => None,
            _ if unchecked => Some("could not scan"),
            (true, false) => Some("should match"),
            (false, true) => Some("should not match"),
            (false, false) => None,
        })
    }
}
