//! A worker's dealings with models. The supervisor makes the calls, and reads no reply.

use super::Pipeline;
use super::meter::Meter;
use super::reply::{Stop, lied};
use crate::attest::Level;
use crate::model::Refusal;
use crate::sandbox::Worker;
use crate::skill::{Answer, Question, RewordPlan, RewordStep, Rewording, Role, SkillName, Usage};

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
    meter: Meter,
}

impl Pipeline {
    /// With a plan, skills are rebuilt at the model level.
    pub fn rewording(self, reword: Option<RewordPlan>) -> Self {
        Self { reword, ..self }
    }

    pub(super) fn level(&self, sentences: Rewording) -> Level {
        match (self.reword, self.models.client(Role::Rebuild)) {
            (Some(RewordPlan { strict, .. }), Some(client)) => {
                Level::Model { model: client.model().into(), sentences, strict }
            }
            _ => Level::Structural,
        }
    }
}

impl Relay {
    pub fn after(earlier: Usage) -> Self {
        Self { usage: earlier, earlier, ..Self::default() }
    }

    /// Answers an `Event::Ask`, if the worker's task has a use for each of its roles.
    pub fn ask(
        &mut self,
        pipeline: &Pipeline,
        may_ask: fn(Role) -> bool,
        questions: &[Question],
        worker: &mut Worker,
    ) -> Result<(), Stop> {
        if !questions.iter().all(|question| may_ask(question.role)) {
            return Err(lied("it asked a model that is not for its task"));
        }
        let max_calls = pipeline.limits().model_calls;
        let ask = || pipeline.models.ask_all(questions, &mut self.usage, max_calls);
        let answers = worker.off_the_clock(ask).map_err(|refusal| match refusal {
            Refusal::Spent(finding) => Stop::Finding(finding),
            Refusal::Unavailable(cause) => Stop::Model(cause),
        })?;
        self.may_remember = answers.len() * RewordPlan::MAX_BATCH;
        Ok(worker.send(&answers)?)
    }

    pub fn step(
        &mut self,
        pipeline: &Pipeline,
        name: &SkillName,
        step: RewordStep,
        worker: &mut Worker,
    ) -> Result<(), Stop> {
        let models = &pipeline.models;
        match step {
            RewordStep::Recall(sentence) => {
                let known = worker.off_the_clock(|| models.recall(name, sentence, &mut self.usage));
                worker.send(&known)?;
            }
            RewordStep::Remember(sentence, answer) => {
                let left = self.may_remember.checked_sub(1);
                self.may_remember = left.ok_or_else(|| lied("it has no answer to remember"))?;
                if is_small(&answer) {
                    worker.off_the_clock(|| models.remember(name, sentence, &answer));
                }
            }
            RewordStep::Progress { done, total } => self.meter.show(name, done, total),
        }
        Ok(())
    }

    /// Once the worker has finished or failed.
    pub fn close(&mut self, name: &SkillName) {
        self.meter = Meter::default();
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
