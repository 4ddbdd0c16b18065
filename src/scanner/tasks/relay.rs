//! Model calls on a worker's behalf. The supervisor makes the calls, and reads no reply.

use super::Stop;
use super::reword_progress::RewordProgress;
use crate::sandbox::Worker;
use crate::scanner::Scanner;
use crate::scanner::model::Refusal;
use crate::skill::{Answer, Question, RewordPlan, RewordStep, Role, SkillName, Usage};

/// Well over any one sentence's answer.
const MAX_REMEMBERED_BYTES: usize = 4096;

#[derive(Default)]
pub struct Relay {
    /// Counts against the skill's budget.
    pub usage: Usage,
    /// The part of it that an earlier stage spent, and has logged.
    earlier: Usage,
    /// Sentences that the answers so far could have covered, and that are not yet remembered.
    may_remember: usize,
    progress: RewordProgress,
}

impl Relay {
    pub fn after(earlier: Usage) -> Self {
        Self { usage: earlier, earlier, ..Self::default() }
    }

    /// Answers the questions, if the worker's task has a use for each of its roles.
    pub fn ask(
        &mut self,
        scanner: &Scanner,
        may_ask: fn(Role) -> bool,
        questions: &[Question],
        worker: &mut Worker,
    ) -> Result<(), Stop> {
        if !questions.iter().all(|question| may_ask(question.role)) {
            return Err(Stop::invalid("it asked a model that is not for its task"));
        }
        let max_calls = scanner.limits().model_calls;
        let ask = || scanner.models.ask_all(questions, &mut self.usage, max_calls);
        let answers = worker.with_deadline_paused(ask).map_err(|refusal| match refusal {
            Refusal::Spent(finding) => Stop::from(*finding),
            Refusal::Unavailable(cause) => Stop::Model(cause),
        })?;
        self.may_remember = answers.len() * RewordPlan::MAX_BATCH;
        Ok(worker.send(&answers)?)
    }

    pub fn step(
        &mut self,
        scanner: &Scanner,
        name: &SkillName,
        step: RewordStep,
        worker: &mut Worker,
    ) -> Result<(), Stop> {
        let models = &scanner.models;
        match step {
            RewordStep::Recall(sentence) => {
                let known =
                    worker.with_deadline_paused(|| models.recall(name, sentence, &mut self.usage));
                worker.send(&known)?;
            }
            RewordStep::Remember(sentence, answer) => {
                let left = self.may_remember.checked_sub(1);
                self.may_remember =
                    left.ok_or_else(|| Stop::invalid("it has no answer to remember"))?;
                if is_small(&answer) {
                    worker.with_deadline_paused(|| models.remember(name, sentence, &answer));
                }
            }
            RewordStep::Progress { done, total } => self.progress.show(name, done, total),
        }
        Ok(())
    }

    /// Once the worker has finished or failed.
    pub fn close(&mut self, name: &SkillName) {
        self.progress = RewordProgress::default();
        if self.usage != self.earlier {
            tracing::info!(skill = %name, "model use: {}", self.usage - self.earlier);
        }
    }
}

fn is_small(answer: &Answer) -> bool {
    match answer {
        Answer::Text(text) => text.len() <= MAX_REMEMBERED_BYTES,
        Answer::Unusable(cause) => cause.as_str().len() <= MAX_REMEMBERED_BYTES,
        Answer::TooLong => true,
    }
}
