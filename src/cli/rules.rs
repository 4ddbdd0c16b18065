//! `rules`: list, explain and test the built-in rules and the operator's own.

use anyhow::{Context, Result};

use super::flags::GlobalArgs;
use crate::report::{JsonList, counted, say};
use crate::scanner::{RuleFault, Scanner};
use crate::skill::{Escaped, Rule, Rules};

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

pub fn run(command: &Command, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[])?;
    let rules = config.rules()?;
    match command {
        Command::List { json } => list(rules.all(), *json).map(|()| true),
        Command::Explain { id } => {
            explain(rules.named(id).with_context(|| unknown(id))?).map(|()| true)
        }
        Command::Test { ids } => test(&chosen(rules.all(), ids)?, &config.scanner()?),
    }
}

fn unknown(id: &str) -> String {
    format!("there is no rule {id}; `rules list` shows them all")
}

fn chosen<'a>(rules: &'a [Rule], ids: &[String]) -> Result<Vec<&'a Rule>> {
    let names = |id: &str, rule: &Rule| rule.id.as_str() == id || rule.id.category() == id;
    for id in ids {
        rules.iter().find(|rule| names(id, rule)).with_context(|| unknown(id))?;
    }
    Ok(rules.iter().filter(|rule| ids.is_empty() || ids.iter().any(|id| names(id, rule))).collect())
}

fn list(rules: &[Rule], as_json: bool) -> Result<()> {
    if as_json {
        let mut json = JsonList::new("rules");
        rules.iter().try_for_each(|rule| json.push(rule))?;
        return json.finish(true);
    }
    let width = rules.iter().map(|rule| rule.id.as_str().len()).max().unwrap_or_default();
    rules.iter().try_for_each(|rule| {
        say(format!("{:<8}  {:<width$}  {}", rule.severity.as_str(), rule.id, shown(&rule.title)))
    })
}

fn explain(rule: &Rule) -> Result<()> {
    let field = |label: &str, text: &str| say(format!("  {label:<10} {}", shown(text)));
    let built_in = Rules::builtin().get(&rule.id).is_some();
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

fn test(rules: &[&Rule], scanner: &Scanner) -> Result<bool> {
    let mut wrong = 0;
    for rule in rules {
        for RuleFault { cause, example } in scanner.test_rule(rule)? {
            wrong += 1;
            let example = example.map(|text| format!(": {}", shown(text))).unwrap_or_default();
            say(format!("failed  {}  {cause}{example}", rule.id))?;
        }
    }
    let run: usize = rules.iter().map(|rule| rule.each_example().count()).sum();
    let (rules, run) = (counted(rules.len(), "rule"), counted(run, "example"));
    say(format!("{rules}, {run}, {wrong} failed"))?;
    Ok(wrong == 0)
}

/// Examples hold control and invisible characters on purpose.
fn shown(text: &str) -> Escaped {
    Escaped::new(text.trim())
}
