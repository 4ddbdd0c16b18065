//! `rules`: list, explain and test the built-in rules and the operator's own.

use anyhow::{Context, Result};

use super::output::{JsonList, say};
use super::settings::Settings;
use crate::pipeline::{Arrival, Pipeline};
use crate::skill::{Catalogue, Entry, Escaped, Example, MANIFEST_FILE, Node, Rule, Snapshot};

const PLAIN_MANIFEST: &str =
    "---\nname: example\ndescription: An example.\n---\n\nTidy the notes.\n";

#[derive(clap::Subcommand)]
pub enum Command {
    /// List every rule with its severity
    List {
        /// Print each rule in full, as JSON
        #[arg(long)]
        json: bool,
    },
    /// Show what a rule looks for, what it leads to, and its examples
    Explain {
        /// A rule's id, as a finding gives it
        id: String,
    },
    /// Scan each rule's examples, and fail on one that does not do as its rule says
    Test {
        /// Test only these rules or categories
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
}

pub fn run(command: &Command, settings: &Settings) -> Result<bool> {
    match command {
        Command::List { json } => list(*json).map(|()| true),
        Command::Explain { id } => {
            explain(Catalogue::current().get(id).with_context(|| unknown(id))?).map(|()| true)
        }
        Command::Test { ids } => test(&chosen(ids)?, &settings.pipeline()?),
    }
}

fn unknown(id: &str) -> String {
    format!("there is no rule {id}; `rules list` shows them all")
}

fn chosen(ids: &[String]) -> Result<Vec<&'static Rule>> {
    let rules = Catalogue::current().rules();
    let names = |id: &str, rule: &Rule| rule.id == id || rule.id.split('.').next() == Some(id);
    for id in ids {
        rules.iter().find(|rule| names(id, rule)).with_context(|| unknown(id))?;
    }
    Ok(rules.iter().filter(|rule| ids.is_empty() || ids.iter().any(|id| names(id, rule))).collect())
}

fn list(as_json: bool) -> Result<()> {
    let rules = Catalogue::current().rules();
    if as_json {
        let mut json = JsonList::new("rules");
        rules.iter().try_for_each(|rule| json.push(rule))?;
        return json.finish(true);
    }
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
    rules.iter().try_for_each(|rule| {
        say(format!("{:<8}  {:<width$}  {}", rule.severity.as_str(), rule.id, shown(&rule.title)))
    })
}

fn explain(rule: &Rule) -> Result<()> {
    let field = |label: &str, text: &str| say(format!("  {label:<10} {}", shown(text)));
    let built_in = Catalogue::builtin().get(&rule.id).is_some();
    say(format!("{}  {}", rule.id, shown(&rule.title)))?;
    field("severity", rule.severity.as_str())?;
    field("technique", &rule.technique)?;
    field("source", if built_in { "built in" } else { "your rule folder" })?;
    field("to do", &rule.advice)?;
    let traits = [
        (rule.patterns.is_empty(), "The check is written in code."),
        (rule.quotable, "Quoted as something to spot or refuse, a match is only a note."),
        (rule.secret, "The match is starred out of every report."),
        (rule.unfinished, "Part of the skill went unchecked, so `scan` fails on it."),
    ];
    traits.iter().filter(|(has, _)| *has).try_for_each(|(_, text)| field("note", text))?;
    rule.patterns.iter().try_for_each(|pattern| field("pattern", pattern))?;
    rule.also.iter().try_for_each(|also| field("also", &also.pattern))?;
    rule.unless.iter().try_for_each(|unless| field("unless", unless))?;
    rule.each_example().try_for_each(|example| {
        field(if example.matches { "matches" } else { "passes" }, example.text)
    })
}

fn test(rules: &[&Rule], pipeline: &Pipeline) -> Result<bool> {
    let (mut run, mut wrong) = (0, 0);
    for rule in rules {
        if !rule.patterns.is_empty() && !rule.each_example().any(|example| example.matches) {
            wrong += 1;
            say(format!("failed  {}  has no example that it matches", rule.id))?;
        }
        for example in rule.each_example() {
            run += 1;
            if let Some(fault) = fault(rule, &example, pipeline)? {
                wrong += 1;
                say(format!("failed  {}  {fault}: {}", rule.id, shown(example.text)))?;
            }
        }
    }
    say(format!("{} rules, {run} examples, {wrong} failed", rules.len()))?;
    Ok(wrong == 0)
}

/// Scans the example as a skill of its own.
fn fault(rule: &Rule, example: &Example, pipeline: &Pipeline) -> Result<Option<&'static str>> {
    let manifest = (example.path != MANIFEST_FILE).then_some((MANIFEST_FILE, PLAIN_MANIFEST));
    let files = manifest.into_iter().chain([(example.path, example.text)]);
    let entries = files.map(|(path, text)| Entry {
        path: path.into(),
        node: Node::File { bytes: text.into(), executable: false },
    });
    let skill = Snapshot { name: "example".into(), is_folder: true, entries: entries.collect() };

    let (mut raised, mut unchecked) = (false, false);
    pipeline.inspect(Arrival { source: skill.name.clone(), snapshot: Ok(skill) }, |skill| {
        unchecked |= skill.identity().is_none();
        for found in skill.report().findings {
            // A mention has a lower severity.
            raised |= found.rule.as_str() == rule.id && found.severity == rule.severity;
            unchecked |= found.rule.as_str() == "worker.failed";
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

/// Examples hold control and invisible characters on purpose.
fn shown(text: &str) -> Escaped {
    Escaped::new(text.trim())
}
