//! The retry loop: sentences wait until there are enough for a round of requests.

use std::collections::HashMap;

use super::batch::{Batch, Item, Prompts};
use super::sentence::Sentence;
use super::task::Task;
use crate::skill::{Answer, Digest, Finding, Question, RewordPlan, Role};
use crate::worker::inspect::CompiledRules;
use crate::worker::rebuild::RebuildReporter;
use crate::worker::rebuild::prose::Prose;
use crate::worker::relay::Relay;

pub struct RetryLoop<'a, 'r> {
    plan: RewordPlan,
    rules: &'static CompiledRules,
    relay: &'a mut dyn Relay,
    reporter: &'a mut RebuildReporter<'r>,
    prompts: Prompts,
    /// Sentences that differ only in their literals make the same item, and share its answer.
    answers: HashMap<Digest, Answer>,
    /// Those whose next try has no answer yet.
    waiting: Vec<(Task, Item)>,
    rewrites: HashMap<usize, Prose>,
    done: usize,
    total: usize,
}

impl<'a, 'r> RetryLoop<'a, 'r> {
    pub fn new(
        plan: RewordPlan,
        rules: &'static CompiledRules,
        total: usize,
        relay: &'a mut dyn Relay,
        reporter: &'a mut RebuildReporter<'r>,
    ) -> Self {
        let (answers, waiting, rewrites) = Default::default();
        let prompts = Prompts::new();
        Self { plan, rules, relay, reporter, prompts, answers, waiting, rewrites, done: 0, total }
    }

    /// The accepted rewrites, by the place of their sentences.
    pub fn reword(
        mut self,
        sentences: impl Iterator<Item = Sentence>,
    ) -> Result<HashMap<usize, Prose>, Finding> {
        for (place, sentence) in sentences.enumerate() {
            let task = Task::new(place, sentence, self.rules);
            if task.is_worth_asking(self.plan.strict) {
                self.advance(task)?;
            } else {
                self.done += 1;
            }
            while self.waiting.len() >= self.plan.batch * self.plan.concurrency {
                self.ask()?;
            }
        }
        while !self.waiting.is_empty() {
            self.ask()?;
        }
        self.show_progress();
        Ok(self.rewrites)
    }

    /// Takes a sentence as far as the answers at hand go. Those from the cache pass the same gate.
    fn advance(&mut self, mut task: Task) -> Result<(), Finding> {
        while task.tries_left() > 0 {
            let item = self.prompts.item(&task);
            let known = self.answers.get(&item.key).cloned();
            let Some(answer) = known.or_else(|| self.relay.recall(item.key)) else {
                self.waiting.push((task, item));
                return Ok(());
            };
            let outcome = task.accept(&answer);
            self.answers.insert(item.key, answer);
            match outcome {
                Ok(rewrite) => {
                    self.rewrites.insert(task.place, rewrite);
                    self.done += 1;
                    return Ok(());
                }
                Err(fault) => task.faults.push(fault),
            }
        }
        // Not a refusal: the sentence is kept, so that the operator can still approve the skill.
        task.give_up(self.plan.strict).into_iter().for_each(|held| self.reporter.finding(held));
        self.done += 1;
        Ok(())
    }

    fn ask(&mut self) -> Result<(), Finding> {
        self.show_progress();
        let waiting = std::mem::take(&mut self.waiting);
        let batches = self.prompts.batches(waiting.iter().map(|(_, item)| item), self.plan)?;
        let question =
            |batch: &Batch| Question { role: Role::Rebuild, prompt: batch.prompt.clone() };
        let answers = self.relay.ask(batches.iter().map(question).collect());
        for (batch, answer) in batches.iter().zip(answers) {
            for (key, answer) in batch.split(&answer) {
                self.relay.remember(key, answer.clone());
                self.answers.insert(key, answer);
            }
        }
        waiting.into_iter().try_for_each(|(task, _)| self.advance(task))
    }

    fn show_progress(&mut self) {
        let count = |count: usize| count.try_into().unwrap_or(u32::MAX);
        self.relay.progress(count(self.done), count(self.total));
    }
}
