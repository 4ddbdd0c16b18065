//! Several sentences in one prompt, and the reply taken apart again.

use std::collections::HashSet;
use std::sync::LazyLock;

use minijinja::{Environment, context};
use regex::Regex;

use super::fault::Fault;
use super::meaning;
use super::task::Task;
use crate::skill::{Answer, Digest, Finding, Prompt, RewordPlan, Shape};

const SYSTEM: &str = include_str!("../../../../templates/reword-system.txt");
const USER: &str = include_str!("../../../../templates/reword-user.txt.j2");
/// A long reply takes a local model longer than the timeout.
const MAX_BATCH_BYTES: usize = 1000;

/// One try at one sentence.
pub struct Item {
    /// Of all that the model is told about it, and of nothing that depends on its batch.
    pub key: Digest,
    sentence: String,
    swaps: Vec<Vec<String>>,
    /// Every one so far: at temperature 0, the same prompt would get the same reply.
    faults: Vec<String>,
}

pub struct Batch {
    pub prompt: Prompt,
    keys: Vec<Digest>,
}

pub struct Prompts {
    templates: Environment<'static>,
    version: String,
}

impl Prompts {
    pub fn new() -> Self {
        let mut templates = Environment::new();
        templates.add_template("user", USER).expect("tests parse the same template");
        Self { templates, version: Digest::of_parts([SYSTEM, USER]).to_string() }
    }

    pub fn item(&self, task: &Task) -> Item {
        let masked = &task.sentence.masked;
        let sentence = masked.chars().chain(task.sentence.closing.trim().chars().take(1)).collect();
        let swaps = meaning::swaps(masked, task.faults.len());
        let faults: Vec<String> = task.faults.iter().map(Fault::to_string).collect();
        let told = [&self.version, &sentence, &swaps.concat().join("\n"), &faults.join("\n")];
        Item { key: Digest::of_parts(told), sentence, swaps, faults }
    }

    /// Each different item is in one batch.
    pub fn batches<'a>(
        &self,
        items: impl Iterator<Item = &'a Item>,
        plan: RewordPlan,
    ) -> Result<Vec<Batch>, Finding> {
        let mut groups = Vec::new();
        let mut open = Vec::new();
        let mut seen = HashSet::new();
        for item in items.filter(|item| seen.insert(item.key)) {
            // A retry goes alone: small models do far better so, and no neighbour can spoil it.
            if !item.faults.is_empty() {
                groups.push(vec![item]);
                continue;
            }
            open.push(item);
            if open.len() > 1 && !self.fit(&open, plan)? {
                let last = open.split_off(open.len() - 1);
                groups.push(std::mem::replace(&mut open, last));
            }
        }
        groups.extend((!open.is_empty()).then_some(open));
        let batch = |items: &Vec<&Item>| {
            let keys = items.iter().map(|item| item.key).collect();
            Ok(Batch { prompt: self.prompt(items)?, keys })
        };
        groups.iter().map(batch).collect()
    }

    fn fit(&self, items: &[&Item], plan: RewordPlan) -> Result<bool, Finding> {
        let Prompt { system, user, max_tokens, .. } = self.prompt(items)?;
        Ok(items.len() <= plan.batch
            && items.iter().map(|item| item.sentence.len()).sum::<usize>() <= MAX_BATCH_BYTES
            && system.len() + user.len() <= plan.context.prompt_bytes(max_tokens))
    }

    fn prompt(&self, items: &[&Item]) -> Result<Prompt, Finding> {
        let values = items.iter().map(|Item { sentence, swaps, faults, .. }| {
            context! { sentence => sentence.clone(), swaps => swaps.clone(), faults => faults.clone() }
        });
        let values = context! { items => values.collect::<Vec<_>>() };
        let user = self.templates.get_template("user").and_then(|it| it.render(values));
        // A token is seldom under two bytes, in any language.
        let max_tokens: usize = items.iter().map(|item| item.sentence.len() / 2 + 24).sum();
        Ok(Prompt {
            system: SYSTEM.trim_end().into(),
            user: user.map_err(|error| Finding::new(rule!("worker.failed")).because(error))?,
            max_tokens: max_tokens.try_into().unwrap_or(u32::MAX),
            shape: if items.len() == 1 { Shape::Line } else { Shape::Paragraph },
        })
    }
}

impl Batch {
    /// An answer for each item. A line under the wrong number is left for the gate to refuse.
    pub fn split(&self, answer: &Answer) -> Vec<(Digest, Answer)> {
        let part = |number: usize| match answer {
            Answer::Text(reply) => line(reply, number, self.keys.len() == 1),
            fault => fault.clone(),
        };
        self.keys.iter().zip(1..).map(|(&key, number)| (key, part(number))).collect()
    }
}

fn line(reply: &str, number: usize, is_alone: bool) -> Answer {
    static NUMBERED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^ *([0-9]+)[.:)] (.*)$").expect("the pattern is fixed"));
    let mut lines = NUMBERED.captures_iter(reply).filter(|line| line[1].parse() == Ok(number));
    match (lines.next(), lines.next()) {
        (Some(line), None) => Answer::Text(line[2].into()),
        (None, _) if is_alone => Answer::Text(reply.into()),
        _ => Answer::Unusable("the reply did not have one line with its number".into()),
    }
}
